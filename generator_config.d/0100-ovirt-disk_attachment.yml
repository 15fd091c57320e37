    disk_attachment:
      overlay: disk_attachment
      effects: true
      path: /vms/{vm_id}/diskattachments
      item: /vms/{vm_id}/diskattachments/{id}
      members: listed
      include: [active, bootable, read_only, pass_discard, uses_scsi_reservation]
      attributes:
        disk_id: {required: true, replace: true}
        disk_interface: {wire: interface, required: true}
        logical_name: {computed: true, volatile: true}

