    sdn_fabric_node_openfabric: &fabric_node
      overlay: sdn
      path: /cluster/sdn/fabrics/node/{fabric_id}
      item: /cluster/sdn/fabrics/node/{fabric_id}/{node_id}
      id: "{fabric_id}/{node_id}"
      constants: {protocol: openfabric}
      members: listed
      omitted: clears
      attributes:
        <<: &fabric_node_attributes
          <<: *fabric_status
          interface_names: {extra: true, wire: "interfaces[].name", type: set(string), required: true}
        ip:
        ip6:
      lookup: []
