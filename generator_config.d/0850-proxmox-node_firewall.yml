    node_firewall:
      item: /nodes/{node_name}/firewall/options
      create: PUT /nodes/{node_name}/firewall/options
      id: "{node_name}"
      reset: true
      attributes:
        enabled: {wire: enable, default: true}
      defaults:
        log_level_in: nolog
        log_level_out: nolog
        log_level_forward: nolog
        smurf_log_level: nolog
        tcp_flags_log_level: nolog
        ndp: true
        nftables: false
        nosmurfs: true
        nf_conntrack_max: 262144
        nf_conntrack_tcp_timeout_established: 432000
