  adopt:
    files:
      access: [user, group, role, permission]
      clusters: [datacenter, cluster, host, host_pm]
      guests: [vm, vm_pool]
      networks: [network, "*_network", vnic_profile, mac_pool, external_provider]
      quotas: [quota, qos]
      scheduling: ["affinity_*", scheduling_policy]
      snapshots: [snapshot]
      storage: [disk, disk_profile, "storage_*"]
      tags: [tag, bookmark]
      templates: [template, instance_type]
    references:
      balance_unit_id: ["{scheduling_policy_unit.id}"]
      external_host_provider_id: ["{external_provider.id}"]
      failover_id: ["{vnic_profile.id}"]
      host_label_ids: ["{affinity_label.id}"]
      lease: ["{storage_domain.id}"]
      vm_label_ids: ["{affinity_label.id}"]
    types:
      affinity_label: {hide: [vm_ids]} # each VM names its labels
      disk: {leave_out_if: {"alias=*pvc-????????-????-????-????-????????????*": Kubernetes manages them}}
      disk_attachment: &part_of_vm {leave_out: ovirt_vm manages these parts of a VM}
      disk_attachments: *part_of_vm
      disk_from_image: {leave_out: ovirt_disk manages the same disks, same_as: disk}
      disk_resize: {leave_out: ovirt_vm or ovirt_disk manages the size of a disk}
      external_provider: {secrets: {password: "username=?*"}}
      host: {hide: [maintenance]}
      host_pm: {secrets: {options: "options=*pass*"}}
      nic: *part_of_vm
      snapshot:
        leave_out_if:
          "description=*(virtform-snapshot-*": snapshots_before_restart manages them
          "description=*Auto-generated for *": the engine made them for a backup or a move
      storage_connection: {secrets: {password: "username=?*"}}
      storage_domain: {hide: [maintenance], secrets: {storage_password: storage_type=iscsi}}
      tag: {references: {parent_id: ["{tag.id}"]}}
      vm_affinity_group: {leave_out: ovirt_affinity_group lists its VMs}
      vm_disks_resize: *part_of_vm
      vm_graphics_consoles: *part_of_vm
      vm_optimize_cpu_settings: *part_of_vm
      vm_start: *part_of_vm
      vm_tag: *part_of_vm

