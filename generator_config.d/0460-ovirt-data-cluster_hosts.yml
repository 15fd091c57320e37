    cluster_hosts:
      path: /hosts
      id: "{cluster_id}"
      members: fixed
      include: [id, name, status]
      required: [cluster_id]
      by: [cluster_id]
      items: hosts
      sets: [hosts]

