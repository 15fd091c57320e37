    vms:
      overlay: vm_summaries
      prefix: proxmox_virtual_environment_
      members: listed
      attributes:
        vm_id: {extra: true, type: int}
        name: {extra: true, default: ""}
        node_name: {extra: true}
        status: {extra: true}
        template: {extra: true, type: bool, default: false}
        tags: {extra: true, type: list(string)}
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}
        with_addresses: {local: true, type: bool}
        filter: {block: list, local: true}
        filter.name: {required: true, enum: [name, node_name, status, template]}
        filter.values: {required: true, type: list(string)}
        filter.regex: {type: bool}
      items: vms
      by: [node_name, tags]

