    sdn_vnets:
      like: sdn_vnet
      attributes:
        alias: {wire: alias, default: ""}
        isolate_ports: {wire: isolate-ports, default: false}
        tag: {wire: tag, default: 0}
        vlan_aware: {wire: vlanaware, default: false}
      items: vnets
      order: id
