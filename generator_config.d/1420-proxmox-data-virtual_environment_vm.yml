    virtual_environment_vm:
      overlay: vm_summaries
      prefix: proxmox_
      read: GET /nodes/{node_name}/qemu/{vm_id}/status/current
      id: "{vm_id}"
      members: listed
      inherit: [status, template]
      attributes:
        vm_id: {extra: true, type: int}
        name: {default: ""}
        template: {default: false}
        tags: {extra: true, type: list(string)}
