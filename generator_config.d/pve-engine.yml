proxmox:
  resources:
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
          nodes: {type: set(string), inherit: true}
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
          exit_nodes: {wire: exitnodes, type: set(string), inherit: true}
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
      members: listed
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
      members: listed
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
      create: POST /nodes/{node_name}/storage/{datastore_id}/download-url
      members: listed
      timeout: 6h
      attributes:
        id: {extra: true, computed: true}
        content_type: content
        file_name: {wire: filename, inherit: true}
        url: {unread: true, pattern: "^https?://."}
        checksum: {unread: true}
        checksum_algorithm: {unread: true}
        decompression_algorithm: {wire: compression, unread: true, enum: [gz, lzo, zst, bz2]}
        verify: {wire: verify-certificates, unread: true, default: true, in_place: true}
        overwrite: {local: true, type: bool, default: true}
        overwrite_unmanaged: {local: true, type: bool, default: false}
        upload_timeout: {local: true, type: int, min: 1, default: 600}
        size: {extra: true, type: int, computed: true}
        source_size: {extra: true, type: int, computed: true}
        outdated: {extra: true, type: bool, computed: true}

    file:
      overlay: file
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: listed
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
      members: listed
      attributes:
        id: {extra: true, computed: true}
        node_name: {in_place: true}
        name: {extra: true, replace: true, pattern: "^[a-zA-Z0-9][a-zA-Z0-9_-]{0,63}$"}
        size: {extra: true, type: int, min: 1, max: 1048576, required: true}
        file_format: {extra: true, replace: true, enum: [raw, qcow2, vmdk]}
        actual_size: {extra: true, type: int, computed: true, volatile: true}
        path_in_datastore: {extra: true, computed: true}

  data_sources:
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
      items: zones
      by: [type]
      order: id
    sdn_vnets: {like: sdn_vnet, items: vnets, order: id}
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
        file_format: format
        file_name: {extra: true}
        file_size: size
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
      include: [active, enabled, shared, type]
      attributes:
        id: storage
        content_types: {wire: content, type: set(string)}
        space_available: avail
        space_total: total
        space_used: used
        space_used_fraction: used_fraction
        filters: {object: single, local: true}
        filters.content_types: {local: true, type: set(string)}
        filters.id: {local: true}
        filters.target: {local: true}
      items: datastores
      settable: true
      order: id

    vm:
      overlay: vm_summaries
      prefix: proxmox_virtual_environment_
      read: GET /nodes/{node_name}/qemu/{vm_id}/status/current
      id: "{vm_id}"
      members: listed
      inherit: [status, template]
      attributes:
        vm_id: {extra: true, type: int}
        name: {default: ""}
        template: {default: false}
        tags: {extra: true, type: list(string)}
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
        filter: {block: list, local: true}
        filter.name: {required: true, enum: [name, node_name, status, template]}
        filter.values: {required: true, type: list(string)}
        filter.regex: {type: bool}
      items: vms
      by: [node_name, tags]
