    sdn_zone_vxlan:
      <<: *sdn_zone
      constants: {type: vxlan}
      attributes:
        <<: *sdn_zone_attributes
        peers: {type: set(string), required: true}
