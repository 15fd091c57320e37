    sdn_fabric_node_ospf:
      <<: *fabric_node
      constants: {protocol: ospf}
      attributes: {<<: *fabric_node_attributes, ip: {required: true}}

