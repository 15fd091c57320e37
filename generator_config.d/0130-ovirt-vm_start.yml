    vm_start:
      overlay: vm_start
      effects: true
      read: GET /vms/{vm_id}
      id: "{vm_id}"
      members: fixed
      attributes:
        status: {default: up, enum: [up]}
        stop_behavior: {local: true, default: shutdown, enum: [shutdown, stop]}
        force_stop: {local: true, type: bool, default: false}
        shutdown_timeout: {local: true, codec: duration}

