    disk:
      like: disk
      overlay: none
      ignore: [actual_size]
      by: [id, alias, storage_domain_id, content_type]

