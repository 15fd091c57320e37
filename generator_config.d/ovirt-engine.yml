ovirt:
  resources:
    tag:
      path: /tags
      item: /tags/{id}
      required: [name]
      clears: [description]
      ignore: [comment, group, host, template, user, vm]
      lookup: [id, name]
      listing: tags

    affinity_group:
      overlay: affinity_group
      path: /clusters/{cluster_id}/affinitygroups
      item: /clusters/{cluster_id}/affinitygroups/{id}
      members: listed
      required: [name]
      clears: [description]
      include: [priority]
      defaults: {enforcing: false}
      attributes:
        vm_ids: {wire: "vms[].id", type: set(string), volatile: true}
        host_ids: {wire: "hosts[].id", type: set(string), volatile: true}
        vm_label_ids: {wire: "vm_labels[].id", type: set(string), volatile: true}
        host_label_ids: {wire: "host_labels[].id", type: set(string), volatile: true}
        vms_rule: {block: one_set, clears: true}
        vms_rule.affinity: &affinity
          {wire: positive, type: string, codec: "values:positive=true,negative=false", enum: [positive, negative], default: negative}
        vms_rule.enforcing: {default: false}
        hosts_rule: {block: one_set, clears: true}
        hosts_rule.affinity: *affinity
        hosts_rule.enforcing: {default: false}
      lookup: [id, name]
      listing: affinity_groups

    template:
      overlay: template
      path: /templates
      item: /templates/{id}
      create: POST /templates?seal={seal}&clone_permissions={clone_permissions}
      timeout: 60m
      members: listed
      required: [name]
      clears: [description]
      include: [id, status, comment, cluster_id, delete_protected, stateless, os_type, bios_type]
      attributes:
        vm_id: {wire: vm.id, required: true, unread: true, replace: true}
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

    disk:
      overlay: disk
      path: /disks
      item: /disks/{id}
      timeout: 60m
      members: listed
      attributes:
        <<: &disk
          id:
          alias:
          description:
          format: {replace: true}
          sparse: {replace: true}
          content_type: {replace: true}
          shareable:
          backup:
          wipe_after_delete:
          propagate_errors:
          storage_domain_id: {wire: "storage_domains[].id", type: string}
          disk_profile_id: {volatile: true}
          quota_id: {volatile: true}
          total_size: {computed: true, volatile: true}
          status: {volatile: true}
        size: {wire: provisioned_size, codec: size}
        lun_id: {wire: "lun_storage.logical_units[].id", type: string, replace: true}
        lun_address: {local: true, replace: true}
        lun_port: {local: true, type: int, replace: true, min: 1, max: 65535}
        lun_target: {local: true, replace: true}
        actual_size: {extra: true, wire: true_size, type: int, computed: true, volatile: true}

    disk_from_image:
      overlay: disk_from_image
      path: /disks
      item: /disks/{id}
      timeout: 120m
      members: listed
      required: [format, storage_domain_id]
      attributes:
        <<: *disk
        source_file: {local: true, required: true, replace: true}
        size: {wire: provisioned_size, computed: true}

    disk_resize:
      overlay: disk_resize
      read: GET /disks/{disk_id}
      id: "{disk_id}"
      members: listed
      attributes:
        size: {wire: provisioned_size, codec: size, required: true}

    vm_disks_resize:
      overlay: vm_disks_resize
      id: "{vm_id}"
      attributes:
        vm_id: {local: true, required: true, replace: true}
        size: {extra: true, wire: provisioned_size, codec: size, required: true}

    disk_attachment:
      overlay: disk_attachment
      path: /vms/{vm_id}/diskattachments
      item: /vms/{vm_id}/diskattachments/{id}
      members: listed
      include: [active, bootable, read_only, pass_discard, uses_scsi_reservation]
      attributes:
        disk_id: {required: true, replace: true}
        disk_interface: {wire: interface, required: true}
        logical_name: {computed: true, volatile: true}

    disk_attachments:
      overlay: disk_attachments
      read: GET /vms/{vm_id}/diskattachments
      id: "{vm_id}"
      members: listed
      attributes:
        attachment: {block: set, wire: disk_attachment, key: disk_id, clears: true}
        attachment.id: {computed: true}
        attachment.disk_id: {required: true}
        attachment.disk_interface: {wire: interface, required: true}
        attachment.active: {inherit: true}
        attachment.bootable: {inherit: true}
        detach_unmanaged: {local: true, type: bool, default: false}
        remove_unmanaged: {local: true, type: bool, default: false}

    nic:
      overlay: nic
      path: /vms/{vm_id}/nics
      item: /vms/{vm_id}/nics/{id}
      members: listed
      required: [name, vnic_profile_id]
      include: [interface]
      defaults: {plugged: true, linked: true}
      attributes:
        mac: {wire: mac.address, codec: lower, pattern: "^([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}$"}

    vm_start:
      overlay: vm_start
      read: GET /vms/{vm_id}
      id: "{vm_id}"
      members: listed
      attributes:
        status: {default: up, enum: [up]}
        stop_behavior: {local: true, default: shutdown, enum: [shutdown, stop]}
        force_stop: {local: true, type: bool, default: false}
        shutdown_timeout: {local: true, codec: duration}

    vm_graphics_consoles:
      overlay: vm_graphics_consoles
      read: GET /vms/{vm_id}/graphicsconsoles
      id: "{vm_id}"
      members: listed
      attributes:
        console: {block: set, wire: graphics_console, clears: true}
        console.id: {computed: true}

    vm_optimize_cpu_settings:
      overlay: vm_optimize_cpu_settings
      read: GET /vms/{vm_id}?next_run=true
      id: "{vm_id}"
      members: listed

    vm_tag:
      path: /vms/{vm_id}/tags
      delete: DELETE /vms/{vm_id}/tags/{tag_id}
      find: [tag_id]
      id: "{tag_id}_{vm_id}"
      members: listed
      attributes:
        tag_id: id

    vm_affinity_group:
      path: /clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms
      item: /clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms/{vm_id}
      find: [vm_id]
      id: "{vm_id}"
      import: ["{cluster_id}/{affinity_group_id}/{vm_id}"]
      members: listed
      attributes:
        vm_id: id

  data_sources:
    template:
      like: template
      overlay: none
      by: [id, name, version_number, cluster_id, base_template_id]
      revisions: {family: base_template_id, number: version_number}

    # Configurations pick from these sets by position, and sets are ordered by their
    # attributes from A to Z: what is added must come after "id" or be the same in all.
    templates:
      overlay: templates
      path: /templates
      id: "{name}"
      members: listed
      include: [id, name, status]
      defaults: {description: ""}
      attributes:
        version_number: version.version_number
        version_name: version.version_name
        fail_on_empty: {local: true, type: bool}
      by: [name]
      items: templates
      sets: [templates]

    cluster_hosts:
      path: /hosts
      id: "{cluster_id}"
      members: listed
      include: [id, name, status]
      required: [cluster_id]
      by: [cluster_id]
      items: hosts
      sets: [hosts]

    disk_attachments:
      read: GET /vms/{vm_id}/diskattachments
      id: "{vm_id}"
      members: listed
      include: [attachments.id, attachments.disk_id]
      attributes:
        attachments: {object: set, wire: disk_attachment}
        attachments.disk_interface: interface

    template_disk_attachments:
      read: GET /templates/{template_id}/diskattachments
      id: "{template_id}"
      members: listed
      include: [disk_attachments.id, disk_attachments.disk_id]
      attributes:
        disk_attachments: {object: set, wire: disk_attachment}
        disk_attachments.disk_interface: interface

    blank_template:
      read: GET /
      members: listed
      attributes:
        id: special_objects.blank_template.id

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

    disk:
      like: disk
      overlay: none
      ignore: [actual_size]
      by: [id, alias, storage_domain_id, content_type]

    disks:
      like: disk
      overlay: none
      ignore: [actual_size]
      by: [alias, storage_domain_id, content_type]
      items: disks
      order: alias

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

    vms:
      path: /vms
      members: listed
      attributes: *vm_facts
      by: [name, cluster_id, template_id, status]
      items: vms
      order: name
