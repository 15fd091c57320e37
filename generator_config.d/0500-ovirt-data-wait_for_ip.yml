    wait_for_ip:
      overlay: wait_for_ip
      id: "{vm_id}"
      timeout: 10m
      attributes:
        vm_id: {local: true, required: true}
        timeouts: {local: true, block: single}
        timeouts.read: {codec: duration}
        interfaces: {extra: true, object: set}
        interfaces.name:
        interfaces.ipv4_addresses: {type: set(string)}
        interfaces.ipv6_addresses: {type: set(string)}

