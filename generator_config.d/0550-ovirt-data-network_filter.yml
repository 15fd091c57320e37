    network_filter:
      path: /networkfilters
      item: /networkfilters/{id}
      members: listed
      include: [name]
      by: [id, name]

