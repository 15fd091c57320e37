    disk_attachments:
      read: GET /vms/{vm_id}/diskattachments
      id: "{vm_id}"
      members: fixed
      include: [attachments.id, attachments.disk_id]
      attributes:
        attachments: {object: set, wire: disk_attachment}
        attachments.disk_interface: interface

