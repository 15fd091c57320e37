    storage_connection:
      path: /storageconnections
      item: /storageconnections/{id}
      update: PUT /storageconnections/{id}?force={force}
      required: [type]
      replace: [type]
      together: [[address, path]]
      needs:
        type=iscsi: [port, target, username]
        type=nfs: [nfs_retrans, nfs_timeo, nfs_version]
        type=posixfs|glusterfs: [vfs_type]
        type=nfs|posixfs|glusterfs: [mount_options]
        type=nfs|posixfs|glusterfs|iscsi: [address]
        type=nfs|posixfs|glusterfs|localfs: [path]
      secret: [password]
      ignore: [comment, description, gluster_volume, host, name, portal]
      attributes:
        force: {local: true, type: bool}
      lookup: [id, type, address, path, target]
      listing: storage_connections

