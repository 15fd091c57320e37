    # Costs: "live" changes at once, "hot" is hot-plugged within limits, "offline" needs the VM
    # stopped, and the rest waits for the next boot. A local attribute that the engine stores
    # has a conversion in internal/ovirt/vm.
    vm:
      custom: true
      effects: true
      path: /vms
      item: /vms/{id}
      timeout: 60m
      members: listed
      attributes:
        name: {required: true, cost: live}
        comment: {cost: live}
        description: {cost: live}
        cluster_id: {required: true, cost: offline}
        status: {computed: true}
        vm_type: type
        os_type: {cost: live}
        timezone: time_zone.name
        stateless:
        delete_protected: {cost: live}
        quota_id: {cost: live}
        instance_type_id:
        serial_policy: {wire: serial_number.policy, absent: none}
        serial_policy_value: serial_number.value
        custom_emulated_machine:
        custom_compatibility_version: {by_hand: true, wire: custom_compatibility_version, inherit: true}
        custom_properties: {by_hand: true, wire: custom_properties, inherit: true, type: map(string)}

        template_id: {by_hand: true, inherit: true, replace: true}
        effective_template_id: {by_hand: true, computed: true}
        clone: {by_hand: true, type: bool, replace: true}
        snapshot_id: {by_hand: true, replace: true}
        clone_permissions: {by_hand: true, type: bool}
        use_latest_template_version: {cost: live}
        template_disk_attachment_override: {by_hand: true, block: set}
        template_disk_attachment_override.disk_id: {required: true}
        template_disk_attachment_override.format: {enum: [cow, raw]}
        template_disk_attachment_override.provisioning: {enum: [sparse, non-sparse]}
        template_disk_attachment_override.storage_domain_id:

        cpu_sockets: {wire: cpu.topology.sockets, min: 1, cost: hot}
        cpu_cores: {wire: cpu.topology.cores, min: 1}
        cpu_threads: {wire: cpu.topology.threads, min: 1}
        cpu_mode: {absent: custom}
        cpu_shares:
        cpu_profile_id: {cost: live}
        cpu_pinning: {by_hand: true, wire: cpu.cpu_tune.vcpu_pins, inherit: true, type: map(string)}
        cpu_pinning_policy:
        custom_cpu_model:
        io_threads:
        memory: {codec: size, cost: hot}
        memory_guaranteed: {wire: memory_policy.guaranteed, codec: size, cost: hot}
        maximum_memory: {wire: memory_policy.max, codec: size}
        memory_ballooning: memory_policy.ballooning
        huge_pages: {by_hand: true, wire: custom_properties, inherit: true, type: int, min: 0}
        numa_nodes: {by_hand: true, inherit: true, object: list, cost: offline}
        numa_nodes.memory: {required: true, codec: size}
        numa_nodes.cores: {required: true, type: set(int)}
        numa_nodes.host_nodes: {type: set(int)}
        numa_nodes.tune_mode: {enum: [strict, interleave, preferred]}

        bios_type: {enum: [i440fx_sea_bios, q35_sea_bios, q35_ovmf, q35_secure_boot]}
        tpm_enabled:
        boot_devices: os.boot.devices
        boot_menu: bios.boot_menu.enabled
        cd_iso: {by_hand: true, wire: "cdroms[].file.id", type: string, inherit: true, cost: live}
        kernel_path: os.kernel
        initrd_path: os.initrd
        kernel_params: os.cmdline

        host_id: {by_hand: true}
        placement_policy_affinity: {cost: live}
        placement_policy_host_ids: {by_hand: true, wire: "placement_policy.hosts[].id", inherit: true, type: set(string), cost: live}
        high_availability: {wire: high_availability.enabled, cost: live}
        high_availability_priority: {cost: live}
        lease: {wire: lease.storage_domain.id, cost: hot}
        storage_error_resume_behaviour:
        tag_ids: {by_hand: true, wire: "tags[].id", inherit: true, type: set(string), cost: live}
        affinity_group_ids: {by_hand: true, type: set(string), cost: live}
        affinity_label_ids: {by_hand: true, wire: "affinity_labels[].id", inherit: true, type: set(string), cost: live}

        virtio_scsi_enabled:
        virtio_scsi_multi_queues_enabled:
        virtio_scsi_multi_queues:
        multi_queues_enabled:
        graphics_protocols: {by_hand: true, wire: "graphics_consoles[].protocol", inherit: true, type: set(string), enum: [spice, vnc]}
        monitors: display.monitors
        keyboard_layout: display.keyboard_layout
        video_type: display.video_type
        smartcard_enabled: display.smartcard_enabled
        serial_console: console.enabled
        usb_support: usb.enabled
        soundcard_enabled:
        sso: {by_hand: true, wire: sso.methods, inherit: true, type: bool}
        rng_device: {wire: rng_device.source, absent: none, enum: [urandom, hwrng, random, none]}
        watchdog: {by_hand: true, wire: watchdogs, inherit: true, object: single}
        watchdog.model:
        watchdog.action:
        host_devices: {by_hand: true, wire: "host_devices[].name", inherit: true, type: set(string), cost: offline}

        initialization_hostname: initialization.host_name
        initialization_custom_script: {wire: initialization.custom_script, inherit: true, write_only: true}
        initialization_nic: {by_hand: true, inherit: true, block: list}
        initialization_nic.name: {required: true}
        initialization_nic.on_boot: {type: bool}
        initialization_nic.ipv4: {block: one}
        initialization_nic.ipv4.address:
        initialization_nic.ipv4.netmask:
        initialization_nic.ipv4.gateway:
        initialization_nic.ipv4.boot_protocol: {enum: [static, dhcp, none]}
        initialization_nic.ipv6: {block: one}
        initialization_nic.ipv6.address:
        initialization_nic.ipv6.netmask:
        initialization_nic.ipv6.gateway:
        initialization_nic.ipv6.boot_protocol: {enum: [static, dhcp, autoconf, poly_dhcp_autoconf, none]}
        initialization: {block: one}
        initialization.user_name:
        initialization.root_password: {secret: true}
        initialization.authorized_ssh_keys: {codec: sshkeys}
        initialization.regenerate_ssh_keys:
        initialization.timezone:
        initialization.dns_servers:
        initialization.dns_search:
        initialization.network_protocol: cloud_init_network_protocol
        initialization.domain:
        initialization.active_directory_ou:
        initialization.org_name:
        initialization.input_locale:
        initialization.system_locale:
        initialization.user_locale:
        initialization.ui_language:
        initialization.windows_license_key: {secret: true}

        disks: {by_hand: true, wire: disk_attachments, object: map}
        disks.id: {computed: true}
        disks.disk_id: disk.id
        disks.size: {wire: disk.provisioned_size, inherit: true, codec: size}
        disks.actual_size: {wire: disk.provisioned_size, computed: true}
        disks.storage_domain_id: {wire: "disk.storage_domains[].id", inherit: true, type: string}
        disks.alias: {wire: disk.alias, inherit: true}
        disks.interface: {inherit: true}
        disks.format: {wire: disk.format, inherit: true}
        disks.sparse: {wire: disk.sparse, inherit: true}
        disks.bootable: {inherit: true}
        disks.read_only: {inherit: true}
        disks.active: {default: true}
        disks.delete_on_remove: {local: true, type: bool}
        owned_disk_ids: {local: true, computed: true, type: set(string)}
        nics: {by_hand: true, wire: nics, object: map}
        nics.id: {computed: true}
        nics.name: {computed: true}
        nics.vnic_profile_id: {inherit: true}
        nics.interface: {inherit: true}
        nics.mac: {wire: mac.address, inherit: true, codec: mac}
        nics.plugged: {default: true}
        nics.linked: {default: true}
        nics.ip_addresses: {by_hand: true, computed: true, type: list(string)}
        keep_unmanaged_devices: {local: true, type: bool}

        power_state: {by_hand: true, inherit: true, enum: [running, stopped]}
        restart: {local: true, enum: [when_required, never]}
        restart_group: {local: true}
        on_origin_change: {local: true, enum: [replace, rebuild]}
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
        restart_count: {local: true, computed: true, type: int}
        pending_changes: {by_hand: true, computed: true, type: list(string)}
        shutdown_timeout: {local: true, codec: duration}
        force_stop: {local: true, type: bool}
        wait_for_ip: {local: true, type: bool}
        wait_for_ip_timeout: {local: true, codec: duration}
        ip_address: {by_hand: true, computed: true}
        ip_addresses: {by_hand: true, computed: true, type: list(string)}

