    affinity_group:
      overlay: affinity_group
      path: /clusters/{cluster_id}/affinitygroups
      item: /clusters/{cluster_id}/affinitygroups/{id}
      members: listed
      required: [name]
      clears: [description]
      include: [priority]
      defaults: {enforcing: false}
      attributes:
        vm_ids: {wire: "vms[].id", type: set(string), volatile: true}
        host_ids: {wire: "hosts[].id", type: set(string), volatile: true}
        vm_label_ids: {wire: "vm_labels[].id", type: set(string), volatile: true}
        host_label_ids: {wire: "host_labels[].id", type: set(string), volatile: true}
        vms_rule: {block: one_set, clears: true}
        vms_rule.affinity: &affinity
          {wire: positive, type: string, codec: "values:positive=true,negative=false", enum: [positive, negative], default: negative}
        vms_rule.enforcing: {default: false}
        hosts_rule: {block: one_set, clears: true}
        hosts_rule.affinity: *affinity
        hosts_rule.enforcing: {default: false}
      lookup: [id, name]
      listing: affinity_groups

