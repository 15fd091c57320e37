    sdn_vnets: {like: sdn_vnet, items: vnets, order: id}
