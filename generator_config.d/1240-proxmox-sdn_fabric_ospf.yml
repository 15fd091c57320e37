    sdn_fabric_ospf:
      <<: *fabric
      constants: {protocol: ospf}
      attributes: {<<: *fabric_status, area: {required: true}, ip_prefix: {required: true}}

