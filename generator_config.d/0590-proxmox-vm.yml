    vm:
      prefix: proxmox_virtual_environment_
      custom: true
      effects: true
      timeout: none
      read: GET /nodes/{node_name}/qemu/{vm_id}/config
      update: PUT /nodes/{node_name}/qemu/{vm_id}/config
      id: "{vm_id}"
      import: ["{node_name}/{vm_id}"]
      members: listed
      include: [allow_ksm, hotplug, kvm, localtime, migrate_downtime, migrate_speed, shares, vmstatestorage]
      attributes:
        node_name: {by_hand: true, inherit: true}
        node_names: {local: true, type: set(string)}
        vm_id: {by_hand: true, inherit: true, replace: true, type: int, min: 100, max: 999999998}
        name: {default: ""}
        description: {default: ""}
        tags: {codec: "list:;", default: []}
        kvm: {absent: "1"}
        hotplug: {absent: "network,disk,usb"}
        allow_ksm: {absent: "1"}
        pool_id: {by_hand: true, inherit: true}
        started: {by_hand: true, type: bool, default: true}
        template: {by_hand: true, type: bool, default: false}
        on_boot: {wire: onboot, default: true, absent: "0"}
        protection: {default: false}
        acpi: {default: true}
        tablet_device: {wire: tablet, default: true}
        bios: {default: seabios}
        machine: {default: ""}
        scsi_hardware: {wire: scsihw, default: virtio-scsi-pci, absent: "lsi"}
        keyboard_layout: {wire: keyboard, default: en-us}
        boot_order: {wire: boot.order, codec: "list:;"}
        kvm_arguments: {wire: args, default: ""}
        hook_script_file_id: {wire: hookscript, default: ""}

        migrate: {local: true, type: bool, default: false}
        keep_unmanaged_devices: {local: true, type: bool}
        reboot: {local: true, type: bool, default: false}
        reboot_after_update: {local: true, type: bool, default: true}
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
        shutdown_timeout: {local: true, codec: duration}
        force_stop: {local: true, type: bool}
        stop_on_destroy: {local: true, type: bool, default: false}
        purge_on_destroy: {local: true, type: bool, default: true}
        delete_unreferenced_disks_on_destroy: {local: true, type: bool, default: true}
        timeout_clone: &guestTimeout {local: true, type: int, min: 1, default: 1800}
        timeout_create: *guestTimeout
        timeout_migrate: *guestTimeout
        timeout_move_disk: *guestTimeout
        timeout_reboot: *guestTimeout
        timeout_shutdown_vm: *guestTimeout
        timeout_start_vm: *guestTimeout
        timeout_stop_vm: {local: true, type: int, min: 1, default: 300}

        guest_identity: {local: true, computed: true}
        restart_count: {local: true, computed: true, type: int}
        pending_changes: {by_hand: true, computed: true, type: list(string)}
        ip_address: {by_hand: true, computed: true}
        ipv4_addresses: {by_hand: true, computed: true, type: list(list(string))}
        ipv6_addresses: {by_hand: true, computed: true, type: list(list(string))}
        network_interface_names: {by_hand: true, computed: true, type: list(string)}
        mac_addresses: {by_hand: true, inherit: true, type: list(string)}

        agent: {block: one}
        agent.enabled: {default: false}
        agent.trim: {wire: fstrim_cloned_disks, default: false}
        agent.type: {default: virtio}
        agent.timeout: {local: true, codec: duration, default: 15m}
        agent.wait_for_ip: {block: one, local: true}
        agent.wait_for_ip.disabled: {type: bool, default: false}
        agent.wait_for_ip.ipv4: {type: bool, default: false}
        agent.wait_for_ip.ipv6: {type: bool, default: false}

        amd_sev: {block: one, wire: amd-sev}
        amd_sev.type: {default: std}
        amd_sev.allow_smt: {default: true}
        amd_sev.kernel_hashes: {default: false}
        amd_sev.no_debug: {default: false}
        amd_sev.no_key_sharing: {default: false}

        audio_device: {block: one, wire: audio0}
        audio_device.device: {default: intel-hda}
        audio_device.driver: {default: spice}
        audio_device.enabled: {by_hand: true, type: bool, default: true}

        cdrom: {block: list, wire: "ide[n]"}
        cdrom.file_id: {wire: file, default: ""}
        cdrom.interface: {by_hand: true, default: ide3, pattern: "^(ide[0-3]|sata[0-5]|scsi([12]?[0-9]|30))$"}
        cdrom.enabled: {local: true, type: bool, default: false, deprecated: 'It has no effect. For an empty drive, set file_id = "none".'}

        restore: {block: one, by_hand: true}
        restore.backup_file_id: {required: true, replace: true}
        restore.datastore_id: {default: ""}

        clone: {block: one, by_hand: true}
        clone.vm_id: {required: true, replace: true, type: int}
        clone.full: {type: bool, replace: true, default: true}
        clone.node_name: {default: ""}
        clone.datastore_id: {default: ""}
        clone.retries: {type: int, default: 1}

        cpu: {block: one, wire: .}
        cpu.cores: {default: 1}
        cpu.sockets: {default: 1}
        cpu.type: {wire: cpu.cputype, default: qemu64, absent: "kvm64"}
        cpu.flags: {wire: cpu.flags, codec: "list:;", default: []}
        cpu.hotplugged: {wire: vcpus, default: 0}
        cpu.limit: {wire: cpulimit, default: 0}
        cpu.units: {wire: cpuunits, absent: "100"}
        cpu.numa: {default: false}
        cpu.affinity: {default: ""}
        cpu.architecture: {wire: arch, default: ""}

        disk: {block: list, wire: "scsi[n]", key: interface}
        disk.interface: {by_hand: true, required: true, pattern: "^(ide[0-3]|sata[0-5]|scsi([12]?[0-9]|30)|virtio([0-9]|1[0-5]))$"}
        disk.datastore_id: &datastore {by_hand: true, default: local-lvm}
        disk.size: {by_hand: true, inherit: true, type: int, min: 0}
        disk.actual_size: {by_hand: true, computed: true, type: number}
        disk.active: {by_hand: true, computed: true, type: bool, default: true}
        disk.file_format: &fileFormat {by_hand: true, inherit: true, enum: ["", qcow2, raw, vmdk]}
        disk.path_in_datastore: {by_hand: true, inherit: true}
        disk.file_id: {by_hand: true, default: ""}
        disk.import_from: {by_hand: true, default: ""}
        disk.delete_on_remove: {local: true, type: bool}
        disk.aio: {default: io_uring}
        disk.backup: {default: true}
        disk.cache: {default: none}
        disk.discard: {default: ignore}
        disk.iothread: {default: false}
        disk.queues: {default: 0}
        disk.replicate: {default: true}
        disk.serial: {default: ""}
        disk.ssd: {default: false}
        disk.speed: {block: one}
        disk.speed.read: {wire: mbps_rd, default: 0}
        disk.speed.read_burstable: {wire: mbps_rd_max, default: 0}
        disk.speed.write: {wire: mbps_wr, default: 0}
        disk.speed.write_burstable: {wire: mbps_wr_max, default: 0}
        disk.speed.iops_read: {wire: iops_rd, default: 0}
        disk.speed.iops_read_burstable: {wire: iops_rd_max, default: 0}
        disk.speed.iops_write: {wire: iops_wr, default: 0}
        disk.speed.iops_write_burstable: {wire: iops_wr_max, default: 0}

        efi_disk: {block: one, wire: efidisk0}
        efi_disk.datastore_id: *datastore
        efi_disk.file_format: *fileFormat
        efi_disk.type: {wire: efitype, default: 2m}
        efi_disk.pre_enrolled_keys: {default: false}

        hostpci: {block: list, wire: "hostpci[n]", key: device}
        hostpci.device: {by_hand: true, required: true, pattern: "^hostpci([0-9]|1[0-5])$"}
        hostpci.id: {wire: host, default: ""}
        hostpci.mapping: {default: ""}
        hostpci.mdev: {default: ""}
        hostpci.pcie: {default: false}
        hostpci.rombar: {default: false, absent: "1"}
        hostpci.rom_file: {wire: romfile, default: ""}
        hostpci.xvga: {wire: x-vga, default: false}

        initialization: {block: one}
        initialization.datastore_id: *datastore
        initialization.file_format: *fileFormat
        initialization.interface: {by_hand: true, inherit: true, pattern: "^(|ide[0-3]|sata[0-5]|scsi([12]?[0-9]|30))$"}
        initialization.type: {wire: citype, enum: ["", configdrive2, nocloud, opennebula]}
        initialization.upgrade: {wire: ciupgrade, absent: "1"}
        initialization.user_data_file_id: cicustom.user
        initialization.vendor_data_file_id: cicustom.vendor
        initialization.network_data_file_id: cicustom.network
        initialization.meta_data_file_id: cicustom.meta
        initialization.user_data: {by_hand: true, secret: true}
        initialization.vendor_data: {by_hand: true, secret: true}
        initialization.network_data: {by_hand: true, secret: true}
        initialization.iso_datastore_id: {by_hand: true, inherit: true}
        initialization.iso_file_id: {by_hand: true, computed: true}
        initialization.dns: {block: one}
        initialization.dns.domain: {wire: searchdomain, default: ""}
        initialization.dns.servers: {wire: nameserver, codec: "list: ", default: []}
        initialization.ip_config: {block: list, wire: "ipconfig[n]"}
        initialization.ip_config.ipv4: {block: one}
        initialization.ip_config.ipv4.address: {wire: ip, default: ""}
        initialization.ip_config.ipv4.gateway: {wire: gw, default: ""}
        initialization.ip_config.ipv6: {block: one}
        initialization.ip_config.ipv6.address: {wire: ip6, default: ""}
        initialization.ip_config.ipv6.gateway: {wire: gw6, default: ""}
        initialization.user_account: {block: one}
        initialization.user_account.username: {wire: ciuser, default: ""}
        initialization.user_account.password: {wire: cipassword, secret: true, default: ""}
        initialization.user_account.keys: {by_hand: true, type: list(string), default: []}

        memory: {block: one, wire: .}
        memory.dedicated: {wire: memory.current, default: 512}
        memory.floating: {wire: balloon, default: 0}
        memory.shared: {wire: ivshmem.size, default: 0}
        memory.hugepages: {default: ""}
        memory.keep_hugepages: {wire: keephugepages, default: false}

        network_device: {block: list, wire: "net[n]"}
        network_device.interface: {by_hand: true, inherit: true, pattern: "^net([12]?[0-9]|3[01])$"}
        network_device.enabled: {by_hand: true, type: bool, default: true}
        network_device.bridge: {default: vmbr0}
        network_device.model: {default: virtio}
        network_device.mac_address: {wire: macaddr, codec: upper}
        network_device.vlan_id: {wire: tag, default: 0}
        network_device.trunks: {default: ""}
        network_device.firewall: {default: false}
        network_device.disconnected: {wire: link_down, default: false}
        network_device.mtu: {default: 0}
        network_device.queues: {default: 0}
        network_device.rate_limit: {wire: rate, default: 0}

        numa: {block: list, wire: "numa[n]", key: device}
        numa.device: {by_hand: true, required: true, pattern: "^numa[0-7]$"}
        numa.cpus: {required: true}
        numa.memory: {required: true}
        numa.hostnodes: {default: ""}
        numa.policy: {default: preferred}

        operating_system: {block: one}
        operating_system.type: {wire: ostype, default: other}

        rng: {block: one, wire: rng0}
        rng.source: {required: true}
        rng.max_bytes: {absent: "1024"}
        rng.period: {absent: "1000"}

        serial_device: {block: list, by_hand: true}
        serial_device.device: {default: socket, pattern: "^(socket|/dev/.+)$"}

        smbios: {block: one, wire: smbios1}
        smbios.family: {default: ""}
        smbios.manufacturer: {default: ""}
        smbios.product: {default: ""}
        smbios.serial: {default: ""}
        smbios.sku: {default: ""}
        smbios.version: {default: ""}
        smbios.uuid: {codec: lower}

        startup: {block: one}
        startup.order: {default: -1}
        startup.up_delay: {wire: up, default: -1}
        startup.down_delay: {wire: down, default: -1}

        tpm_state: {block: one, wire: tpmstate0}
        tpm_state.datastore_id: *datastore
        tpm_state.version: {default: v2.0, absent: "v1.2"}

        usb: {block: list, wire: "usb[n]"}
        usb.host: {default: ""}
        usb.mapping: {default: ""}
        usb.usb3: {default: false}

        vga: {block: one}
        vga.type: {default: std}
        vga.memory: {default: 16}
        vga.clipboard: {default: ""}

        virtiofs: {block: list, wire: "virtiofs[n]"}
        virtiofs.mapping: {wire: dirid, required: true}
        virtiofs.cache: {default: auto}
        virtiofs.direct_io: {default: false}
        virtiofs.expose_acl: {default: false}
        virtiofs.expose_xattr: {default: false}

        watchdog: {block: one}
        watchdog.enabled: {by_hand: true, type: bool, default: false}
        watchdog.model: {default: i6300esb}
        watchdog.action: {default: none}

