    node:
      read: GET /nodes/{node_name}/status
      id: "{node_name}"
      members: listed
      attributes:
        cpu_cores: cpuinfo.cores
        cpu_count: cpuinfo.cpus
        cpu_model: cpuinfo.model
        cpu_sockets: cpuinfo.sockets
        cpu_utilization: cpu
        memory_available: memory.free
        memory_total: memory.total
        memory_used: memory.used
        uptime: {extra: true, type: int}
