    storage_connection:
      path: /storageconnections
      item: /storageconnections/{id}
      update: PUT /storageconnections/{id}?force={force}
      required: [type]
      replace: [type]
      secret: [password]
      ignore: [comment, description, gluster_volume, host, name, portal]
      attributes:
        force: {local: true, type: bool}
      lookup: [id, type, address, path, target]
      listing: storage_connections

