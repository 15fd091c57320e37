    sdn_subnet:
      overlay: sdn
      path: /cluster/sdn/vnets/{vnet}/subnets
      item: /cluster/sdn/vnets/{vnet}/subnets/{id}
      constants: {type: subnet}
      members: listed
      omitted: clears
      include: [gateway, snat, dhcp_dns_server]
      required: [dhcp_range.start_address, dhcp_range.end_address]
      attributes:
        <<: *sdn_status
        id: {extra: true, computed: true}
        cidr: {wire: subnet, read_wire: cidr}
        dhcp_range: {object: single, wire: dhcp-range}
        dns_zone_prefix: dnszoneprefix

