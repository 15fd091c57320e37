    hardware_mapping_dir: &hardware_mapping
      path: /cluster/mapping/dir
      item: /cluster/mapping/dir/{name}
      id: "{name}"
      members: listed
      omitted: clears
      attributes: &hardware_mapping_attributes
        name: id
        comment: {wire: description, codec: percent}
        map: {object: set, required: true, always: true}
        map.node: {required: true}
        map.path: {required: true}
      lookup: []
