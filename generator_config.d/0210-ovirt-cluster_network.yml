    cluster_network:
      path: /clusters/{cluster_id}/networks
      item: /clusters/{cluster_id}/networks/{network_id}
      id: "{cluster_id}/{network_id}"
      members: listed
      computed: [name]
      defaults: {required: false}
      attributes:
        network_id: id
        usages: {type: set(string), codec: "except:vm", volatile: true}
      lookup: [network_id, name]
      listing: cluster_networks

