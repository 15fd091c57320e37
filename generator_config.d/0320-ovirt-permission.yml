    permission:
      path: /permissions
      item: /permissions/{id}
      parents: ["/datacenters/{data_center_id}", "/clusters/{cluster_id}", "/hosts/{host_id}", "/storagedomains/{storage_domain_id}",
        "/vms/{vm_id}", "/vmpools/{vm_pool_id}", "/templates/{template_id}", "/disks/{disk_id}", "/networks/{network_id}", "/macpools/{mac_pool_id}",
        "/vnicprofiles/{vnic_profile_id}", "/diskprofiles/{disk_profile_id}", "/datacenters/{data_center_id}/quotas/{quota_id}"]
      import: ["network/{network_id}/{id}", "mac_pool/{mac_pool_id}/{id}", "vnic_profile/{vnic_profile_id}/{id}",
        "disk_profile/{disk_profile_id}/{id}", "quota/{data_center_id}/{quota_id}/{id}", "{id}"]
      required: [role_id]
      clears: [user_id, group_id]
      one_of: [user_id, group_id]
      ignore: [comment, description, name]
      lookup: [id, role_id, user_id, group_id]
      listing: permissions

