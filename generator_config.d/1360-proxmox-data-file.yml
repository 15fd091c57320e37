    file:
      overlay: stored_files
      list: GET /nodes/{node_name}/storage/{datastore_id}/content
      members: listed
      attributes: &stored_file
        id: volid
        content_type: content
        file_format: {wire: format, default: ""}
        file_name: {extra: true}
        file_size: {wire: size, default: 0}
        vmid:
      by: [content_type, file_name]
      required: [content_type, file_name]
