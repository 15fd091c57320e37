    snapshot:
      overlay: snapshot
      prefix: proxmox_
      effects: true
      members: fixed
      timeout: 60m
      id: "{vm_id}/{name}"
      import: ["{node_name}/{vm_id}/{name}", "{vm_id}/{name}"]
      attributes:
        node_name: {extra: true, in_place: true}
        vm_id: {extra: true, type: int, min: 100, max: 999999999, required: true, replace: true}
        name: {extra: true, required: true, replace: true}
        description: {extra: true, in_place: true, clears: true, codec: trim}
        created_at: {extra: true, computed: true, codec: time}
        actual_node_name: {extra: true, computed: true, volatile: true}
        snapshot_identity: {extra: true, computed: true}

