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
        custom_compatibility_version: {local: true, inherit: true}
        custom_properties: {local: true, inherit: true, type: map(string)}

        template_id: {local: true, inherit: true, replace: true}
        effective_template_id: {local: true, computed: true}
        clone: {local: true, type: bool, replace: true}
        snapshot_id: {local: true, replace: true}
        clone_permissions: {local: true, type: bool}
        use_latest_template_version: {cost: live}
        template_disk_attachment_override: {local: true, block: set}
        template_disk_attachment_override.disk_id: {required: true}
        template_disk_attachment_override.format: {enum: [cow, raw]}
        template_disk_attachment_override.provisioning: {enum: [sparse, non-sparse]}
        template_disk_attachment_override.storage_domain_id:

        cpu_sockets: {wire: cpu.topology.sockets, min: 1, cost: hot}
        cpu_cores: {wire: cpu.topology.cores, min: 1}
        cpu_threads: {wire: cpu.topology.threads, min: 1}
        cpu_mode:
        cpu_shares:
        cpu_profile_id: {cost: live}
        cpu_pinning: {local: true, inherit: true, type: map(string)}
        cpu_pinning_policy:
        custom_cpu_model:
        io_threads:
        memory: {codec: size, cost: hot}
        memory_guaranteed: {wire: memory_policy.guaranteed, codec: size, cost: hot}
        maximum_memory: {wire: memory_policy.max, codec: size}
        memory_ballooning: memory_policy.ballooning
        huge_pages: {local: true, inherit: true, type: int, min: 0}
        numa_nodes: {local: true, inherit: true, object: list, cost: offline}
        numa_nodes.memory: {required: true, codec: size}
        numa_nodes.cores: {required: true, type: set(int)}
        numa_nodes.host_nodes: {type: set(int)}
        numa_nodes.tune_mode: {enum: [strict, interleave, preferred]}

        bios_type: {enum: [i440fx_sea_bios, q35_sea_bios, q35_ovmf, q35_secure_boot]}
        tpm_enabled:
        boot_devices: os.boot.devices
        boot_menu: bios.boot_menu.enabled
        cd_iso: {local: true, inherit: true, cost: live}
        kernel_path: os.kernel
        initrd_path: os.initrd
        kernel_params: os.cmdline

        host_id: {local: true}
        placement_policy_affinity: {cost: live}
        placement_policy_host_ids: {local: true, inherit: true, type: set(string), cost: live}
        high_availability: {wire: high_availability.enabled, cost: live}
        high_availability_priority: {cost: live}
        lease: {wire: lease.storage_domain.id, cost: hot}
        storage_error_resume_behaviour:
        tag_ids: {local: true, inherit: true, type: set(string), cost: live}
        affinity_label_ids: {local: true, inherit: true, type: set(string), cost: live}

        virtio_scsi_enabled:
        virtio_scsi_multi_queues_enabled:
        virtio_scsi_multi_queues:
        multi_queues_enabled:
        graphics_protocols: {local: true, inherit: true, type: set(string), enum: [spice, vnc]}
        monitors: display.monitors
        keyboard_layout: display.keyboard_layout
        video_type: display.video_type
        smartcard_enabled: display.smartcard_enabled
        serial_console: console.enabled
        usb_support: usb.enabled
        soundcard_enabled:
        sso: {local: true, inherit: true, type: bool}
        rng_device: {local: true, inherit: true, enum: [urandom, hwrng, random, none]}
        watchdog: {local: true, inherit: true, object: single}
        watchdog.model: {enum: [i6300esb, diag288]}
        watchdog.action: {enum: [none, reset, poweroff, pause, dump]}
        host_devices: {local: true, inherit: true, type: set(string), cost: offline}

        initialization_hostname: initialization.host_name
        initialization_custom_script: {wire: initialization.custom_script, inherit: true, write_only: true}
        initialization_nic: {local: true, inherit: true, block: list}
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

        disks: {local: true, object: map}
        disks.id: {computed: true}
        disks.disk_id:
        disks.size: {inherit: true, codec: size}
        disks.actual_size: {computed: true, type: int}
        disks.storage_domain_id: {inherit: true}
        disks.alias: {inherit: true}
        disks.interface: {inherit: true, enum: [virtio_scsi, virtio, sata, ide, spapr_vscsi]}
        disks.format: {inherit: true, enum: [cow, raw]}
        disks.sparse: {inherit: true, type: bool}
        disks.bootable: {inherit: true, type: bool}
        disks.read_only: {inherit: true, type: bool}
        disks.active: {type: bool, default: true}
        disks.delete_on_remove: {type: bool}
        owned_disk_ids: {local: true, computed: true, type: set(string)}
        nics: {local: true, object: map}
        nics.id: {computed: true}
        nics.name: {computed: true}
        nics.vnic_profile_id: {inherit: true}
        nics.interface: {inherit: true, enum: [virtio, e1000, e1000e, rtl8139, rtl8139_virtio, spapr_vlan, pci_passthrough]}
        nics.mac: {inherit: true, codec: mac}
        nics.plugged: {type: bool, default: true}
        nics.linked: {type: bool, default: true}
        nics.ip_addresses: {computed: true, type: list(string)}
        keep_unmanaged_devices: {local: true, type: bool}

        power_state: {local: true, inherit: true, enum: [running, stopped]}
        restart: {local: true, enum: [when_required, never]}
        restart_group: {local: true}
        restart_triggers: {local: true, type: map(string)}
        restart_count: {local: true, computed: true, type: int}
        pending_changes: {local: true, computed: true, type: list(string)}
        shutdown_timeout: {local: true, codec: duration}
        force_stop: {local: true, type: bool}
        wait_for_ip: {local: true, type: bool}
        wait_for_ip_timeout: {local: true, codec: duration}
        ip_address: {local: true, computed: true}
        ip_addresses: {local: true, computed: true, type: list(string)}

