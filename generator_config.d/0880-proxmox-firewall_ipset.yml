    firewall_ipset:
      prefix: proxmox_virtual_environment_
      path: /cluster/firewall/ipset
      update: POST /cluster/firewall/ipset
      id: "{name}"
      import: *firewall_named
      overlay: firewall_ipset
      members: listed
      attributes:
        <<: *firewall_scope
        name: {required: true}
        comment: *firewall_comment
        cidr: {block: list, extra: true, key: name}
        cidr.name: {wire: cidr, required: true}
        cidr.comment: *firewall_comment
        cidr.nomatch: {type: bool, default: false}
