ovirt:
  resources:
    affinity_label:
      path: /affinitylabels
      item: /affinitylabels/{id}
      required: [name]
      computed: [read_only]
      ignore: [comment, description]
      attributes:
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
      volatile: [bios_type, cpu_architecture]
      attributes: {management_network_id: {unread: true, replace: true}, compatibility_version: &level {wire: version, codec: version},
        scheduling_policy_properties: {wire: custom_scheduling_policy_properties, codec: named, volatile: true}}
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
        domain_name: {wire: domain.name, required: true}
      lookup: [id, name, domain_name]
      listing: groups

    host:
      overlay: host
      path: /hosts
      item: /hosts/{id}
      create: POST /hosts?reboot={reboot}
      timeout: 60m
      members: listed
      required: [name, address, cluster_id]
      replace: [address]
      clears: [comment]
      secret: [root_password]
      include: [port, ssh_port, spm_priority, display_address, os_custom_kernel_cmdline, vgpu_placement, external_host_provider_id,
        power_management_automatic_pm_enabled, power_management_kdump_detection]
      computed: [cpu_type, cpu_name, memory, reinstallation_required, update_available]
      volatile: [status, reinstallation_required]
      attributes:
        maintenance: &maintenance {extra: true, type: bool, volatile: true}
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
        options: {codec: named, always: true}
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
        memory_policy_ballooning, migration_downtime, os_boot_devices, placement_policy_affinity, usb_enabled]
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
        ranges.from: &mac {required: true, codec: lower, pattern: "^([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}$"}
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
      unread: [profile_required]
      ignore: [cluster, display, ip, required, status]
      attributes: {vlan_id: {wire: vlan.id, clears: true, min: 0, max: 4094}, usages: {type: set(string)}, vdsm_name: {computed: true, volatile: true},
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
      path: /schedulingpolicies
      item: /schedulingpolicies/{id}
      members: listed
      required: [name, filter.scheduling_policy_unit_id, weight.scheduling_policy_unit_id]
      clears: [description, balance_unit_id]
      computed: [locked, default_policy]
      defaults: {filter.position: 0, weight.factor: 1}
      attributes: {filter: {wire: filters, block: set, collection: filters}, weight: {block: set, collection: weights}, properties: {codec: named},
        balance_unit_id: {wire: "balances[].scheduling_policy_unit.id", type: string, collection: balances}}
      lookup: [id, name]
      listing: scheduling_policies

    snapshot:
      overlay: snapshot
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
      secret: [password]
      ignore: [comment, description, gluster_volume, host, name, portal]
      attributes:
        force: {local: true, type: bool}
      lookup: [id, type, address, path, target]
      listing: storage_connections

    storage_domain:
      overlay: storage_domain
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
      defaults: {type: data}
      attributes:
        data_center_id:
        maintenance: *maintenance
        host_id: {local: true, required: true}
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
      path: /vmpools
      item: /vmpools/{id}
      background: true
      timeout: 60m
      destroy_warning: Every VM of the pool is stopped and deleted with it, and so are their disks.
      required: [name, cluster_id, template_id]
      replace: [name, cluster_id, type, stateful, auto_storage_select, instance_type_id]
      clears: [description, comment]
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
      attributes:
        custom_properties: {codec: named}
        pass_through_mode: {always: true}
        migratable: {volatile: true}
      lookup: [id, name, network_id]
      listing: vnic_profiles

  data_sources:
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
