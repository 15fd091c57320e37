    vms:
      overlay: vm_addresses
      path: /vms
      members: listed
      attributes:
        <<: *vm_facts
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}
        tags: {extra: true, wire: tag_names, type: list(string)}
        with_addresses: {local: true, type: bool}
        with_tags: {local: true, type: bool}
      by: [name, cluster_id, template_id, status]
      items: vms
      order: name

