    cluster:
      path: /clusters
      item: /clusters/{id}
      required: [name, data_center_id]
      clears: [description, comment]
      ignore: [cpu.level, cpu.mode, cpu.name, cpu.speed, cpu.topology, display, maintenance_reason_required, memory_policy.ballooning,
        memory_policy.guaranteed, memory_policy.max, optional_reason, upgrade_correlation_id, upgrade_in_progress, upgrade_percent_complete]
      replace: [data_center_id]
      volatile: [bios_type, cpu_architecture, migration_bandwidth_custom_value, migration_custom_parallel_migrations]
      always: [memory_policy_transparent_hugepages_enabled]
      together:
        - [fencing_policy_enabled, fencing_policy_skip_if_connectivity_broken_enabled,
          fencing_policy_skip_if_connectivity_broken_threshold, fencing_policy_skip_if_gluster_bricks_up,
          fencing_policy_skip_if_gluster_quorum_not_met, fencing_policy_skip_if_sd_active_enabled]
        - [log_max_memory_used_threshold, log_max_memory_used_threshold_type]
        - [migration_bandwidth_assignment_method, migration_bandwidth_custom_value]
        - [migration_parallel_migrations_policy, migration_custom_parallel_migrations]
      # These need a sibling that may be undeclared, and an update can send the engine's value of it.
      after_create: [fencing_policy_skip_if_connectivity_broken_threshold, log_max_memory_used_threshold]
      needs:
        serial_number_policy=custom|host|vm: [serial_number_value]
        migration_bandwidth_assignment_method=custom: [migration_bandwidth_custom_value]
        migration_parallel_migrations_policy=custom: [migration_custom_parallel_migrations]
      attributes:
        management_network_id: {unread: true, replace: true}
        compatibility_version: &level {wire: version, codec: version}
        required_rng_sources: {codec: "plus:urandom", unordered: true}
        scheduling_policy_properties: {wire: custom_scheduling_policy_properties, codec: named, merged: true, volatile: true}
        serial_number_policy: {absent: none}
      lookup: [id, name, data_center_id]
      listing: clusters

