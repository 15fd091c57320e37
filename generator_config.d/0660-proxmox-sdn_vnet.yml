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

