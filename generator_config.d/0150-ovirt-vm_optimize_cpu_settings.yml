    vm_optimize_cpu_settings:
      overlay: vm_optimize_cpu_settings
      read: GET /vms/{vm_id}?next_run=true
      id: "{vm_id}"
      members: fixed

