    firewall_rules:
      prefix: proxmox_virtual_environment_
      import: ["node/{node_name}", "vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}"]
      overlay: firewall_rules
      attributes:
        <<: [*firewall_scope, &firewall_rule {
          rule: {block: list, extra: true},
          rule.pos: {type: int, computed: true},
          rule.type: {enum: [in, out, forward], default: ""},
          rule.action: {enum: [ACCEPT, DROP, REJECT], default: ""},
          rule.security_group: {default: ""},
          rule.enabled: {wire: enable, type: bool, default: true},
          rule.comment: *firewall_comment,
          rule.source: {default: ""},
          rule.sport: {default: ""},
          rule.dest: {default: ""},
          rule.dport: {default: ""},
          rule.proto: {default: ""},
          rule.icmp_type: {wire: icmp-type, default: ""},
          rule.macro: {default: ""},
          rule.iface: {default: ""},
          rule.log: {enum: [emerg, alert, crit, err, warning, notice, info, debug, nolog], default: ""}}]
        id: *access_overlay_id
