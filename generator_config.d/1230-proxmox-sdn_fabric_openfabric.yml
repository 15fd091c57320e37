    sdn_fabric_openfabric: &fabric
      overlay: sdn
      path: /cluster/sdn/fabrics/fabric
      item: /cluster/sdn/fabrics/fabric/{id}
      constants: {protocol: openfabric}
      members: listed
      omitted: clears
      attributes: {<<: *fabric_status, csnp_interval: , hello_interval: , ip_prefix: , ip6_prefix: }
      lookup: []
