    hosts:
      overlay: hosts
      prefix: proxmox_virtual_environment_
      read: GET /nodes/{node_name}/hosts
      update: POST /nodes/{node_name}/hosts
      id: "{node_name}_hosts"
      import: ["{node_name}_hosts", "{node_name}"]
      members: listed
      attributes:
        entry: {extra: true, block: list, wire: entries, required: true}
        entry.address: {required: true}
        entry.hostnames: {type: list(string), required: true}
        addresses: {extra: true, type: list(string), computed: true, volatile: true}
        digest: {computed: true, volatile: true}
        entries: {extra: true, object: list, computed: true, volatile: true}
        entries.address:
        entries.hostnames: {type: list(string)}
        hostnames: {extra: true, type: list(list(string)), computed: true, volatile: true}

