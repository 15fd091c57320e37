    sdn_zone_simple: &sdn_zone
      overlay: sdn
      path: /cluster/sdn/zones
      item: /cluster/sdn/zones/{id}
      constants: {type: simple}
      members: listed
      omitted: clears
      attributes:
        <<: &sdn_zone_attributes
          <<: &sdn_status
            pending: {extra: true, type: bool, computed: true, volatile: true}
            state: {extra: true, computed: true, volatile: true}
          id: {wire: zone, pattern: &sdn_name "^[a-zA-Z][a-zA-Z0-9]{1,7}$"}
          dns:
          dns_zone: dnszone
          ipam:
          mtu: {inherit: true}
          nodes: {type: set(string), inherit: true, absent: ","} # none reads as []
          reverse_dns: reversedns
        dhcp:
      lookup: []
