    cluster_options:
      overlay: settings
      item: /cluster/options
      id: cluster
      reset: true
      members: listed
      omitted: clears
      include: [console, email_from, http_proxy, keyboard, language, max_workers, ha_shutdown_policy, migration_type,
        crs_ha_auto_rebalance_hold_duration, crs_ha_auto_rebalance_method,
        next_id.lower, next_id.upper, notify.package_updates, notify.replication]
      inherit: [crs_ha]
      needs: {migration_type: [migration_cidr]}
      ignore: [allowed-tags] # depends on who asks
      attributes:
        bandwidth_limit_clone: bwlimit.clone
        bandwidth_limit_default: bwlimit.default
        bandwidth_limit_migration: bwlimit.migration
        bandwidth_limit_move: bwlimit.move
        bandwidth_limit_restore: bwlimit.restore
        crs_ha_auto_rebalance_margin: {unchecked: true, min: 0, max: 100}
        crs_ha_auto_rebalance_threshold: {unchecked: true, min: 0, max: 100}
        crs_ha_auto_rebalance: {codec: flag, default: false}
        crs_ha_rebalance_on_start: {codec: flag, default: false}
        description: {codec: trim}
        mac_prefix: {codec: upper, inherit: true}
        migration_cidr: migration.network
        next_id: {object: single, wire: next-id}
        notify: {object: single}
        notify.ha_fencing_mode: fencing
        notify.ha_fencing_target: target-fencing
        notify.package_updates_target: target-package-updates
        notify.replication_target: target-replication

