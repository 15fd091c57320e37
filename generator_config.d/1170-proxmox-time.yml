    time:
      overlay: time
      prefix: proxmox_virtual_environment_
      item: /nodes/{node_name}/time
      id: "{node_name}_time"
      import: ["{node_name}_time", "{node_name}"]
      members: listed
      attributes:
        time_zone: {wire: timezone, required: true}
        local_time: {extra: true, computed: true, volatile: true}
        utc_time: {wire: time, codec: time, volatile: true}
      lookup: []

