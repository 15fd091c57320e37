    firewall_alias:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/aliases
      item: /cluster/firewall/aliases/{name}
      id: "{name}"
      import: &firewall_named ["cluster/{name}", "vm/{node_name}/{vm_id}/{name}", "container/{node_name}/{container_id}/{name}"]
      overlay: firewall_alias
      members: listed
      attributes:
        <<: *firewall_scope
        name: {in_place: true}
        cidr: {required: true}
        comment: {<<: &firewall_comment {codec: trim, default: "", pattern: '^[^\r\n]*$'}, always: true}
