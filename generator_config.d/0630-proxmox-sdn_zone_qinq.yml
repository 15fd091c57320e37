    sdn_zone_qinq:
      <<: *sdn_zone
      constants: {type: qinq}
      attributes:
        <<: *sdn_zone_attributes
        bridge: {required: true}
        service_vlan: {wire: tag, required: true, min: 1, max: 4094}
        service_vlan_protocol: {wire: vlan-protocol, default: 802.1q}
