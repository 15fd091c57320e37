    container:
      overlay: container_summaries
      prefix: proxmox_virtual_environment_
      read: GET /nodes/{node_name}/lxc/{vm_id}/status/current
      id: "{vm_id}"
      members: listed
      inherit: [status, template]
      attributes:
        vm_id: {extra: true, type: int}
        name: {default: ""}
        template: {default: false}
        tags: {extra: true, type: list(string)}
