    nodes:
      list: GET /nodes
      id: nodes
      members: listed
      attributes:
        name: node
        cpu_count: {wire: maxcpu, default: 0}
        cpu_utilization: {wire: cpu, default: 0}
        memory_available: {wire: maxmem, default: 0}
        memory_used: {wire: mem, default: 0}
        online: {wire: status, type: bool, codec: "values:true=online,false=offline", default: false}
        ssl_fingerprint: {default: ""}
        support_level: {wire: level, default: ""}
        uptime: {default: 0}
      columns:
        names: name
        cpu_count: cpu_count
        cpu_utilization: cpu_utilization
        memory_available: memory_available
        memory_used: memory_used
        online: online
        ssl_fingerprints: ssl_fingerprint
        support_levels: support_level
        uptime: uptime
      order: name

