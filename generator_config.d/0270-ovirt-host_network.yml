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

