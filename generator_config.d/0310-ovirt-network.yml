    network:
      overlay: network
      path: /networks
      item: /networks/{id}
      destroy_warning: The network's vNIC profiles are deleted with it, and it is taken off every cluster and host.
      required: [name, data_center_id]
      replace: [data_center_id, external_provider_id, external_provider_physical_network_id]
      clears: [description, comment, qos_id]
      needs: {external_provider_id: [external_provider_physical_network_id]}
      unread: [profile_required]
      ignore: [cluster, display, ip, required, status]
      attributes: {vlan_id: {wire: vlan.id, clears: true, min: 0, max: 4094}, usages: {type: set(string), enum: [vm]}, vdsm_name: {computed: true, volatile: true},
        name_servers: dns_resolver_configuration.name_servers, label: {wire: "network_labels[].id", type: string, collection: networklabels}}
      lookup: [id, name, data_center_id]
      listing: networks

