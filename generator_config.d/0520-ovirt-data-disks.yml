    disks:
      like: disk
      overlay: none
      ignore: [actual_size]
      by: [alias, storage_domain_id, content_type]
      items: disks
      order: alias

