    sdn_zone_vlan:
      <<: *sdn_zone
      constants: {type: vlan}
      attributes:
        <<: *sdn_zone_attributes
        bridge: {required: true}
