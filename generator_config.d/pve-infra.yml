proxmox:
  resources:
    storage_directory: &storage
      path: /storage
      item: /storage/{id}
      constants: {type: dir}
      members: listed
      omitted: clears
      attributes:
        <<: &file_storage_attributes
          <<: &backup_storage_attributes
            <<: &storage_attributes
              id: storage
              content: {type: set(string), inherit: true}
              disable: {default: false}
              nodes: {type: set(string), inherit: true, absent: ","} # none reads as []
              shared: {computed: true, absent: "0"}
            backups: {block: single, inherit: true}
            backups.keep_all: {wire: prune-backups.keep-all, codec: flag, default: false}
            backups.keep_last: prune-backups.keep-last
            backups.keep_hourly: prune-backups.keep-hourly
            backups.keep_daily: prune-backups.keep-daily
            backups.keep_weekly: prune-backups.keep-weekly
            backups.keep_monthly: prune-backups.keep-monthly
            backups.keep_yearly: prune-backups.keep-yearly
            backups.max_protected_backups: {exact: true}
          create_base_path: {default: true}
          create_subdirs: {default: true}
          preallocation:
        path: {required: true, pattern: "^(/[^/]+)+$"}
        shared: {default: true, absent: "0"}
    storage_nfs:
      <<: *storage
      constants: {type: nfs}
      attributes:
        <<: &mounted_storage_attributes
          <<: *file_storage_attributes
          options:
          server: {required: true, replace: true}
          snapshot_as_volume_chain: {replace: true}
        export: {required: true}
    storage_cifs:
      <<: *storage
      overlay: storage_cifs
      constants: {type: cifs}
      attributes:
        <<: *mounted_storage_attributes
        domain:
        password: {secret: true}
        share: {required: true}
        subdirectory: {wire: subdir, replace: true}
        username: {required: true}
    storage_pbs:
      <<: *storage
      overlay: storage_pbs
      constants: {type: pbs}
      attributes:
        <<: *backup_storage_attributes
        datastore: {required: true}
        encryption_key: {secret: true, replace: true}
        encryption_key_fingerprint: {extra: true, wire: encryption-key, computed: true}
        fingerprint:
        generate_encryption_key: {local: true, type: bool, replace: true}
        generated_encryption_key: {extra: true, computed: true, unread: true, sensitive: true}
        namespace: {replace: true}
        password: {secret: true}
        server: {required: true, replace: true}
        username: {required: true}
    storage_lvm:
      <<: *storage
      constants: {type: lvm}
      attributes:
        <<: *storage_attributes
        shared: {default: false}
        volume_group: {wire: vgname, required: true}
        wipe_removed_volumes: {wire: saferemove, default: false}
    storage_lvmthin:
      <<: *storage
      constants: {type: lvmthin}
      attributes:
        <<: *storage_attributes
        thin_pool: {wire: thinpool, required: true}
        volume_group: {wire: vgname, required: true}
    storage_zfspool:
      <<: *storage
      constants: {type: zfspool}
      attributes:
        <<: *storage_attributes
        blocksize:
        thin_provision: sparse
        zfs_pool: {wire: pool, required: true, replace: true}

    backup_job:
      prefix: proxmox_
      path: /cluster/backup
      item: /cluster/backup/{id}
      members: listed
      omitted: clears
      required: [id, schedule, storage]
      include: [exclude_path, lockwait, maxfiles, node, notes_template, pbs_change_detection_mode, pigz, pool, script, stopwait, tmpdir, zstd,
        fleecing.storage, performance.max_workers, performance.pbs_entries_max]
      inherit: [bwlimit, compress, enabled, ionice, mailnotification, mode, protected, remove, repeat_missed, stdexcludes, fleecing.enabled]
      attributes:
        all: {inherit: true, volatile: true}
        fleecing: {object: single}
        mailto: {type: list(string)}
        performance: {object: single}
        prune_backups: {wire: prune-backups, codec: "pairs:=", inherit: true}
        starttime: {local: true, deprecated: It has no effect; write the time in schedule.}
        vmid: {type: list(string), unordered: true}

    replication:
      overlay: replication
      path: /cluster/replication
      item: /cluster/replication/{id}
      members: listed
      omitted: clears
      include: [comment, rate, target, type]
      inherit: [schedule]
      computed: [source]
      defaults: {disable: false}
      attributes:
        id: {pattern: "^[0-9]+-[0-9]+$"}
        guest: {extra: true, type: int, computed: true}
        jobnum: {extra: true, type: int, computed: true}
      lookup: []

    node_disk_zfs:
      overlay: zfs_pool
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
        devices: {type: list(string), unread: true}
        draid_config: {object: single, wire: draid-config, unread: true}

    ceph_pool:
      overlay: ceph_pool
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

    oci_image:
      overlay: oci_image
      create: POST /nodes/{node_name}/storage/{datastore_id}/oci-registry-pull
      members: listed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        file_name: {wire: filename, inherit: true, pattern: '^[^/]+\.tar$'}
        reference: {unread: true}
        overwrite: {local: true, type: bool, default: true}
        overwrite_unmanaged: {local: true, type: bool, default: false}
        upload_timeout: {local: true, type: int, min: 1, default: 600}
        size: {extra: true, type: int, computed: true}
        outdated: {extra: true, type: bool, computed: true}

    hardware_mapping_dir: &hardware_mapping
      path: /cluster/mapping/dir
      item: /cluster/mapping/dir/{name}
      id: "{name}"
      members: listed
      omitted: clears
      attributes: &hardware_mapping_attributes
        name: id
        comment: {wire: description, codec: percent}
        map: {object: set, required: true, always: true}
        map.node: {required: true}
        map.path: {required: true}
      lookup: []
    hardware_mapping_pci:
      <<: *hardware_mapping
      path: /cluster/mapping/pci
      item: /cluster/mapping/pci/{name}
      attributes:
        <<: &device_mapping_attributes
          <<: *hardware_mapping_attributes
          map.comment: {wire: description, codec: percent}
          map.id: {required: true, pattern: &device_id "^(0x)?[0-9A-Fa-f]{4}:(0x)?[0-9A-Fa-f]{4}$"}
        map.iommu_group: {wire: iommugroup, exact: true}
        map.subsystem_id: {pattern: *device_id}
        mediated_devices: {wire: mdev, codec: flag, default: false}
    hardware_mapping_usb:
      <<: *hardware_mapping
      path: /cluster/mapping/usb
      item: /cluster/mapping/usb/{name}
      attributes:
        <<: *device_mapping_attributes
        map.path:

    metrics_server:
      item: /cluster/metrics/server/{name}
      id: "{name}"
      members: listed
      omitted: clears
      include: [mtu, port, server, timeout, type]
      defaults: {disable: false}
      attributes:
        name: id
        graphite_path: path
        graphite_proto: proto
        influx_api_path_prefix: api-path-prefix
        influx_bucket: bucket
        influx_db_proto: influxdbproto
        influx_max_body_size: max-body-size
        influx_organization: organization
        influx_token: {wire: token, secret: true}
        influx_verify: verify-certificate
        opentelemetry_compression: otel-compression
        opentelemetry_headers: {wire: otel-headers, sensitive: true, write_only: true}
        opentelemetry_max_body_size: otel-max-body-size
        opentelemetry_path: otel-path
        opentelemetry_proto: otel-protocol
        opentelemetry_resource_attributes: otel-resource-attributes
        opentelemetry_timeout: otel-timeout
        opentelemetry_verify_ssl: otel-verify-ssl
      lookup: []

    cluster_options:
      overlay: settings
      item: /cluster/options
      id: cluster
      reset: true
      members: listed
      omitted: clears
      include: [console, email_from, http_proxy, keyboard, language, max_workers, ha_shutdown_policy, migration_type,
        crs_ha_auto_rebalance, crs_ha_auto_rebalance_hold_duration, crs_ha_auto_rebalance_method,
        crs_ha_rebalance_on_start, next_id.lower, next_id.upper, notify.package_updates, notify.replication]
      inherit: [crs_ha]
      attributes:
        bandwidth_limit_clone: bwlimit.clone
        bandwidth_limit_default: bwlimit.default
        bandwidth_limit_migration: bwlimit.migration
        bandwidth_limit_move: bwlimit.move
        bandwidth_limit_restore: bwlimit.restore
        crs_ha_auto_rebalance_margin: {unchecked: true, min: 0, max: 100}
        crs_ha_auto_rebalance_threshold: {unchecked: true, min: 0, max: 100}
        description: {codec: trim}
        mac_prefix: {codec: upper, inherit: true}
        migration_cidr: migration.network
        next_id: {object: single, wire: next-id}
        notify: {object: single}
        notify.ha_fencing_mode: fencing
        notify.ha_fencing_target: target-fencing
        notify.package_updates_target: target-package-updates
        notify.replication_target: target-replication

    node_config:
      overlay: settings
      prefix: proxmox_
      item: /nodes/{node_name}/config
      id: "{node_name}"
      reset: true
      members: listed
      attributes:
        description: {codec: trim, clears: true}
      lookup: []

    dns:
      overlay: dns
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/dns
      id: "{node_name}_dns"
      import: ["{node_name}_dns", "{node_name}"]
      members: listed
      attributes:
        domain: {wire: search, required: true}
        servers: {extra: true, type: list(string)}
      lookup: []

    hosts:
      overlay: hosts
      prefix: proxmox_virtual_environment_
      read: GET /nodes/{node_name}/hosts
      update: POST /nodes/{node_name}/hosts
      id: "{node_name}_hosts"
      import: ["{node_name}_hosts", "{node_name}"]
      members: listed
      attributes:
        entry: {extra: true, block: list, wire: entries, required: true}
        entry.address: {required: true}
        entry.hostnames: {type: list(string), required: true}
        addresses: {extra: true, type: list(string), computed: true, volatile: true}
        digest: {computed: true, volatile: true}
        entries: {extra: true, object: list, computed: true, volatile: true}
        entries.address:
        entries.hostnames: {type: list(string)}
        hostnames: {extra: true, type: list(list(string)), computed: true, volatile: true}

    time:
      overlay: time
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/time
      id: "{node_name}_time"
      import: ["{node_name}_time", "{node_name}"]
      members: listed
      attributes:
        time_zone: {wire: timezone, required: true}
        local_time: {extra: true, computed: true, volatile: true}
        utc_time: {wire: time, codec: time, volatile: true}
      lookup: []

    acme_account:
      overlay: acme_account
      path: /cluster/acme/account
      item: /cluster/acme/account/{name}
      members: listed
      include: [contact, directory]
      secret: [eab_hmac_key, eab_kid]
      computed: [location]
      defaults: {name: default}
      attributes:
        created_at: {extra: true, wire: account.createdAt, computed: true}
        tos: {wire: tos_url, read_wire: tos}

    acme_dns_plugin:
      overlay: acme_plugin
      path: /cluster/acme/plugins
      item: /cluster/acme/plugins/{plugin}
      constants: {type: dns}
      members: listed
      clears: [disable]
      defaults: {validation_delay: 30}
      attributes:
        plugin: {wire: id, read_wire: plugin}
        api: {required: true, unchecked: true}
        data: {extra: true, wire: variables, type: map(string), clears: true, sensitive: true, write_only: true}
        digest: {volatile: true}

    acme_certificate:
      overlay: acme_certificate
      list: GET /nodes/{node_name}/certificates/info
      id: "{node_name}"
      members: listed
      computed: [fingerprint, issuer, subject]
      volatile: [fingerprint, issuer, subject]
      attributes:
        account: {extra: true, required: true}
        domains: {extra: true, object: list, key: domain, required: true}
        domains.domain: {required: true, codec: lower}
        domains.alias: {clears: true}
        domains.plugin: {clears: true}
        force: {local: true, type: bool, default: false}
        certificate: {wire: pem, volatile: true}
        not_after: &certificate_end {wire: notafter, codec: time, volatile: true}
        not_before: &certificate_start {wire: notbefore, codec: time, volatile: true}
        subject_alternative_names: {wire: san, volatile: true}

    certificate:
      overlay: certificate
      prefix: proxmox_virtual_environment_
      list: GET /nodes/{node_name}/certificates/info
      id: "{node_name}_certificate"
      import: ["{node_name}_certificate", "{node_name}"]
      members: listed
      volatile: [issuer, subject]
      attributes:
        certificate: {wire: pem, codec: trim, required: true}
        certificate_chain: {extra: true, unread: true, default: ""}
        private_key: {extra: true, secret: true}
        overwrite: {local: true, type: bool, default: false}
        expiration_date: *certificate_end
        file_name: filename
        public_key_size: {wire: public-key-bits, volatile: true}
        public_key_type: {codec: "values:rsa=rsaEncryption", volatile: true}
        ssl_fingerprint: {wire: fingerprint, volatile: true}
        start_date: *certificate_start
        subject_alternative_names: {wire: san, volatile: true}

    sdn_controller_evpn:
      overlay: sdn
      prefix: proxmox_
      path: /cluster/sdn/controllers
      item: /cluster/sdn/controllers/{id}
      constants: {type: evpn}
      members: listed
      omitted: clears
      attributes:
        <<: &fabric_status
          pending: {extra: true, type: bool, computed: true, volatile: true}
          state: {extra: true, computed: true, volatile: true}
        id: controller
        asn: {required: true}
        digest: {extra: true, computed: true, volatile: true}
        fabric:
        peers: {type: set(string)}
      lookup: []

    sdn_fabric_openfabric: &fabric
      overlay: sdn
      path: /cluster/sdn/fabrics/fabric
      item: /cluster/sdn/fabrics/fabric/{id}
      constants: {protocol: openfabric}
      members: listed
      omitted: clears
      attributes: {<<: *fabric_status, csnp_interval: , hello_interval: , ip_prefix: , ip6_prefix: }
      lookup: []
    sdn_fabric_ospf:
      <<: *fabric
      constants: {protocol: ospf}
      attributes: {<<: *fabric_status, area: {required: true}, ip_prefix: {required: true}}

    sdn_fabric_node_openfabric: &fabric_node
      overlay: sdn
      path: /cluster/sdn/fabrics/node/{fabric_id}
      item: /cluster/sdn/fabrics/node/{fabric_id}/{node_id}
      id: "{fabric_id}/{node_id}"
      constants: {protocol: openfabric}
      members: listed
      omitted: clears
      attributes:
        <<: &fabric_node_attributes
          <<: *fabric_status
          interface_names: {extra: true, wire: "interfaces[].name", type: set(string), required: true}
        ip:
        ip6:
      lookup: []
    sdn_fabric_node_ospf:
      <<: *fabric_node
      constants: {protocol: ospf}
      attributes: {<<: *fabric_node_attributes, ip: {required: true}}

  data_sources:
    backup_jobs: {like: backup_job, items: jobs, order: id}
    replications:
      like: replication
      overlay: none
      attributes: {remove_job: {wire: remove_job}}
      items: replications
      order: id

    ceph_status:
      overlay: ceph_status
      prefix: proxmox_
      id: "{fsid}"
      attributes:
        node_name: {local: true}
        fsid: {extra: true}
        health_status: {extra: true, wire: health.status}
        quorum_names: {extra: true, type: list(string)}

    hardware_mappings:
      overlay: hardware_mappings
      id: hardware_mappings
      attributes:
        type: {local: true, required: true, enum: [dir, pci, usb]}
        check_node: {local: true}
        ids: {extra: true, type: set(string)}
        checks: {extra: true, object: list}
        checks.mapping_id:
        checks.message: {codec: trim}
        checks.severity:
    hardware_pci:
      overlay: hardware_pci
      prefix: proxmox_
      list: GET /nodes/{node_name}/hardware/pci
      members: listed
      include: [id, class, device, vendor]
      defaults: {device_name: "", mdev: false, subsystem_device: "", subsystem_device_name: "", subsystem_vendor: "", subsystem_vendor_name: "", vendor_name: ""}
      attributes:
        iommu_group: iommugroup
        pci_class_blacklist: {local: true, type: list(string)}
        filters: {object: single, local: true}
        filters.class:
        filters.device_id:
        filters.id:
        filters.vendor_id:
      items: devices
      order: id

    hosts: {like: hosts, ignore: [entry]}

    acme_account:
      overlay: acme_account_details
      attributes:
        name: {local: true, default: default}
        account: {extra: true, object: single, wire: account}
        account.contact: {type: list(string)}
        account.created_at: createdAt
        account.status:
        directory: {extra: true}
        location: {extra: true}
        tos: {extra: true}
    acme_accounts:
      list: GET /cluster/acme/account
      attributes: {name: {extra: true}}
      columns: {accounts: name}
      sets: [accounts]
    acme_plugin:
      overlay: acme_plugin
      read: GET /cluster/acme/plugins/{plugin}
      members: listed
      attributes: &acme_plugin_attributes
        plugin: {extra: true}
        api: {extra: true}
        data: {extra: true, wire: variables, type: map(string), sensitive: true}
        digest: {extra: true}
        type: {extra: true}
        validation_delay: {extra: true, wire: validation-delay, type: int, default: 30}
    acme_plugins:
      overlay: acme_plugin
      list: GET /cluster/acme/plugins
      members: listed
      attributes: *acme_plugin_attributes
      items: plugins
      order: plugin
