    container:
      prefix: proxmox_virtual_environment_
      custom: true
      effects: true
      timeout: none
      read: GET /nodes/{node_name}/lxc/{vm_id}/config
      update: PUT /nodes/{node_name}/lxc/{vm_id}/config
      id: "{vm_id}"
      import: ["{node_name}/{vm_id}"]
      members: listed
      include: [timezone]
      attributes:
        node_name: {by_hand: true, inherit: true}
        node_names: {local: true, type: set(string)}
        vm_id: {by_hand: true, inherit: true, replace: true, type: int, min: 100, max: 999999998}
        description: {default: ""}
        tags: {codec: "list:;", default: []}
        pool_id: {by_hand: true, inherit: true}
        started: {by_hand: true, type: bool, default: true}
        template: {by_hand: true, type: bool, default: false}
        start_on_boot: {wire: onboot, default: true, absent: "0"}
        protection: {default: false}
        unprivileged: {default: false}
        hook_script_file_id: {wire: hookscript, default: ""}
        environment_variables: {wire: env, type: map(string), unchecked: true}

        migrate: {local: true, type: bool, default: false}
        keep_unmanaged_devices: {local: true, type: bool}
        restart: {local: true, enum: [when_required, never]}
        restart_group: {local: true}
        ready_check: {local: true, object: single}
        ready_check.port: {type: int, required: true, min: 1, max: 65535}
        ready_check.path:
        ready_check.scheme: {enum: [http, https]}
        ready_check.host:
        ready_check.timeout: {codec: duration}
        ready_check.settle: {codec: duration}
        rollback_on_failure: {local: true, type: bool}
        snapshots_before_restart: {local: true, type: int, min: 0}
        restart_triggers: {local: true, type: map(string)}
        shutdown_timeout: {local: true, codec: duration}
        force_stop: {local: true, type: bool}
        timeout_clone: &containerTimeout {local: true, type: int, min: 1, default: 1800}
        timeout_create: *containerTimeout
        timeout_update: *containerTimeout
        timeout_delete: {local: true, type: int, min: 1, default: 60}
        timeout_start: {local: true, type: int, default: 300, deprecated: It has no effect. timeout_update bounds a start.}

        guest_identity: {local: true, computed: true}
        restart_count: {local: true, computed: true, type: int}
        pending_changes: {by_hand: true, computed: true, type: list(string)}
        ip_address: {by_hand: true, computed: true}
        ipv4: {by_hand: true, computed: true, type: map(string)}
        ipv6: {by_hand: true, computed: true, type: map(string)}

        restore: {block: one, by_hand: true}
        restore.backup_file_id: {required: true, replace: true}
        restore.datastore_id: {default: ""}

        clone: {block: one, by_hand: true}
        clone.vm_id: {required: true, replace: true, type: int}
        clone.full: {type: bool, replace: true, default: true}
        clone.node_name: {default: ""}
        clone.datastore_id: {default: ""}

        console: {block: one, wire: .}
        console.enabled: {wire: console, default: true}
        console.type: {wire: cmode, default: tty}
        console.tty_count: {wire: tty, default: 2}

        cpu: {block: one, wire: .}
        cpu.architecture: {wire: arch, default: amd64}
        cpu.cores: {default: 1, unchecked: true, min: 0, absent: "0"}
        cpu.limit: {wire: cpulimit, default: 0}
        cpu.units: {wire: cpuunits, absent: "100"}

        device_passthrough: {block: list, wire: "dev[n]"}
        device_passthrough.path: {required: true, pattern: "^/dev/"}
        device_passthrough.mode: {default: "0660"}
        device_passthrough.uid: {default: 0}
        device_passthrough.gid: {default: 0}
        device_passthrough.deny_write: {default: false}

        disk: {block: one, wire: rootfs}
        disk.datastore_id: {by_hand: true, default: local}
        disk.size: {by_hand: true, type: int, min: 0, default: 4}
        disk.actual_size: {by_hand: true, computed: true, type: number}
        disk.path_in_datastore: {by_hand: true, computed: true}
        disk.acl: {default: false}
        disk.quota: {default: false}
        disk.mount_options: {wire: mountoptions, codec: "list:;", default: []}
        disk.replicate: {absent: "1"}

        features: {block: one}
        features.nesting: {default: false}
        features.keyctl: {default: false}
        features.fuse: {default: false}
        features.mknod: {default: false}
        features.mount: {codec: "list:;", default: []}

        idmap: {block: list, by_hand: true}
        idmap.type: {required: true, enum: [uid, gid]}
        idmap.container_id: {required: true, type: int, min: 0}
        idmap.host_id: {required: true, type: int, min: 0}
        idmap.size: {required: true, type: int, min: 1}

        initialization: {block: one}
        initialization.hostname:
        initialization.entrypoint:
        initialization.dns: {block: one}
        initialization.dns.domain: {wire: searchdomain, default: ""}
        initialization.dns.servers: {wire: nameserver, codec: "list: ", default: []}
        initialization.dns.server: {by_hand: true, default: "", deprecated: Use servers.}
        initialization.ip_config: {block: list, wire: "net[n]"}
        initialization.ip_config.interface: {by_hand: true, computed: true}
        initialization.ip_config.ipv4: {block: one}
        initialization.ip_config.ipv4.address: {wire: ip, default: ""}
        initialization.ip_config.ipv4.gateway: {wire: gw, default: ""}
        initialization.ip_config.ipv6: {block: one}
        initialization.ip_config.ipv6.address: {wire: ip6, default: ""}
        initialization.ip_config.ipv6.gateway: {wire: gw6, default: ""}
        initialization.user_account: {block: one, by_hand: true}
        initialization.user_account.password: {secret: true, default: ""}
        initialization.user_account.keys: {type: list(string), default: []}

        memory: {block: one, wire: .}
        memory.dedicated: {wire: memory, default: 512}
        memory.swap: {default: 0}

        mount_point: {block: list, wire: "mp[n]"}
        mount_point.interface: {by_hand: true, inherit: true, pattern: "^mp([1-9]?[0-9]|1[0-9][0-9]|2[0-4][0-9]|25[0-5])$"}
        mount_point.path: {wire: mp, required: true}
        mount_point.volume: {by_hand: true, required: true}
        mount_point.size: {by_hand: true, inherit: true}
        mount_point.actual_size: {by_hand: true, computed: true, type: number}
        mount_point.active: {by_hand: true, computed: true, type: bool, default: true}
        mount_point.path_in_datastore: {by_hand: true, computed: true}
        mount_point.delete_on_remove: {local: true, type: bool}
        mount_point.acl: {default: false}
        mount_point.backup: {default: false}
        mount_point.quota: {default: false}
        mount_point.read_only: {wire: ro, default: false}
        mount_point.replicate: {default: true}
        mount_point.shared: {default: false}
        mount_point.mount_options: {wire: mountoptions, codec: "list:;", default: []}

        network_interface: {block: list, wire: "net[n]"}
        network_interface.interface: {by_hand: true, inherit: true, pattern: "^net([12]?[0-9]|3[01])$"}
        network_interface.name: {required: true}
        network_interface.enabled: {by_hand: true, type: bool, default: true}
        network_interface.bridge: {default: vmbr0}
        network_interface.mac_address: {wire: hwaddr, codec: upper}
        network_interface.vlan_id: {wire: tag, default: 0}
        network_interface.firewall: {default: false}
        network_interface.host_managed: {default: false}
        network_interface.mtu: {default: 0}
        network_interface.rate_limit: {wire: rate, default: 0}

        operating_system: {block: one}
        operating_system.template_file_id: {by_hand: true, required: true, replace: true}
        operating_system.type: {wire: ostype, default: unmanaged}

        startup: {block: one}
        startup.order: {default: -1}
        startup.up_delay: {wire: up, default: -1}
        startup.down_delay: {wire: down, default: -1}

        wait_for_ip: {block: one, local: true}
        wait_for_ip.ipv4: {type: bool, default: false}
        wait_for_ip.ipv6: {type: bool, default: false}
        wait_for_ip.timeout: {codec: duration, default: 30s}

