    snapshots:
      overlay: snapshots
      prefix: proxmox_
      members: fixed
      attributes:
        vm_id: {local: true, type: int, min: 100, max: 999999999, required: true}
        node_name: {local: true}
        name_regex: {local: true}
        name: {extra: true}
        description: {extra: true, default: ""}
        parent: {extra: true}
        created_at: {extra: true, codec: time}
        include_memory: {extra: true, type: bool, default: false}
      items: snapshots
      columns: {names: name}

    backups:
      overlay: backups
      prefix: proxmox_
      members: fixed
      attributes:
        notes_regex: {local: true}
        id: {extra: true}
        node_name: {extra: true}
        datastore_id: {extra: true}
        vm_id: {extra: true, type: int}
        guest_type: {extra: true, enum: [qemu, lxc]}
        created_at: {extra: true, codec: time}
        file_size: {extra: true, type: int, default: 0}
        file_format: {extra: true}
        notes: {extra: true, default: ""}
        protected: {extra: true, type: bool, default: false}
      items: backups
      columns: {ids: id}
      by: [node_name, datastore_id, vm_id, guest_type, protected]

