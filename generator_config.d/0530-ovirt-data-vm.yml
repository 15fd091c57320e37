    vm:
      overlay: vm_addresses
      path: /vms
      read: GET /vms/{id}
      reread: true
      members: listed
      by: [id, name, cluster_id]
      attributes:
        <<: &vm_facts
          id:
          name:
          description:
          comment:
          cluster_id:
          template_id:
          host_id:
          status:
          fqdn:
          memory:
          os_type:
          vm_type: type
          cpu_cores: cpu.topology.cores
          cpu_sockets: cpu.topology.sockets
          cpu_threads: cpu.topology.threads
        ip_address: {extra: true}
        ip_addresses: {extra: true, type: list(string)}

