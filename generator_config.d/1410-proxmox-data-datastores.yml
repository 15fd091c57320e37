    datastores:
      overlay: datastores
      list: GET /nodes/{node_name}/storage
      members: listed
      include: [type]
      attributes:
        active: {absent: "0"}
        enabled: {absent: "0"}
        shared: {absent: "0"}
        id: storage
        content_types: {wire: content, type: set(string)}
        space_available: {wire: avail, absent: "0"}
        space_total: {wire: total, absent: "0"}
        space_used: {wire: used, absent: "0"}
        space_used_fraction: {wire: used_fraction, absent: "0"}
        filters: {object: single, local: true}
        filters.content_types: {local: true, type: set(string)}
        filters.id: {local: true}
        filters.target: {local: true}
      items: datastores
      settable: true
      order: id

