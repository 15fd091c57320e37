    # Firewall. An overlay moves the cluster's paths to the node or guest that the scope names.
    cluster_firewall:
      prefix: proxmox_virtual_environment_
      item: /cluster/firewall/options
      create: PUT /cluster/firewall/options
      id: cluster-firewall
      import: ["{id}"]
      attributes:
        enabled: {wire: enable, type: bool, codec: "values:true=1,false=0", default: false}
        ebtables: {default: false, absent: "1"}
        input_policy: {wire: policy_in, default: DROP}
        output_policy: {wire: policy_out, default: ACCEPT}
        forward_policy: {wire: policy_forward, default: ACCEPT}
        log_ratelimit: {block: one, inherit: true}
        log_ratelimit.enabled: {wire: enable, default: true}
        log_ratelimit.burst: {default: 5}
        log_ratelimit.rate: {default: 1/second, pattern: '^[1-9][0-9]*/(second|minute|hour|day)$'}
