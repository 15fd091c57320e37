    sdn_zone_evpn:
      <<: *sdn_zone
      constants: {type: evpn}
      attributes:
        <<: &sdn_zone_evpn_attributes
          <<: *sdn_zone_attributes
          advertise_subnets: {default: false}
          controller: {required: true}
          disable_arp_nd_suppression: {default: false}
          exit_nodes: {wire: exitnodes, type: set(string), inherit: true, absent: ","}
          exit_nodes_local_routing: {wire: exitnodes-local-routing, default: false}
          primary_exit_node: exitnodes-primary
          rt_import:
          vrf_vxlan: {required: true}

