ovirt:
  data_sources:
    cluster:
      path: /clusters
      item: /clusters/{id}
      members: listed
      include: [description, comment, data_center_id, name]
      by: [id, name, data_center_id]
    storage_domain:
      path: /storagedomains
      item: /storagedomains/{id}
      members: listed
      include: [description, comment, name, type, available, used]
      by: [id, name]
    vnic_profile:
      path: /vnicprofiles
      item: /vnicprofiles/{id}
      members: listed
      include: [description, name, network_id]
      by: [id, name, network_id]
