    vm_pool:
      overlay: vm_pool
      effects: true
      path: /vmpools
      item: /vmpools/{id}
      background: true
      timeout: 60m
      destroy_warning: Every VM of the pool is stopped and deleted with it, and so are their disks.
      required: [name, cluster_id, template_id]
      replace: [name, cluster_id, type, stateful, auto_storage_select, instance_type_id]
      clears: [description, comment]
      always: [use_latest_template_version]
      ignore: [display, rng_device, soundcard_enabled, tpm_enabled, vm]
      lookup: [id, name, cluster_id]
      listing: vm_pools

