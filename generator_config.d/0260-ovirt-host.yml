    host:
      overlay: host
      effects: true
      path: /hosts
      item: /hosts/{id}
      create: POST /hosts?reboot={reboot}
      timeout: 60m
      members: listed
      required: [name, address, cluster_id]
      replace: [address]
      clears: [comment]
      secret: [root_password]
      include: [ssh_port, spm_priority, display_address, os_custom_kernel_cmdline, vgpu_placement, external_host_provider_id,
        power_management_automatic_pm_enabled, power_management_kdump_detection]
      computed: [cpu_type, cpu_name, memory, reinstallation_required, update_available]
      volatile: [status, reinstallation_required]
      attributes:
        maintenance: &maintenance {extra: true, type: bool, volatile: true}
        port: {create_only: true}
        reboot: {local: true, type: bool}
        override_iptables: {unread: true}
        ssh_authentication_method: {unread: true}
      lookup: [id, name, address, cluster_id, status]
      listing: hosts

