    cluster_firewall_security_group:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/groups
      update: POST /cluster/firewall/groups
      id: "{name}"
      overlay: security_group
      members: listed
      attributes:
        <<: *firewall_rule
        name: {wire: group, required: true}
        comment: *firewall_comment
        node_name: {local: true}
        vm_id: {local: true, type: int}
        container_id: {local: true, type: int}

