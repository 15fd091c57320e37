    template:
      overlay: template
      effects: true
      path: /templates
      item: /templates/{id}
      create: POST /templates?seal={seal}&clone_permissions={clone_permissions}
      timeout: 60m
      members: listed
      required: [name]
      clears: [description]
      include: [id, status, comment, cluster_id, delete_protected, stateless, os_type, bios_type]
      attributes:
        vm_id: {wire: vm.id, inherit: true, unread: true, replace: true}
        image: {local: true, object: single}
        image.url:
        image.file:
        image.checksum:
        image.storage_domain_id: {required: true}
        ova: {local: true, object: single}
        ova.path: {required: true, replace: true}
        ova.host_id: {required: true}
        ova.storage_domain_id: {required: true, replace: true}
        latest_version_id: {extra: true, computed: true}
        image_versions: {extra: true, computed: true, type: map(string)}
        seal: {local: true, type: bool, replace: true}
        clone_permissions: {local: true, type: bool, replace: true}
        base_template_id: {wire: version.base_template.id, replace: true}
        version_name: version.version_name
        version_number: {wire: version.version_number, computed: true}
        memory: {codec: size}
        maximum_memory: {wire: memory_policy.max, codec: size}
        guaranteed_memory: {wire: memory_policy.guaranteed, codec: size}
        cpu_cores: cpu.topology.cores
        cpu_sockets: cpu.topology.sockets
        cpu_threads: cpu.topology.threads
        vm_type: type

