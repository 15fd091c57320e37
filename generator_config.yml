# Every resource and data source of both providers. docs/adding-a-resource.md explains the options.

ovirt:
  prefixes: [ovirt_]
  curated: [4.4.10, 4.5.3, 4.5.7]
  largest_integer: 2147483647
  computed: [id, status]

  adopt:
    files:
      access: [user, group, role, permission]
      clusters: [datacenter, cluster, host, host_pm]
      guests: [vm, vm_pool]
      networks: [network, "*_network", vnic_profile, mac_pool, external_provider]
      quotas: [quota, qos]
      scheduling: ["affinity_*", scheduling_policy]
      snapshots: [snapshot]
      storage: [disk, disk_profile, "storage_*"]
      tags: [tag, bookmark]
      templates: [template, instance_type]
    references:
      balance_unit_id: ["{scheduling_policy_unit.id}"]
      external_host_provider_id: ["{external_provider.id}"]
      failover_id: ["{vnic_profile.id}"]
      host_label_ids: ["{affinity_label.id}"]
      lease: ["{storage_domain.id}"]
      vm_label_ids: ["{affinity_label.id}"]
    types:
      affinity_label: {hide: [vm_ids]} # each VM names its labels
      disk: {leave_out_if: {"alias=*pvc-????????-????-????-????-????????????*": Kubernetes manages them}}
      disk_attachment: &part_of_vm {leave_out: ovirt_vm manages these parts of a VM}
      disk_attachments: *part_of_vm
      disk_from_image: {leave_out: ovirt_disk manages the same disks, same_as: disk}
      disk_resize: {leave_out: ovirt_vm or ovirt_disk manages the size of a disk}
      external_provider: {secrets: {password: "username=?*"}}
      host: {hide: [maintenance]}
      host_pm: {secrets: {options: "options=*pass*"}}
      nic: *part_of_vm
      snapshot:
        leave_out_if:
          "description=*(virtform-snapshot-*": snapshots_before_restart manages them
          "description=*Auto-generated for *": the engine made them for a backup or a move
      storage_connection: {secrets: {password: "username=?*"}}
      storage_domain: {hide: [maintenance], secrets: {storage_password: storage_type=iscsi}}
      tag: {references: {parent_id: ["{tag.id}"]}}
      vm_affinity_group: {leave_out: ovirt_affinity_group lists its VMs}
      vm_disks_resize: *part_of_vm
      vm_graphics_consoles: *part_of_vm
      vm_optimize_cpu_settings: *part_of_vm
      vm_start: *part_of_vm
      vm_tag: *part_of_vm

  resources:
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

        power_state: {by_hand: true, inherit: true, enum: [running, stopped]}
        # The VM and the container of Proxmox VE have these too.
        <<: &guest_attributes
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
          restart_count: {local: true, computed: true, type: int}
          pending_changes: {by_hand: true, computed: true, type: list(string)}
          shutdown_timeout: {local: true, codec: duration}
          force_stop: {local: true, type: bool}
          ip_address: {by_hand: true, computed: true}
        on_origin_change: {local: true, enum: [replace, rebuild]}
        wait_for_ip: {local: true, type: bool}
        wait_for_ip_timeout: {local: true, codec: duration}
        ip_addresses: {by_hand: true, computed: true, type: list(string)}

    tag:
      path: /tags
      item: /tags/{id}
      required: [name]
      clears: [description]
      ignore: [comment, group, host, template, user, vm]
      lookup: [id, name]
      listing: tags

    affinity_group:
      overlay: affinity_group
      path: /clusters/{cluster_id}/affinitygroups
      item: /clusters/{cluster_id}/affinitygroups/{id}
      members: listed
      required: [name]
      clears: [description]
      include: [priority]
      defaults: {enforcing: false}
      attributes:
        vm_ids: {wire: "vms[].id", type: set(string), volatile: true}
        host_ids: {wire: "hosts[].id", type: set(string), volatile: true}
        vm_label_ids: {wire: "vm_labels[].id", type: set(string), volatile: true}
        host_label_ids: {wire: "host_labels[].id", type: set(string), volatile: true}
        vms_rule: {block: one_set, clears: true}
        vms_rule.affinity: &affinity
          {wire: positive, type: string, codec: "values:positive=true,negative=false", enum: [positive, negative], default: negative}
        vms_rule.enforcing: {default: false}
        hosts_rule: {block: one_set, clears: true}
        hosts_rule.affinity: *affinity
        hosts_rule.enforcing: {default: false}
      lookup: [id, name]
      listing: affinity_groups

    template:
      overlay: template
      effects: true
      path: /templates
      item: /templates/{id}
      create: POST /templates?seal={seal}&clone_permissions={clone_permissions}
      timeout: 60m
      members: listed
      required: [name]
      clears: [description]
      include: [id, status, comment, cluster_id, delete_protected, stateless, os_type, bios_type]
      attributes:
        vm_id: {wire: vm.id, inherit: true, unread: true, replace: true}
        image: {local: true, object: single}
        image.url:
        image.file:
        image.checksum:
        image.storage_domain_id: {required: true}
        ova: {local: true, object: single}
        ova.path: {required: true, replace: true}
        ova.host_id: {required: true}
        ova.storage_domain_id: {required: true, replace: true}
        latest_version_id: {extra: true, computed: true}
        image_versions: {extra: true, computed: true, type: map(string)}
        seal: {local: true, type: bool, replace: true}
        clone_permissions: {local: true, type: bool, replace: true}
        base_template_id: {wire: version.base_template.id, replace: true}
        version_name: version.version_name
        version_number: {wire: version.version_number, computed: true}
        memory: {codec: size}
        maximum_memory: {wire: memory_policy.max, codec: size}
        guaranteed_memory: {wire: memory_policy.guaranteed, codec: size}
        cpu_cores: cpu.topology.cores
        cpu_sockets: cpu.topology.sockets
        cpu_threads: cpu.topology.threads
        vm_type: type

    disk:
      overlay: disk
      effects: true
      path: /disks
      item: /disks/{id}
      timeout: 60m
      members: listed
      attributes:
        <<: &disk
          id:
          alias:
          description:
          format: {replace: true}
          sparse: {replace: true}
          content_type: {replace: true}
          shareable:
          backup:
          wipe_after_delete:
          propagate_errors:
          storage_domain_id: {wire: "storage_domains[].id", type: string}
          disk_profile_id: {volatile: true}
          quota_id: {volatile: true}
          total_size: {computed: true, volatile: true}
          status: {volatile: true}
        size: {wire: provisioned_size, codec: size}
        lun_id: {wire: "lun_storage.logical_units[].id", type: string, replace: true}
        lun_address: {local: true, replace: true}
        lun_port: {local: true, type: int, replace: true, min: 1, max: 65535}
        lun_target: {local: true, replace: true}
        actual_size: {extra: true, wire: true_size, type: int, computed: true, volatile: true}

    disk_from_image:
      overlay: disk_from_image
      effects: true
      path: /disks
      item: /disks/{id}
      timeout: 120m
      members: listed
      required: [format, storage_domain_id]
      attributes:
        <<: *disk
        source_file: {local: true, inherit: true}
        url: {local: true}
        checksum: {local: true}
        size: {wire: provisioned_size, computed: true}

    disk_resize:
      overlay: disk_resize
      read: GET /disks/{disk_id}
      id: "{disk_id}"
      members: fixed
      attributes:
        size: {wire: provisioned_size, codec: size, required: true}

    vm_disks_resize:
      overlay: vm_disks_resize
      id: "{vm_id}"
      attributes:
        vm_id: {local: true, required: true, replace: true}
        size: {extra: true, wire: provisioned_size, codec: size, required: true}

    disk_attachment:
      overlay: disk_attachment
      effects: true
      path: /vms/{vm_id}/diskattachments
      item: /vms/{vm_id}/diskattachments/{id}
      members: listed
      include: [active, bootable, read_only, pass_discard, uses_scsi_reservation]
      attributes:
        disk_id: {required: true, replace: true}
        disk_interface: {wire: interface, required: true}
        logical_name: {computed: true, volatile: true}

    disk_attachments:
      overlay: disk_attachments
      effects: true
      read: GET /vms/{vm_id}/diskattachments
      id: "{vm_id}"
      members: fixed
      attributes:
        attachment: {block: set, wire: disk_attachment, key: disk_id, clears: true}
        attachment.id: {computed: true}
        attachment.disk_id: {required: true}
        attachment.disk_interface: {wire: interface, required: true}
        attachment.active: {inherit: true}
        attachment.bootable: {inherit: true}
        attached_disk_ids: {extra: true, type: set(string), computed: true, volatile: true}
        detach_unmanaged: {local: true, type: bool, default: false}
        remove_unmanaged: {local: true, type: bool, default: false}

    nic:
      overlay: nic
      effects: true
      path: /vms/{vm_id}/nics
      item: /vms/{vm_id}/nics/{id}
      members: listed
      required: [name, vnic_profile_id]
      include: [interface]
      defaults: {plugged: true, linked: true}
      attributes:
        mac: {wire: mac.address, codec: mac}

    vm_start:
      overlay: vm_start
      effects: true
      read: GET /vms/{vm_id}
      id: "{vm_id}"
      members: fixed
      attributes:
        status: {default: up, enum: [up]}
        stop_behavior: {local: true, default: shutdown, enum: [shutdown, stop]}
        force_stop: {local: true, type: bool, default: false}
        shutdown_timeout: {local: true, codec: duration}

    vm_graphics_consoles:
      overlay: vm_graphics_consoles
      read: GET /vms/{vm_id}/graphicsconsoles
      id: "{vm_id}"
      members: fixed
      attributes:
        console: {block: set, wire: graphics_console, clears: true}
        console.id: {computed: true}

    vm_optimize_cpu_settings:
      overlay: vm_optimize_cpu_settings
      read: GET /vms/{vm_id}?next_run=true
      id: "{vm_id}"
      members: fixed

    vm_tag:
      path: /vms/{vm_id}/tags
      delete: DELETE /vms/{vm_id}/tags/{tag_id}
      find: [tag_id]
      id: "{tag_id}_{vm_id}"
      members: fixed
      attributes:
        tag_id: id

    vm_affinity_group:
      path: /clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms
      item: /clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms/{vm_id}
      find: [vm_id]
      id: "{vm_id}"
      import: ["{cluster_id}/{affinity_group_id}/{vm_id}"]
      members: fixed
      attributes:
        vm_id: id

    affinity_label:
      path: /affinitylabels
      item: /affinitylabels/{id}
      required: [name]
      computed: [read_only]
      ignore: [comment, description]
      attributes:
        has_implicit_affinity_group: {create_only: true}
        vm_ids: {wire: "vms[].id", type: set(string), collection: vms, emptied: true, volatile: true}
        host_ids: {wire: "hosts[].id", type: set(string), collection: hosts, emptied: true, volatile: true}
      lookup: [id, name]
      listing: affinity_labels

    bookmark:
      path: /bookmarks
      item: /bookmarks/{id}
      required: [name, value]
      ignore: [comment, description]
      lookup: [id, name]
      listing: bookmarks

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

    cluster_network:
      path: /clusters/{cluster_id}/networks
      item: /clusters/{cluster_id}/networks/{network_id}
      id: "{cluster_id}/{network_id}"
      members: listed
      computed: [name]
      defaults: {required: false}
      attributes:
        network_id: id
        usages: {type: set(string), codec: "except:vm", volatile: true}
      lookup: [network_id, name]
      listing: cluster_networks

    datacenter:
      overlay: datacenter
      path: /datacenters
      item: /datacenters/{id}
      destroy_warning: The data center's networks, vNIC profiles, QoS entries and quotas are deleted with it.
      required: [name]
      clears: [description, comment]
      ignore: [mac_pool]
      defaults: {local: false}
      attributes:
        compatibility_version: *level
        storage_format: {computed: true}
      lookup: [id, name]
      listing: datacenters

    disk_profile:
      path: /diskprofiles
      item: /diskprofiles/{id}
      required: [name, storage_domain_id]
      replace: [storage_domain_id]
      clears: [description, qos_id]
      ignore: [comment]
      lookup: [id, name, storage_domain_id]
      listing: disk_profiles

    external_provider:
      path: /openstacknetworkproviders
      item: /openstacknetworkproviders/{id}
      kinds: {network: /openstacknetworkproviders, os_image: /openstackimageproviders, os_volume: /openstackvolumeproviders, foreman: /externalhostproviders}
      import: ["{type}/{id}"]
      destroy_warning: Networks that the engine took from this provider are removed from the engine with it.
      required: [name]
      clears: [description]
      always: [tenant_name, data_center_id]
      needs: {type=network|os_image|os_volume: [authentication_url, properties]}
      secret: [password]
      ignore: [agent_configuration, comment, plugin_type]
      attributes: {network_type: {wire: type, replace: true}, properties: {codec: named}, data_center_id: {wire: data_center.id, extra: true}}
      lookup: [id, name]
      listing: external_providers

    group:
      path: /groups
      item: /groups/{id}
      destroy_warning: The group loses all its permissions on the engine. It stays in the directory.
      members: listed
      include: [namespace]
      computed: [domain_entry_id]
      attributes:
        name: {required: true, pattern: "^[^@]+$"}
        domain_name: {wire: domain.name, required_to_create: true}
      lookup: [id, name, domain_name]
      listing: groups

    host:
      overlay: host
      effects: true
      path: /hosts
      item: /hosts/{id}
      create: POST /hosts?reboot={reboot}
      timeout: 60m
      members: listed
      required: [name, address, cluster_id]
      replace: [address]
      clears: [comment]
      secret: [root_password]
      include: [ssh_port, spm_priority, display_address, os_custom_kernel_cmdline, vgpu_placement, external_host_provider_id,
        power_management_automatic_pm_enabled, power_management_kdump_detection]
      computed: [cpu_type, cpu_name, memory, reinstallation_required, update_available]
      volatile: [status, reinstallation_required]
      attributes:
        maintenance: &maintenance {extra: true, type: bool, volatile: true}
        port: {create_only: true}
        reboot: {local: true, type: bool}
        override_iptables: {unread: true}
        ssh_authentication_method: {unread: true}
      lookup: [id, name, address, cluster_id, status]
      listing: hosts

    host_network:
      overlay: host_network
      path: /hosts/{host_id}/networkattachments
      item: /hosts/{host_id}/networkattachments/{id}
      read: none
      find: [network_id]
      import: ["{host_id}/{network_id}"]
      members: listed
      attributes:
        network_id: {required: true, replace: true}
        interface: {extra: true, required: true}
        bond_slaves: {extra: true, type: set(string), clears: true}
        bond_options: {extra: true, codec: named, clears: true}
        boot_protocol: {extra: true, enum: [none, dhcp, static]}
        address: &address {extra: true, volatile: true}
        netmask: *address
        gateway: *address
        ipv6_boot_protocol: {extra: true, enum: [none, dhcp, static, autoconf, poly_dhcp_autoconf]}
        ipv6_address: *address
        ipv6_netmask: *address
        ipv6_gateway: *address
        name_servers: dns_resolver_configuration.name_servers
        properties: {codec: named}
        in_sync: {computed: true, volatile: true}
        connectivity_timeout: {local: true, codec: duration}
      lookup: [network_id]
      listing: host_networks

    host_pm:
      overlay: host_pm
      path: /hosts/{host_id}/fenceagents
      item: /hosts/{host_id}/fenceagents/{id}
      required: [type, address, username]
      secret: [password]
      ignore: [comment, concurrent, description, name]
      defaults: {order: 1}
      attributes:
        # The engine keeps the port among the options, which it replaces as a whole.
        options: {codec: named, always: true}
        port: {always: true}
        enabled: {extra: true, type: bool, default: true}
      lookup: [id, type, address]
      listing: host_pms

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

    mac_pool:
      path: /macpools
      item: /macpools/{id}
      required: [name]
      clears: [description]
      computed: [default_pool]
      ignore: [comment]
      attributes:
        ranges: {object: set, required: true}
        ranges.from: &mac {required: true, codec: mac}
        ranges.to: *mac
      lookup: [id, name]
      listing: mac_pools

    network:
      overlay: network
      path: /networks
      item: /networks/{id}
      destroy_warning: The network's vNIC profiles are deleted with it, and it is taken off every cluster and host.
      required: [name, data_center_id]
      replace: [data_center_id, external_provider_id, external_provider_physical_network_id]
      clears: [description, comment, qos_id]
      needs: {external_provider_id: [external_provider_physical_network_id]}
      unread: [profile_required]
      ignore: [cluster, display, ip, required, status]
      attributes: {vlan_id: {wire: vlan.id, clears: true, min: 0, max: 4094}, usages: {type: set(string), enum: [vm]}, vdsm_name: {computed: true, volatile: true},
        name_servers: dns_resolver_configuration.name_servers, label: {wire: "network_labels[].id", type: string, collection: networklabels}}
      lookup: [id, name, data_center_id]
      listing: networks

    permission:
      path: /permissions
      item: /permissions/{id}
      parents: ["/datacenters/{data_center_id}", "/clusters/{cluster_id}", "/hosts/{host_id}", "/storagedomains/{storage_domain_id}",
        "/vms/{vm_id}", "/vmpools/{vm_pool_id}", "/templates/{template_id}", "/disks/{disk_id}", "/networks/{network_id}", "/macpools/{mac_pool_id}",
        "/vnicprofiles/{vnic_profile_id}", "/diskprofiles/{disk_profile_id}", "/datacenters/{data_center_id}/quotas/{quota_id}"]
      import: ["network/{network_id}/{id}", "mac_pool/{mac_pool_id}/{id}", "vnic_profile/{vnic_profile_id}/{id}",
        "disk_profile/{disk_profile_id}/{id}", "quota/{data_center_id}/{quota_id}/{id}", "{id}"]
      required: [role_id]
      clears: [user_id, group_id]
      one_of: [user_id, group_id]
      ignore: [comment, description, name]
      lookup: [id, role_id, user_id, group_id]
      listing: permissions

    qos:
      path: /datacenters/{data_center_id}/qoss
      item: /datacenters/{data_center_id}/qoss/{id}
      required: [name, type]
      replace: [type]
      clears: [description]
      needs:
        type=storage: [max_iops, max_read_iops, max_write_iops, max_throughput, max_read_throughput, max_write_throughput]
        type=cpu: [cpu_limit]
        type=network: [inbound_average, inbound_burst, inbound_peak, outbound_average, outbound_burst, outbound_peak]
        type=hostnetwork: [outbound_average_linkshare, outbound_average_realtime, outbound_average_upperlimit]
      ignore: [comment]
      lookup: [id, name, type]
      listing: qoss

    quota:
      path: /datacenters/{data_center_id}/quotas
      item: /datacenters/{data_center_id}/quotas/{id}
      members: listed
      required: [name]
      clears: [description, cluster_limit.cluster_id, storage_limit.storage_domain_id]
      include: [cluster_soft_limit_pct, cluster_hard_limit_pct, storage_soft_limit_pct, storage_hard_limit_pct]
      defaults: {cluster_limit.vcpu_limit: -1, cluster_limit.memory_limit: -1, storage_limit.limit: -1}
      attributes:
        cluster_limit: {wire: quota_cluster_limits, block: set, collection: quotaclusterlimits}
        storage_limit: {wire: quota_storage_limits, block: set, collection: quotastoragelimits}
      lookup: [id, name]
      listing: quotas

    role:
      path: /roles
      item: /roles/{id}
      required: [name]
      clears: [description]
      computed: [mutable]
      ignore: [comment, user]
      attributes:
        administrative: {default: false, replace: true}
        permits: {wire: "permits[].name", type: set(string), required: true, collection: permits, seed: "1300"} # login
      lookup: [id, name]
      listing: roles

    scheduling_policy:
      overlay: scheduling_policy
      path: /schedulingpolicies
      item: /schedulingpolicies/{id}
      members: listed
      required: [name, filter.scheduling_policy_unit_id, weight.scheduling_policy_unit_id]
      clears: [description, balance_unit_id]
      computed: [locked, default_policy]
      after_create: [properties]
      defaults: {filter.position: 0, weight.factor: 1}
      attributes: {filter: {wire: filters, block: set, collection: filters}, weight: {block: set, collection: weights}, properties: {codec: named},
        balance_unit_id: {wire: "balances[].scheduling_policy_unit.id", type: string, collection: balances}}
      lookup: [id, name]
      listing: scheduling_policies

    snapshot:
      overlay: snapshot
      effects: true
      path: /vms/{vm_id}/snapshots
      item: /vms/{vm_id}/snapshots/{id}
      constants: {snapshot_type: regular}
      timeout: 60m
      members: listed
      required: [description]
      computed: [date, snapshot_status]
      attributes:
        persist_memorystate: {unread: true}
        memory_saved: {wire: persist_memorystate, computed: true}
        disk_ids: {wire: "disk_attachments[].disk.id", type: set(string), unread: true}
      lookup: [id, description]
      listing: snapshots

    storage_connection:
      path: /storageconnections
      item: /storageconnections/{id}
      update: PUT /storageconnections/{id}?force={force}
      required: [type]
      replace: [type]
      together: [[address, path]]
      needs:
        type=iscsi: [port, target, username]
        type=nfs: [nfs_retrans, nfs_timeo, nfs_version]
        type=posixfs|glusterfs: [vfs_type]
        type=nfs|posixfs|glusterfs: [mount_options]
        type=nfs|posixfs|glusterfs|iscsi: [address]
        type=nfs|posixfs|glusterfs|localfs: [path]
      secret: [password]
      ignore: [comment, description, gluster_volume, host, name, portal]
      attributes:
        force: {local: true, type: bool}
      lookup: [id, type, address, path, target]
      listing: storage_connections

    storage_domain:
      overlay: storage_domain
      effects: true
      path: /storagedomains
      item: /storagedomains/{id}
      timeout: 60m
      members: listed
      required: [name, storage_type]
      replace: [type, storage_type, storage_address, storage_path, storage_vfs_type, storage_target, storage_port]
      clears: [description, comment]
      secret: [storage_password]
      unread: [storage_override_luns, storage_username]
      include: [backup, critical_space_action_blocker, discard_after_delete, warning_low_space_indicator, wipe_after_delete,
        storage_mount_options, storage_nfs_version, storage_nfs_retrans, storage_nfs_timeo]
      computed: [available, used, committed, master, storage_format]
      volatile: [status, master]
      needs:
        storage_type=iscsi: [storage_port, storage_target]
        storage_type=iscsi|fcp: [discard_after_delete, lun_ids]
        storage_type=nfs: [storage_nfs_retrans, storage_nfs_timeo, storage_nfs_version]
        storage_type=posixfs|glusterfs: [storage_vfs_type]
        storage_type=nfs|posixfs|glusterfs: [storage_mount_options]
      defaults: {type: data}
      attributes:
        data_center_id:
        maintenance: *maintenance
        host_id: {local: true}
        lun_ids: {wire: "storage.logical_units[].id", type: set(string)}
        format: {local: true, type: bool, default: false}
        force_detach: {local: true, type: bool, default: false}
      lookup: [id, name, data_center_id, type]
      listing: storage_domains

    user:
      path: /users
      item: /users/{id}
      update: none
      destroy_warning: The user loses all their permissions on the engine. The account stays in the directory.
      members: listed
      include: [namespace, principal]
      computed: [name, last_name, email, department, domain_entry_id]
      attributes:
        user_name: {required: true, pattern: "^.+@[^@]+$"}
      lookup: [id, user_name]
      listing: users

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

    vnic_profile:
      path: /vnicprofiles
      item: /vnicprofiles/{id}
      required: [name, network_id]
      replace: [network_id]
      clears: [description, qos_id]
      ignore: [comment]
      needs: {pass_through_mode=enabled: [migratable, failover_id]}
      attributes:
        failover_id: {replace_to_unset: true}
        custom_properties: {codec: named}
        pass_through_mode: {always: true}
        migratable: {volatile: true}
      lookup: [id, name, network_id]
      listing: vnic_profiles

  data_sources:
    template:
      like: template
      overlay: template_lookup
      ignore: [latest_version_id, image_versions]
      by: [id, name, version_number, cluster_id, base_template_id]
      revisions: {family: base_template_id, number: version_number}

    # Configurations pick from these sets by position, and sets are ordered by their
    # attributes from A to Z: what is added must come after "id" or be the same in all.
    templates:
      overlay: templates
      path: /templates
      id: "{name}"
      members: fixed
      include: [id, name, status]
      defaults: {description: ""}
      attributes:
        version_number: version.version_number
        version_name: version.version_name
        fail_on_empty: {local: true, type: bool}
      by: [name]
      items: templates
      sets: [templates]

    cluster_hosts:
      path: /hosts
      id: "{cluster_id}"
      members: fixed
      include: [id, name, status]
      required: [cluster_id]
      by: [cluster_id]
      items: hosts
      sets: [hosts]

    disk_attachments:
      read: GET /vms/{vm_id}/diskattachments
      id: "{vm_id}"
      members: fixed
      include: [attachments.id, attachments.disk_id]
      attributes:
        attachments: {object: set, wire: disk_attachment}
        attachments.disk_interface: interface

    template_disk_attachments:
      read: GET /templates/{template_id}/diskattachments
      id: "{template_id}"
      members: fixed
      include: [disk_attachments.id, disk_attachments.disk_id]
      attributes:
        disk_attachments: {object: set, wire: disk_attachment}
        disk_attachments.disk_interface: interface

    blank_template:
      read: GET /
      members: fixed
      attributes:
        id: special_objects.blank_template.id

    wait_for_ip:
      overlay: wait_for_ip
      id: "{vm_id}"
      timeout: 10m
      attributes:
        vm_id: {local: true, required: true}
        timeouts: {local: true, block: single}
        timeouts.read: {codec: duration}
        interfaces: {extra: true, object: set}
        interfaces.name:
        interfaces.ipv4_addresses: {type: set(string)}
        interfaces.ipv6_addresses: {type: set(string)}

    disk:
      like: disk
      overlay: none
      ignore: [actual_size]
      by: [id, alias, storage_domain_id, content_type]

    disks:
      like: disk
      overlay: none
      ignore: [actual_size]
      by: [alias, storage_domain_id, content_type]
      items: disks
      order: alias

    vm:
      overlay: vm_addresses
      path: /vms
      read: GET /vms/{id}
      reread: true
      members: listed
      by: [id, name, cluster_id]
      attributes:
        <<: &vm_facts
          id:
          name:
          description:
          comment:
          cluster_id:
          template_id:
          host_id:
          status:
          fqdn:
          memory:
          os_type:
          vm_type: type
          cpu_cores: cpu.topology.cores
          cpu_sockets: cpu.topology.sockets
          cpu_threads: cpu.topology.threads
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}

    vms:
      overlay: vm_addresses
      path: /vms
      members: listed
      attributes:
        <<: *vm_facts
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}
        tags: {extra: true, wire: tag_names, type: list(string)}
        with_addresses: {local: true, type: bool}
        with_tags: {local: true, type: bool}
      by: [name, cluster_id, template_id, status]
      items: vms
      order: name

    network_filter:
      path: /networkfilters
      item: /networkfilters/{id}
      members: listed
      include: [name]
      by: [id, name]

    scheduling_policy_unit:
      path: /schedulingpolicyunits
      item: /schedulingpolicyunits/{id}
      members: listed
      include: [name, type, description]
      by: [id, name, type]

