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
