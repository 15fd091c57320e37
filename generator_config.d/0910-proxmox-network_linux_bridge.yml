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
