    vm_affinity_group:
      path: /clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms
      item: /clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms/{vm_id}
      find: [vm_id]
      id: "{vm_id}"
      import: ["{cluster_id}/{affinity_group_id}/{vm_id}"]
      members: fixed
      attributes:
        vm_id: id

