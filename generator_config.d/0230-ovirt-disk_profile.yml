    disk_profile:
      path: /diskprofiles
      item: /diskprofiles/{id}
      required: [name, storage_domain_id]
      replace: [storage_domain_id]
      clears: [description, qos_id]
      ignore: [comment]
      lookup: [id, name, storage_domain_id]
      listing: disk_profiles

