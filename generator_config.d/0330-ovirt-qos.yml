    qos:
      path: /datacenters/{data_center_id}/qoss
      item: /datacenters/{data_center_id}/qoss/{id}
      required: [name, type]
      replace: [type]
      clears: [description]
      ignore: [comment]
      lookup: [id, name, type]
      listing: qoss

