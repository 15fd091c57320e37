    firewall_options:
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/qemu/{vm_id}/firewall/options
      create: PUT /nodes/{node_name}/qemu/{vm_id}/firewall/options
      import: ["vm/{node_name}/{vm_id}", "container/{node_name}/{container_id}"]
      overlay: firewall_options
      attributes:
        <<: &firewall_scope
          node_name: {local: true}
          vm_id: &firewall_guest {local: true, clears: true, replace: true, type: int, min: 100}
          container_id: *firewall_guest
        id: *access_overlay_id
        node_name: {local: true, required: true, in_place: true}
        enabled: {wire: enable, default: false}
        input_policy: {wire: policy_in, default: DROP}
        output_policy: {wire: policy_out, default: ACCEPT}
        dhcp: {absent: "1"}
        ndp: {absent: "1"}
        radv: {absent: "0"}
      ignore: [node, vmid]
      defaults: {dhcp: false, ndp: false, radv: true, ipfilter: false, macfilter: true, log_level_in: nolog, log_level_out: nolog}
