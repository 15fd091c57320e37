    dns:
      overlay: dns
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/dns
      id: "{node_name}_dns"
      import: ["{node_name}_dns", "{node_name}"]
      members: listed
      attributes:
        domain: {wire: search, required: true}
        servers: {extra: true, type: list(string)}

