    disk_from_image:
      overlay: disk_from_image
      effects: true
      path: /disks
      item: /disks/{id}
      timeout: 120m
      members: listed
      required: [format, storage_domain_id]
      attributes:
        <<: *disk
        source_file: {local: true, inherit: true}
        url: {local: true}
        checksum: {local: true}
        size: {wire: provisioned_size, computed: true}

