    sdn_subnet: {like: sdn_subnet, by: [cidr], required: [cidr], inherit: [dhcp_range]}