proxmox:
  prefixes: [proxmox_, proxmox_virtual_environment_]
  curated: ["8.4", "9.1"]
  envelope: data
  ignore: [delete, digest, lock-token]

  adopt:
    files:
      access: [user, user_token, group, role, acl, "realm_*"]
      backups: [backup_job, replication]
      certificates: ["acme_*", certificate]
      cluster: [cluster_options, metrics_server, node_config, "apt_*", dns, hosts, time]
      firewall: ["*firewall*"]
      guests: [vm, container]
      hardware: ["hardware_*"]
      high_availability: [hagroup, haresource, harule]
      networks: ["network_*"]
      pools: ["pool*"]
      sdn: ["sdn_*"]
      snapshots: [snapshot]
      storage: ["storage_*", disk, file, ceph_pool, node_disk_zfs]
    references:
      bridge: ["{sdn_vnet.id}", "{network_linux_bridge.name}"]
      controller: ["{sdn_controller_evpn.id}"]
      datastore_id: &any_storage ["{storage_*.id}"]
      fabric: &any_fabric ["{sdn_fabric_openfabric.id}", "{sdn_fabric_ospf.id}"]
      fabric_id: *any_fabric
      container_id: ["{container.vm_id}"]
      groups: ["{group.group_id}"]
      path_in_datastore: ["{disk.path_in_datastore}"]
      pool: ["{pool.pool_id}"]
      ports: &any_interface ["{network_linux_*.name}"]
      security_group: ["{cluster_firewall_security_group.name}"]
      slaves: *any_interface
      storage: *any_storage
      storage_id: *any_storage
      token_id: ["{user_token.id}"]
      vm_id: &any_guest ["{vm.vm_id}", "{container.vm_id}"]
      vmid: *any_guest
      vmstatestorage: *any_storage
      vnet: ["{sdn_vnet.id}"]
      zone: ["{sdn_zone_*.id}"]
    types:
      acl:
        references:
          path: ["/vms/{vm.vm_id}", "/vms/{container.vm_id}", "/pool/{pool.pool_id}", "/storage/{storage_*.id}", "/sdn/zones/{sdn_zone_*.id}"]
      acme_account: {hide: [eab_hmac_key, eab_kid]} # they serve only the registration
      acme_certificate: {references: {account: ["{acme_account.name}"], domains.plugin: ["{acme_dns_plugin.plugin}"]}}
      acme_dns_plugin: {hide: [digest]} # it changes with every plugin
      apt_standard_repository: {leave_out: proxmox_apt_repository manages the same entries}
      ceph_pool: {hide: [pg_num]} # the autoscaler changes it
      cluster_options: {secrets: {http_proxy: "http_proxy=*@*"}}
      container: {references: {vm_id: [], idmap.container_id: [], mount_point.volume: ["{storage_*.id}", "{disk.id}"]}}
      download_file: &stored_file {leave_out: proxmox_file manages the same files, same_as: file}
      file:
        leave_out_if:
          "id=*:backup/*": they are backups, which jobs make and prune
          "id=*:iso/vm-*-cidata-*": they hold a VM's user_data, and go with that VM
      haresource: {references: {resource_id: ["vm:{vm.vm_id}", "ct:{container.vm_id}"], group: ["{hagroup.group}"]}}
      harule: {references: {resources: ["{haresource.resource_id}"]}}
      metrics_server: {secrets: {influx_token: "influx_db_proto=http*", opentelemetry_headers: type=opentelemetry}}
      network_linux_vlan: {references: {interface: *any_interface}}
      oci_image: *stored_file
      pool_membership: {leave_out_if: {"vm_id=?*": each guest's pool_id manages its membership}}
      realm_ldap: {secrets: {bind_password: "bind_dn=?*"}}
      realm_sync: {leave_out: "they run a task, and stand for no object"}
      replication: {references: {id: ["{vm.vm_id}-*", "{container.vm_id}-*"]}}
      snapshot: {leave_out_if: {name=vzdump: a backup is using them}}
      storage_pbs: {secrets: {encryption_key: "encryption_key_fingerprint=?*"}}
      storage_zfspool: {references: {zfs_pool: ["{node_disk_zfs.name}"]}}
      user:
        references: {user_id: ["*@{realm_ldap.realm}", "*@{realm_openid.realm}"]}
        secrets: {password: "user_id=*@pve", keys: "keys=?*"}
      vm:
        references:
          vm_id: []
          hostpci.mapping: ["{hardware_mapping_pci.name}"]
          usb.mapping: ["{hardware_mapping_usb.name}"]
          virtiofs.mapping: ["{hardware_mapping_dir.name}"]

  resources:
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
        reboot: {local: true, type: bool, default: false}
        reboot_after_update: {local: true, type: bool, default: true}
        <<: *guest_attributes
        on_origin_change: {local: true, enum: [replace, rebuild]}
        stop_on_destroy: {local: true, type: bool, default: false}
        purge_on_destroy: {local: true, type: bool, default: true}
        delete_unreferenced_disks_on_destroy: {local: true, type: bool, default: true}
        timeout_clone: &vm_timeout {local: true, type: int, min: 1, default: 1800}
        timeout_create: *vm_timeout
        timeout_migrate: *vm_timeout
        timeout_move_disk: *vm_timeout
        timeout_reboot: *vm_timeout
        timeout_shutdown_vm: *vm_timeout
        timeout_start_vm: *vm_timeout
        timeout_stop_vm: {local: true, type: int, min: 1, default: 300}

        guest_identity: {local: true, computed: true}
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
        <<: *guest_attributes
        timeout_clone: &container_timeout {local: true, type: int, min: 1, default: 1800}
        timeout_create: *container_timeout
        timeout_update: *container_timeout
        timeout_delete: {local: true, type: int, min: 1, default: 60}
        timeout_start: {local: true, type: int, default: 300, deprecated: It has no effect. timeout_update bounds a start.}

        guest_identity: {local: true, computed: true}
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

    sdn_zone_simple: &sdn_zone
      overlay: sdn
      path: /cluster/sdn/zones
      item: /cluster/sdn/zones/{id}
      constants: {type: simple}
      members: listed
      omitted: clears
      attributes:
        <<: &sdn_zone_attributes
          <<: &sdn_status
            pending: {extra: true, type: bool, computed: true, volatile: true}
            state: {extra: true, computed: true, volatile: true}
          id: {wire: zone, pattern: &sdn_name "^[a-zA-Z][a-zA-Z0-9]{1,7}$"}
          dns:
          dns_zone: dnszone
          ipam:
          mtu: {inherit: true}
          nodes: {type: set(string), inherit: true, absent: ","} # none reads as []
          reverse_dns: reversedns
        dhcp:
      lookup: []
    sdn_zone_vlan:
      <<: *sdn_zone
      constants: {type: vlan}
      attributes:
        <<: *sdn_zone_attributes
        bridge: {required: true}
    sdn_zone_qinq:
      <<: *sdn_zone
      constants: {type: qinq}
      attributes:
        <<: *sdn_zone_attributes
        bridge: {required: true}
        service_vlan: {wire: tag, required: true, min: 1, max: 4094}
        service_vlan_protocol: {wire: vlan-protocol, default: 802.1q}
    sdn_zone_vxlan:
      <<: *sdn_zone
      constants: {type: vxlan}
      attributes:
        <<: *sdn_zone_attributes
        peers: {type: set(string), required: true}
    sdn_zone_evpn:
      <<: *sdn_zone
      constants: {type: evpn}
      attributes:
        <<: &sdn_zone_evpn_attributes
          <<: *sdn_zone_attributes
          advertise_subnets: {default: false}
          controller: {required: true}
          disable_arp_nd_suppression: {default: false}
          exit_nodes: {wire: exitnodes, type: set(string), inherit: true, absent: ","}
          exit_nodes_local_routing: {wire: exitnodes-local-routing, default: false}
          primary_exit_node: exitnodes-primary
          rt_import:
          vrf_vxlan: {required: true}

    sdn_vnet:
      overlay: sdn
      path: /cluster/sdn/vnets
      item: /cluster/sdn/vnets/{id}
      members: listed
      omitted: clears
      include: [alias, tag, isolate_ports]
      required: [zone]
      attributes:
        <<: *sdn_status
        id: {wire: vnet, pattern: *sdn_name}
        vlan_aware: vlanaware
      lookup: []

    sdn_subnet:
      overlay: sdn
      path: /cluster/sdn/vnets/{vnet}/subnets
      item: /cluster/sdn/vnets/{vnet}/subnets/{id}
      constants: {type: subnet}
      members: listed
      omitted: clears
      include: [gateway, snat, dhcp_dns_server]
      required: [dhcp_range.start_address, dhcp_range.end_address]
      attributes:
        <<: *sdn_status
        id: {extra: true, computed: true}
        cidr: {wire: subnet, read_wire: cidr}
        dhcp_range: {object: single, wire: dhcp-range}
        dns_zone_prefix: dnszoneprefix

    sdn_applier:
      overlay: sdn_applier
      import: [none]
      attributes:
        id: {extra: true, computed: true, unread: true}
        on_create: {local: true, type: bool, default: true, replace: true}
        on_destroy: {local: true, type: bool, default: true, replace: true}

    apt_repository:
      overlay: apt_repository
      read: GET /nodes/{node}/apt/repositories
      members: fixed
      import: ["{node},{file_path},{index}"]
      attributes:
        id: {extra: true, computed: true}
        file_path: {extra: true, required: true, replace: true}
        index: {extra: true, type: int, min: 0, required: true, replace: true}
        enabled: {extra: true, wire: Enabled, type: bool, default: true}
        comment: {extra: true, wire: Comment, codec: trim, computed: true}
        components: {extra: true, wire: Components, type: list(string), computed: true}
        file_type: {extra: true, wire: FileType, computed: true}
        package_types: {extra: true, wire: Types, type: list(string), computed: true}
        suites: {extra: true, wire: Suites, type: list(string), computed: true}
        uris: {extra: true, wire: URIs, type: list(string), computed: true}

    apt_standard_repository:
      overlay: apt_standard_repository
      read: GET /nodes/{node}/apt/repositories
      members: fixed
      import: ["{node},{handle}"]
      attributes:
        id: {extra: true, computed: true}
        handle: {extra: true, required: true, replace: true}
        description: {extra: true, computed: true}
        file_path: {extra: true, computed: true}
        index: {extra: true, type: int, computed: true}
        name: {extra: true, computed: true}
        status: {extra: true, type: int, computed: true}

    download_file:
      overlay: download_file
      effects: true
      create: POST /nodes/{node_name}/storage/{datastore_id}/download-url
      members: listed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        content_type: content
        file_name: {wire: filename, inherit: true}
        url: {required_to_create: true, unread: true, pattern: "^https?://."}
        checksum: {unread: true}
        checksum_algorithm: {unread: true}
        decompression_algorithm: {wire: compression, unread: true, enum: [gz, lzo, zst, bz2, xz]}
        verify: {wire: verify-certificates, unread: true, default: true, in_place: true}
        overwrite: {local: true, type: bool, default: true}
        overwrite_unmanaged: {local: true, type: bool, default: false}
        upload_timeout: {local: true, type: int, min: 1, default: 600}
        size: {extra: true, type: int, computed: true}
        source_size: {extra: true, type: int, computed: true}
        outdated: {extra: true, type: bool, computed: true}

    file:
      overlay: file
      effects: true
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: fixed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        content_type: {extra: true, replace: true, enum: [backup, import, iso, snippets, vztmpl]}
        file_mode: {local: true, pattern: "^0?[0-7]{3}$"}
        overwrite: {local: true, type: bool, default: true}
        timeout_upload: {local: true, type: int, min: 1, default: 1800}
        upload_mode: {local: true, enum: [stream, sftp], default: stream}
        file_name: {extra: true, computed: true}
        file_size: {extra: true, type: int, computed: true}
        source_size: {extra: true, type: int, computed: true}
        file_tag: {extra: true, computed: true}
        file_modification_date: {extra: true, computed: true}
        outdated: {extra: true, type: bool, computed: true}
        source_file: {block: one, local: true}
        source_file.path: {required: true}
        source_file.file_name: {default: ""}
        source_file.checksum: {default: ""}
        source_file.insecure: {type: bool, default: false}
        source_file.min_tls: {default: "", enum: ["1.0", "1.1", "1.2", "1.3"]}
        source_file.changed: {type: bool, default: false}
        source_raw: {block: one, local: true}
        source_raw.data: {required: true}
        source_raw.file_name: {required: true}
        source_raw.resize: {type: int, min: 0, max: 1073741824, default: 0}

    disk:
      overlay: disk
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: fixed
      effects: true
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        node_name: {in_place: true}
        datastore_id: {in_place: true}
        name: {extra: true, in_place: true, pattern: "^[a-zA-Z0-9][a-zA-Z0-9_-]{0,63}$"}
        size: {extra: true, type: int, min: 1, max: 1048576, required: true}
        file_format: {extra: true, in_place: true, enum: [raw, qcow2, vmdk]}
        actual_size: {extra: true, type: int, computed: true, volatile: true}
        actual_node_name: {extra: true, computed: true, volatile: true}
        path_in_datastore: {extra: true, computed: true}
        owner_id: {extra: true, type: int, computed: true}
        tracked_since: {extra: true, computed: true}
        leftovers: {extra: true, type: list(string), computed: true, volatile: true}
        attachments: {extra: true, object: list, computed: true, volatile: true}
        attachments.vm_id: {extra: true, type: int, computed: true}
        attachments.interface: {extra: true, computed: true}
        attachments.running: {extra: true, type: bool, computed: true, exact: true}

    snapshot:
      overlay: snapshot
      prefix: proxmox_
      effects: true
      members: fixed
      timeout: 60m
      id: "{vm_id}/{name}"
      import: ["{node_name}/{vm_id}/{name}", "{vm_id}/{name}"]
      attributes:
        node_name: {extra: true, in_place: true}
        vm_id: {extra: true, type: int, min: 100, max: 999999999, required: true, replace: true}
        name: {extra: true, required: true, replace: true}
        description: {extra: true, in_place: true, clears: true, codec: trim}
        created_at: {extra: true, computed: true, codec: time}
        actual_node_name: {extra: true, computed: true, volatile: true}
        snapshot_identity: {extra: true, computed: true}

    # Access control
    user:
      prefix: proxmox_virtual_environment_
      path: /access/users
      item: /access/users/{user_id}
      id: "{user_id}"
      overlay: user
      members: listed
      attributes:
        user_id: userid
        password: {secret: true, in_place: true}
        enabled: {wire: enable, default: true}
        expiration_date: {wire: expire, codec: time, default: "1970-01-01T00:00:00Z"}
        groups: {type: set(string), default: []}
        comment: &access_text {codec: trim, default: ""}
        email: {default: ""}
        first_name: {wire: firstname, codec: trim, default: ""}
        last_name: {wire: lastname, codec: trim, default: ""}
        keys: {default: "", unchecked: true}
        <<: &access_inline_acl
          acl: {block: set, extra: true, deprecated: Use proxmox_acl instead.}
          acl.path: {required: true}
          acl.role_id: {wire: roleid, required: true}
          acl.propagate: {type: bool, default: false}
    group:
      prefix: proxmox_virtual_environment_
      path: /access/groups
      item: /access/groups/{group_id}
      id: "{group_id}"
      overlay: group
      members: listed
      attributes:
        <<: *access_inline_acl
        group_id: groupid
        comment: *access_text
        members: {type: set(string), computed: true}
    role:
      prefix: proxmox_virtual_environment_
      path: /access/roles
      item: /access/roles/{role_id}
      read: none
      find: [role_id]
      id: "{role_id}"
      members: listed
      attributes:
        role_id: roleid
        privileges: {wire: privs, type: set(string), required: true}
        special: {absent: "0"}
    user_token:
      item: /access/users/{user_id}/token/{token_name}
      id: "{user_id}!{token_name}"
      overlay: user_token
      members: listed
      ignore: [regenerate] # an action, which would end the secret in state
      attributes:
        comment: {codec: trim, clears: true}
        expiration_date: {wire: expire, codec: time, clears: true}
        privileges_separation: {wire: privsep, default: true}
        value: {extra: true, computed: true, unread: true, sensitive: true}
    acl:
      list: GET /access/acl
      create: &access_grant PUT /access/acl?path={path}&roles={role_id}&users={user_id}&groups={group_id}&tokens={token_id}
      update: *access_grant
      delete: PUT /access/acl?delete=1&path={path}&roles={role_id}&users={user_id}&groups={group_id}&tokens={token_id}
      import: [none]
      overlay: acl
      members: fixed
      attributes:
        id: &access_overlay_id {extra: true, computed: true}
        role_id: roles
        user_id: users
        group_id: groups
        token_id: tokens
      required: [path, role_id]
      clears: [user_id, group_id, token_id]
      replace: [path, role_id, user_id, group_id, token_id]
      defaults: {propagate: true}
    pool:
      prefix: proxmox_virtual_environment_
      path: /pools
      read: GET /pools?poolid={pool_id}
      update: PUT /pools?poolid={pool_id}
      delete: DELETE /pools?poolid={pool_id}
      id: "{pool_id}"
      members: listed
      attributes:
        pool_id: {wire: poolid, required: true, replace: true}
        comment: *access_text
        members: {object: list, computed: true}
        members.id:
        members.type: {unchecked: true}
        members.node_name: node
        members.vm_id: {wire: vmid, absent: "0"}
        members.datastore_id: {wire: storage, default: ""}
    pool_membership:
      create: PUT /pools?poolid={pool_id}&vms={vm_id}&storage={storage_id}&allow-move=1
      read: GET /pools?poolid={pool_id}
      delete: PUT /pools?poolid={pool_id}&vms={vm_id}&storage={storage_id}&delete=1
      import: ["{pool_id}/vm/{vm_id}", "{pool_id}/storage/{storage_id}"]
      overlay: pool_membership
      members: fixed
      attributes:
        id: *access_overlay_id
        type: {extra: true, computed: true}
        pool_id: {wire: poolid, required: true}
        vm_id: {wire: vms, type: int, min: 100, clears: true}
        storage_id: {wire: storage, clears: true}
      replace: [pool_id, vm_id, storage_id]
    realm_ldap:
      <<: &access_realm
        path: /access/domains
        item: /access/domains/{realm}
        id: "{realm}"
        members: listed
        omitted: clears
      constants: {type: ldap}
      ignore: [audiences] # only OpenID realms take it
      attributes:
        bind_password: {wire: password, secret: true}
        ca_path: capath
        cert_path: cert
        cert_key_path: certkey
        comment: {codec: trim}
        secure: {inherit: true, absent: "0", deprecated: Use mode instead.} # generated configuration omits it
        ssl_version: sslversion
        sync_defaults_options: {wire: sync-defaults-options, codec: sorted}
        case_sensitive: case-sensitive
      required: [server1, base_dn]
      include: [server2, port, mode, bind_dn, filter, user_classes, sync_attributes, group_dn, group_filter, group_classes, group_name_attr]
      defaults: {user_attr: uid, verify: false, default: false, case_sensitive: true}
    realm_openid:
      <<: *access_realm
      constants: {type: openid}
      attributes:
        comment: {codec: trim}
        autocreate: &realm_switch {inherit: true, absent: "0"}
        default: *realm_switch
        groups_autocreate: *realm_switch
        groups_overwrite: *realm_switch
        query_userinfo: {inherit: true, absent: "1"}
        scopes: {inherit: true, absent: email profile}
      required: [issuer_url, client_id]
      secret: [client_key]
      include: [audiences, username_claim, groups_claim, prompt, acr_values]
    realm_sync:
      create: POST /access/domains/{realm}/sync
      update: POST /access/domains/{realm}/sync
      read: GET /access/domains/{realm}
      id: "{realm}"
      attributes:
        scope: &access_sync_option {unread: true, always: true}
        remove_vanished: *access_sync_option
        enable_new: *access_sync_option
        dry_run: *access_sync_option
        full: &access_old_sync_option {unread: true, always: true, deprecated: Use remove_vanished instead.}
        purge: *access_old_sync_option

    # Firewall. An overlay moves the cluster's paths to the node or guest that the scope names.
    cluster_firewall:
      prefix: proxmox_virtual_environment_
      item: /cluster/firewall/options
      create: PUT /cluster/firewall/options
      id: cluster-firewall
      import: ["{id}"]
      attributes:
        enabled: {wire: enable, type: bool, codec: "values:true=1,false=0", default: false}
        ebtables: {default: false, absent: "1"}
        input_policy: {wire: policy_in, default: DROP}
        output_policy: {wire: policy_out, default: ACCEPT}
        forward_policy: {wire: policy_forward, default: ACCEPT}
        log_ratelimit: {block: one, inherit: true}
        log_ratelimit.enabled: {wire: enable, default: true}
        log_ratelimit.burst: {default: 5}
        log_ratelimit.rate: {default: 1/second, pattern: '^[1-9][0-9]*/(second|minute|hour|day)$'}
    node_firewall:
      item: /nodes/{node_name}/firewall/options
      create: PUT /nodes/{node_name}/firewall/options
      id: "{node_name}"
      reset: true
      attributes:
        enabled: {wire: enable, default: true}
      defaults:
        log_level_in: nolog
        log_level_out: nolog
        log_level_forward: nolog
        smurf_log_level: nolog
        tcp_flags_log_level: nolog
        ndp: true
        nftables: false
        nosmurfs: true
        nf_conntrack_max: 262144
        nf_conntrack_tcp_timeout_established: 432000
    firewall_options:
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/qemu/{vm_id}/firewall/options
      create: PUT /nodes/{node_name}/qemu/{vm_id}/firewall/options
      import: ["vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}"]
      overlay: firewall_options
      attributes:
        <<: &firewall_scope
          node_name: {local: true}
          vm_id: &firewall_guest {local: true, clears: true, replace: true, type: int, min: 100}
          container_id: *firewall_guest
        id: *access_overlay_id
        node_name: {local: true, required: true, in_place: true}
        enabled: {wire: enable, default: false}
        input_policy: {wire: policy_in, default: DROP}
        output_policy: {wire: policy_out, default: ACCEPT}
        dhcp: {absent: "1"}
        ndp: {absent: "1"}
        radv: {absent: "0"}
      ignore: [node, vmid]
      defaults: {dhcp: false, ndp: false, radv: true, ipfilter: false, macfilter: true, log_level_in: nolog, log_level_out: nolog}
    firewall_alias:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/aliases
      item: /cluster/firewall/aliases/{name}
      id: "{name}"
      import: &firewall_named ["cluster/{name}", "vm/{node_name}/{vm_id}/{name}", "container/{node_name}/{container_id}/{name}"]
      overlay: firewall_alias
      members: listed
      attributes:
        <<: *firewall_scope
        name: {in_place: true}
        cidr: {required: true}
        comment: {<<: &firewall_comment {codec: trim, default: "", pattern: '^[^\r\n]*$'}, always: true}
    firewall_ipset:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/ipset
      update: POST /cluster/firewall/ipset
      id: "{name}"
      import: *firewall_named
      overlay: firewall_ipset
      members: listed
      attributes:
        <<: *firewall_scope
        name: {required: true}
        comment: *firewall_comment
        cidr: {block: list, extra: true, key: name}
        cidr.name: {wire: cidr, required: true}
        cidr.comment: *firewall_comment
        cidr.nomatch: {type: bool, default: false}
    firewall_rules:
      prefix: proxmox_virtual_environment_
      import: ["node/{node_name}", "vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}"]
      overlay: firewall_rules
      attributes:
        <<: [*firewall_scope, &firewall_rule {
          rule: {block: list, extra: true},
          rule.pos: {type: int, computed: true},
          rule.type: {enum: [in, out, forward], default: ""},
          rule.action: {enum: [ACCEPT, DROP, REJECT], default: ""},
          rule.security_group: {default: ""},
          rule.enabled: {wire: enable, type: bool, default: true},
          rule.comment: *firewall_comment,
          rule.source: {default: ""},
          rule.sport: {default: ""},
          rule.dest: {default: ""},
          rule.dport: {default: ""},
          rule.proto: {default: ""},
          rule.icmp_type: {wire: icmp-type, default: ""},
          rule.macro: {default: ""},
          rule.iface: {default: ""},
          rule.log: {enum: [emerg, alert, crit, err, warning, notice, info, debug, nolog], default: ""}}]
        id: *access_overlay_id
    cluster_firewall_security_group:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/groups
      update: POST /cluster/firewall/groups
      id: "{name}"
      overlay: security_group
      members: listed
      attributes:
        <<: *firewall_rule
        name: {wire: group, required: true}
        comment: *firewall_comment
        node_name: {local: true}
        vm_id: {local: true, type: int}
        container_id: {local: true, type: int}

    # A node's interfaces. An update without an address would make that family manual.
    network_linux_bridge:
      <<: &node_interface
        path: /nodes/{node_name}/network
        item: /nodes/{node_name}/network/{name}
        id: "{node_name}:{name}"
        overlay: node_interface
        members: listed
        omitted: clears
      constants: {type: bridge}
      attributes:
        <<: &node_interface_attributes
          name: iface
          address: {wire: cidr, always: true}
          address6: {wire: cidr6, always: true}
          gateway:
          gateway6:
          mtu:
          autostart: {default: true, absent: "0"}
          comment: {wire: comments, codec: trim}
          timeout_reload: {local: true, type: int, default: 100, min: 5}
        ports: {wire: bridge_ports, codec: "list: ", unordered: true, default: []}
        vlan_aware: {wire: bridge_vlan_aware, codec: flag, absent: "0", inherit: true}
        vids: {wire: bridge_vids, inherit: true, volatile: true, pattern: '^\d+(-\d+)?( \d+(-\d+)?)*$'}
    network_linux_vlan:
      <<: *node_interface
      constants: {type: vlan}
      attributes:
        <<: *node_interface_attributes
        interface: {wire: vlan-raw-device, inherit: true}
        vlan: {wire: vlan-id, inherit: true}
    network_linux_bond:
      <<: *node_interface
      prefix: proxmox_
      constants: {type: bond}
      attributes:
        <<: *node_interface_attributes
        slaves: {codec: "list: ", unordered: true, required: true}
        bond_mode: {inherit: true, enum: [balance-rr, active-backup, balance-xor, broadcast, 802.3ad, balance-tlb, balance-alb]}
      include: [bond_primary, bond_xmit_hash_policy]

    # High availability
    hagroup:
      overlay: hagroup
      path: /cluster/ha/groups
      item: /cluster/ha/groups/{group}
      id: "{group}"
      members: listed
      attributes:
        nodes: {type: map(int), codec: "pairs::", required: true}
        no_failback: {wire: nofailback, default: false}
        restricted: {default: false}
        comment: &ha_comment {codec: trim, clears: true}
      lookup: []
    haresource:
      overlay: haresource
      effects: true
      path: /cluster/ha/resources
      item: /cluster/ha/resources/{resource_id}
      id: "{resource_id}"
      attributes:
        resource_id: {wire: sid, pattern: '^(vm|ct):\d+$'}
        comment: *ha_comment
      clears: [group]
      defaults: {state: started, failback: true, max_relocate: 1, max_restart: 1}
      lookup: []
    harule:
      path: /cluster/ha/rules
      item: /cluster/ha/rules/{rule}
      id: "{rule}"
      attributes:
        type: {required: true, replace: true}
        resources: {type: set(string), required: true}
        nodes: {type: map(int), codec: "pairs::", clears: true}
        strict: &ha_flag {codec: flag, default: false}
        disable: *ha_flag
        comment: *ha_comment
      clears: [affinity]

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
      constants: {type: cifs}
      attributes:
        <<: *mounted_storage_attributes
        domain:
        password: {secret: true, clears: true, required_to_create: true}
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
        password: {secret: true, clears: true, required_to_create: true}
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
      effects: true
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
        actual_target: {extra: true, computed: true}
        guest: {extra: true, type: int, computed: true}
        jobnum: {extra: true, type: int, computed: true}
      lookup: []

    node_disk_zfs:
      overlay: zfs_pool
      effects: true
      destroy_warning: The pool is deleted, with all its data.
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
        devices: {type: list(string), required_to_create: true, unread: true}
        raidlevel: {required_to_create: true}
        draid_config: {object: single, wire: draid-config, unread: true}

    ceph_pool:
      overlay: ceph_pool
      effects: true
      destroy_warning: The pool is deleted, with all its data.
      together: [[size, min_size]]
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
      effects: true
      create: POST /nodes/{node_name}/storage/{datastore_id}/oci-registry-pull
      members: listed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        file_name: {wire: filename, inherit: true, pattern: '^[^/]+\.tar$'}
        reference: {required_to_create: true, unread: true}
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

    node_config:
      overlay: settings
      prefix: proxmox_
      item: /nodes/{node_name}/config
      id: "{node_name}"
      reset: true
      members: listed
      attributes:
        description: {codec: trim, clears: true}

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
      attributes:
        plugin: {wire: id, read_wire: plugin}
        api: {required: true, unchecked: true}
        data: {extra: true, wire: variables, type: map(string), clears: true, sensitive: true, write_only: true}
        validation_delay: {default: 30, min: 0, max: 172800}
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
        private_key: {extra: true, secret: true, clears: true, required_to_create: true}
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
    container:
      overlay: container_summaries
      prefix: proxmox_virtual_environment_
      read: GET /nodes/{node_name}/lxc/{vm_id}/status/current
      id: "{vm_id}"
      members: listed
      inherit: [status, template]
      attributes:
        vm_id: {extra: true, type: int}
        name: {default: ""}
        template: {default: false}
        tags: {extra: true, type: list(string)}
    containers:
      overlay: container_summaries
      prefix: proxmox_virtual_environment_
      members: listed
      attributes:
        vm_id: {extra: true, type: int}
        name: {extra: true, default: ""}
        node_name: {extra: true}
        status: {extra: true}
        template: {extra: true, type: bool, default: false}
        tags: {extra: true, type: list(string)}
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}
        with_addresses: {local: true, type: bool}
        filter: {block: list, local: true}
        filter.name: {required: true, enum: [name, node_name, status, template]}
        filter.values: {required: true, type: list(string)}
        filter.regex: {type: bool}
      items: containers
      by: [node_name, tags]

    sdn_zones:
      overlay: sdn
      path: /cluster/sdn/zones
      item: /cluster/sdn/zones/{id}
      members: listed
      include: [type, bridge, dhcp]
      attributes:
        <<: *sdn_zone_evpn_attributes
        id: zone
        controller:
        vrf_vxlan:
        mtu:
        peers: {type: set(string)}
        service_vlan: tag
        service_vlan_protocol: vlan-protocol
      defaults: {bridge: "", controller: "", dhcp: "", dns: "", dns_zone: "", ipam: "", mtu: 0, peers: [],
        primary_exit_node: "", reverse_dns: "", rt_import: "", service_vlan: 0, service_vlan_protocol: "", state: "", vrf_vxlan: 0}
      items: zones
      by: [type]
      order: id
    sdn_vnets:
      like: sdn_vnet
      attributes:
        alias: {wire: alias, default: ""}
        isolate_ports: {wire: isolate-ports, default: false}
        tag: {wire: tag, default: 0}
        vlan_aware: {wire: vlanaware, default: false}
      items: vnets
      order: id
    sdn_controller_evpn:
      like: sdn_controller_evpn
      attributes:
        fabric: {wire: fabric, default: ""}
        peers: {type: set(string), default: []}
    sdn_subnet: {like: sdn_subnet, by: [cidr], required: [cidr], inherit: [dhcp_range]}

    apt_repository: {like: apt_repository, required: [file_path, index]}
    apt_standard_repository: {like: apt_standard_repository, overlay: apt_standard_repository_status, required: [handle]}

    file:
      overlay: stored_files
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: listed
      attributes: &stored_file
        id: volid
        content_type: content
        file_format: {wire: format, default: ""}
        file_name: {extra: true}
        file_size: {wire: size, default: 0}
        vmid:
      by: [content_type, file_name]
      required: [content_type, file_name]
    files:
      overlay: stored_files
      prefix: proxmox_
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: listed
      attributes:
        <<: *stored_file
        file_name_regex: {local: true}
      items: files
      by: [content_type]
      order: id

    import_metadata:
      overlay: import_metadata
      prefix: proxmox_
      id: "{file_id}"
      members: fixed
      attributes:
        node_name: {local: true, required: true}
        file_id: {local: true, required: true}
        name: {extra: true}
        cores: {extra: true, type: int}
        memory: {extra: true, type: int}
        os_type: {extra: true}
        bios: {extra: true}
        boot_order: {extra: true, type: list(string)}
        disks: {extra: true, object: list}
        disks.interface: {extra: true}
        disks.import_from: {extra: true}
        disks.size: {extra: true, type: int}
        network_models: {extra: true, type: list(string)}
        warnings: {extra: true, type: list(string)}
    snapshots:
      overlay: snapshots
      prefix: proxmox_
      members: fixed
      attributes:
        vm_id: {local: true, type: int, min: 100, max: 999999999, required: true}
        node_name: {local: true}
        name_regex: {local: true}
        name: {extra: true}
        description: {extra: true, default: ""}
        parent: {extra: true}
        created_at: {extra: true, codec: time}
        include_memory: {extra: true, type: bool, default: false}
      items: snapshots
      columns: {names: name}

    backups:
      overlay: backups
      prefix: proxmox_
      members: fixed
      attributes:
        notes_regex: {local: true}
        id: {extra: true}
        node_name: {extra: true}
        datastore_id: {extra: true}
        vm_id: {extra: true, type: int}
        guest_type: {extra: true, enum: [qemu, lxc]}
        created_at: {extra: true, codec: time}
        file_size: {extra: true, type: int, default: 0}
        file_format: {extra: true}
        notes: {extra: true, default: ""}
        protected: {extra: true, type: bool, default: false}
      items: backups
      columns: {ids: id}
      by: [node_name, datastore_id, vm_id, guest_type, protected]

    version:
      read: GET /version
      id: version
      members: listed
      include: [release, version]
      attributes:
        repository_id: repoid

    node:
      read: GET /nodes/{node_name}/status
      id: "{node_name}"
      members: listed
      attributes:
        cpu_cores: cpuinfo.cores
        cpu_count: cpuinfo.cpus
        cpu_model: cpuinfo.model
        cpu_sockets: cpuinfo.sockets
        cpu_utilization: cpu
        memory_available: memory.free
        memory_total: memory.total
        memory_used: memory.used
        uptime: {extra: true, type: int}
    nodes:
      list: GET /nodes
      id: nodes
      members: listed
      attributes:
        name: node
        cpu_count: {wire: maxcpu, default: 0}
        cpu_utilization: {wire: cpu, default: 0}
        memory_available: {wire: maxmem, default: 0}
        memory_used: {wire: mem, default: 0}
        online: {wire: status, type: bool, codec: "values:true=online,false=offline", default: false}
        ssl_fingerprint: {default: ""}
        support_level: {wire: level, default: ""}
        uptime: {default: 0}
      columns:
        names: name
        cpu_count: cpu_count
        cpu_utilization: cpu_utilization
        memory_available: memory_available
        memory_used: memory_used
        online: online
        ssl_fingerprints: ssl_fingerprint
        support_levels: support_level
        uptime: uptime
      order: name

    datastores:
      overlay: datastores
      list: GET /nodes/{node_name}/storage
      members: listed
      include: [type]
      attributes:
        active: {absent: "0"}
        enabled: {absent: "0"}
        shared: {absent: "0"}
        id: storage
        content_types: {wire: content, type: set(string)}
        space_available: {wire: avail, absent: "0"}
        space_total: {wire: total, absent: "0"}
        space_used: {wire: used, absent: "0"}
        space_used_fraction: {wire: used_fraction, absent: "0"}
        filters: {object: single, local: true}
        filters.content_types: {local: true, type: set(string)}
        filters.id: {local: true}
        filters.target: {local: true}
      items: datastores
      settable: true
      order: id

    virtual_environment_vm:
      overlay: vm_summaries
      prefix: proxmox_
      read: GET /nodes/{node_name}/qemu/{vm_id}/status/current
      id: "{vm_id}"
      members: listed
      inherit: [status, template]
      attributes:
        vm_id: {extra: true, type: int}
        name: {default: ""}
        template: {default: false}
        tags: {extra: true, type: list(string)}
    vm:
      custom: true
      prefix: proxmox_
      members: listed
      attributes:
        id: {local: true, type: int, required: true}
        node_name: {local: true, required: true}
        timeouts: {local: true, object: single}
        timeouts.read: {codec: duration}
        name: {extra: true, default: ""}
        description: {extra: true, default: ""}
        status: {extra: true}
        tags: {extra: true, type: set(string), default: []}
        template: {extra: true, type: bool, default: false}
        cdrom: {extra: true, object: map, wire: cdrom}
        cdrom.file_id: file
        cpu: {object: single}
        cpu.affinity: {extra: true}
        cpu.architecture: {extra: true, wire: arch}
        cpu.cores: {extra: true, type: int}
        cpu.flags: {extra: true, wire: cpu.flags, type: set(string), codec: "list:;"}
        cpu.limit: {extra: true, wire: cpulimit, type: number}
        cpu.numa: {extra: true, type: bool}
        cpu.sockets: {extra: true, type: int}
        cpu.type: {extra: true, wire: cpu.cputype}
        cpu.units: {extra: true, wire: cpuunits, type: int}
        cpu.vcpus: {extra: true, type: int}
        rng: {extra: true, object: single, wire: rng0}
        rng.max_bytes: {type: int}
        rng.period: {type: int}
        rng.source:
        vga: {extra: true, object: single, wire: vga}
        vga.clipboard:
        vga.memory: {type: int}
        vga.type:
    vms:
      overlay: vm_summaries
      prefix: proxmox_virtual_environment_
      members: listed
      attributes:
        vm_id: {extra: true, type: int}
        name: {extra: true, default: ""}
        node_name: {extra: true}
        status: {extra: true}
        template: {extra: true, type: bool, default: false}
        tags: {extra: true, type: list(string)}
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}
        with_addresses: {local: true, type: bool}
        filter: {block: list, local: true}
        filter.name: {required: true, enum: [name, node_name, status, template]}
        filter.values: {required: true, type: list(string)}
        filter.regex: {type: bool}
      items: vms
      by: [node_name, tags]

    user:
      like: user
      attributes:
        groups: {type: list(string), default: []}
        acl: &access_acl_report {object: set, extra: true}
    users:
      list: GET /access/users?full=1
      like: user
      overlay: none
      ignore: [acl]
      attributes:
        groups: {type: list(string), default: []}
      order: user_id
      columns:
        user_ids: user_id
        comments: comment
        emails: email
        enabled: enabled
        expiration_dates: expiration_date
        first_names: first_name
        last_names: last_name
        groups: groups
        keys: keys
    group:
      like: group
      attributes:
        acl: *access_acl_report
    groups: {like: group, overlay: none, ignore: [acl], order: group_id, columns: {group_ids: group_id, comments: comment}}
    role: {like: role}
    roles: {like: role, order: role_id, columns: {role_ids: role_id, privileges: privileges, special: special}}
    pool: {like: pool, required: [pool_id]}
    pools: {like: pool, order: pool_id, columns: {pool_ids: pool_id}}
    hagroups: {like: hagroup, columns: {group_ids: group}, sets: [group_ids]}
    haresources: {like: haresource, by: [type], columns: {resource_ids: resource_id}, sets: [resource_ids]}

    backup_jobs: {like: backup_job, items: jobs, order: id}
    replications:
      like: replication
      overlay: none
      attributes:
        comment: {wire: comment, default: ""}
        rate: {wire: rate, default: 0}
        remove_job: {wire: remove_job, default: ""}
        schedule: {wire: schedule, default: ""}
        source: {wire: source, default: ""}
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

    node_config:
      like: node_config
      attributes:
        description: {codec: trim, default: ""}
    dns:
      like: dns
      attributes:
        domain: {wire: search, default: ""}
        servers: {extra: true, type: list(string), default: []}
    hosts: {like: hosts, ignore: [entry]}

    acme_account:
      overlay: acme_account_details
      attributes:
        name: {local: true, default: default}
        account: {extra: true, object: single, wire: account}
        account.contact: {type: list(string), default: []}
        account.created_at: {wire: createdAt, default: ""}
        account.status: {default: ""}
        directory: {extra: true, default: ""}
        location: {extra: true, default: ""}
        tos: {extra: true, default: ""}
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
        api: {extra: true, default: ""}
        data: {extra: true, wire: variables, type: map(string), sensitive: true}
        digest: {extra: true, default: ""}
        type: {extra: true}
        validation_delay: {extra: true, wire: validation-delay, type: int, default: 30}
    acme_plugins:
      overlay: acme_plugin
      list: GET /cluster/acme/plugins
      members: listed
      attributes: *acme_plugin_attributes
      items: plugins
      order: plugin
