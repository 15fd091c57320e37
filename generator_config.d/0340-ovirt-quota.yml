    quota:
      path: /datacenters/{data_center_id}/quotas
      item: /datacenters/{data_center_id}/quotas/{id}
      members: listed
      required: [name]
      clears: [description, cluster_limit.cluster_id, storage_limit.storage_domain_id]
      include: [cluster_soft_limit_pct, cluster_hard_limit_pct, storage_soft_limit_pct, storage_hard_limit_pct]
      defaults: {cluster_limit.vcpu_limit: -1, cluster_limit.memory_limit: -1, storage_limit.limit: -1}
      attributes:
        cluster_limit: {wire: quota_cluster_limits, block: set, collection: quotaclusterlimits}
        storage_limit: {wire: quota_storage_limits, block: set, collection: quotastoragelimits}
      lookup: [id, name]
      listing: quotas

