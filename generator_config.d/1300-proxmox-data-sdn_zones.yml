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
