    datastores:
      overlay: datastores
      list: GET /nodes/{node_name}/storage
      members: listed
      include: [active, enabled, shared, type]
      attributes:
        id: storage
        content_types: {wire: content, type: set(string)}
        space_available: avail
        space_total: total
        space_used: used
        space_used_fraction: used_fraction
        filters: {object: single, local: true}
        filters.content_types: {local: true, type: set(string)}
        filters.id: {local: true}
        filters.target: {local: true}
      items: datastores
      settable: true
      order: id

