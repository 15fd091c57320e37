    network_linux_vlan:
      <<: *node_interface
      constants: {type: vlan}
      attributes:
        <<: *node_interface_attributes
        interface: {wire: vlan-raw-device, inherit: true}
        vlan: {wire: vlan-id, inherit: true}
