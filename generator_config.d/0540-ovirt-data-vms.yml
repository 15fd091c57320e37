    vms:
      overlay: vm_addresses
      path: /vms
      members: listed
      attributes: *vm_facts
      by: [name, cluster_id, template_id, status]
      items: vms
      order: name

