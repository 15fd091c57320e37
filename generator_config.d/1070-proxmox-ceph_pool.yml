    ceph_pool:
      overlay: ceph_pool
      effects: true
      destroy_warning: The pool is deleted, with all its data.
      together: [[size, min_size]]
      prefix: proxmox_
      path: /nodes/{node_name}/ceph/pool
      item: /nodes/{node_name}/ceph/pool/{name}
      read: none
      find: [name]
      id: "{node_name}/{name}"
      members: listed
      include: [application, min_size, pg_autoscale_mode, pg_num, pg_num_min, size, target_size_ratio]
      attributes:
        name: {read_wire: pool_name}
        node_name: {in_place: true}
        add_storages: {local: true, type: bool}
        crush_rule: {read_wire: crush_rule_name}
        erasure_coding: {wire: erasure-coding, unread: true}
        force_destroy: {local: true, type: bool, default: false}
        remove_ecprofile: {local: true, type: bool, default: true}
        remove_storages: {local: true, type: bool, default: false}
        target_size: {codec: size}

