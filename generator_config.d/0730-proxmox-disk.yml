    disk:
      overlay: disk
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: fixed
      effects: true
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        node_name: {in_place: true}
        datastore_id: {in_place: true}
        name: {extra: true, in_place: true, pattern: "^[a-zA-Z0-9][a-zA-Z0-9_-]{0,63}$"}
        size: {extra: true, type: int, min: 1, max: 1048576, required: true}
        file_format: {extra: true, in_place: true, enum: [raw, qcow2, vmdk]}
        actual_size: {extra: true, type: int, computed: true, volatile: true}
        actual_node_name: {extra: true, computed: true, volatile: true}
        path_in_datastore: {extra: true, computed: true}
        owner_id: {extra: true, type: int, computed: true}
        tracked_since: {extra: true, computed: true}
        leftovers: {extra: true, type: list(string), computed: true, volatile: true}
        attachments: {extra: true, object: list, computed: true, volatile: true}
        attachments.vm_id: {extra: true, type: int, computed: true}
        attachments.interface: {extra: true, computed: true}
        attachments.running: {extra: true, type: bool, computed: true, exact: true}

