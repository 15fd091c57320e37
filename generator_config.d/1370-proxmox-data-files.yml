    files:
      overlay: stored_files
      prefix: proxmox_
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: listed
      attributes:
        <<: *stored_file
        file_name_regex: {local: true}
      items: files
      by: [content_type]
      order: id

