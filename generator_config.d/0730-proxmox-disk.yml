    disk:
      overlay: disk
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: fixed
      attributes:
        id: {extra: true, computed: true}
        node_name: {in_place: true}
        name: {extra: true, replace: true, pattern: "^[a-zA-Z0-9][a-zA-Z0-9_-]{0,63}$"}
        size: {extra: true, type: int, min: 1, max: 1048576, required: true}
        file_format: {extra: true, replace: true, enum: [raw, qcow2, vmdk]}
        actual_size: {extra: true, type: int, computed: true, volatile: true}
        path_in_datastore: {extra: true, computed: true}

