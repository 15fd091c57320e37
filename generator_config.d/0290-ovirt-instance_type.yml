    instance_type:
      path: /instancetypes
      item: /instancetypes/{id}
      background: true
      members: listed
      required: [name]
      clears: [description]
      include: [custom_cpu_model, custom_emulated_machine, high_availability_enabled, high_availability_priority, io_threads,
        memory_policy_ballooning, migration_downtime, os_boot_devices, placement_policy_affinity]
      after_create: [usb_enabled]
      attributes: {cpu_cores: cpu.topology.cores, cpu_sockets: cpu.topology.sockets, cpu_threads: cpu.topology.threads, memory: {codec: size},
        maximum_memory: {wire: memory_policy.max, codec: size}, guaranteed_memory: {wire: memory_policy.guaranteed, codec: size}}
      lookup: [id, name]
      listing: instance_types

