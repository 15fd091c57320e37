    node_disk_zfs:
      overlay: zfs_pool
      effects: true
      destroy_warning: The pool is deleted, with all its data.
      prefix: proxmox_
      path: /nodes/{node_name}/disks/zfs
      item: /nodes/{node_name}/disks/zfs/{name}
      id: "{node_name}/{name}"
      members: listed
      unread: [add_storage, ashift, compression, raidlevel]
      required: [draid_config.data, draid_config.spares]
      computed: [errors, state]
      attributes:
        cleanup_config: {local: true, type: bool, default: false}
        cleanup_disks: {local: true, type: bool, default: false}
        devices: {type: list(string), required_to_create: true, unread: true}
        raidlevel: {required_to_create: true}
        draid_config: {object: single, wire: draid-config, unread: true}

