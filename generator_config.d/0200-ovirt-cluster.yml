    cluster:
      path: /clusters
      item: /clusters/{id}
      required: [name, data_center_id]
      clears: [description, comment]
      ignore: [cpu.level, cpu.mode, cpu.name, cpu.speed, cpu.topology, display, maintenance_reason_required, memory_policy.ballooning,
        memory_policy.guaranteed, memory_policy.max, optional_reason, upgrade_correlation_id, upgrade_in_progress, upgrade_percent_complete]
      replace: [data_center_id]
      volatile: [bios_type, cpu_architecture]
      attributes: {management_network_id: {unread: true, replace: true}, compatibility_version: &level {wire: version, codec: version},
        scheduling_policy_properties: {wire: custom_scheduling_policy_properties, codec: named, volatile: true}}
      lookup: [id, name, data_center_id]
      listing: clusters

