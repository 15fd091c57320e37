    template_disk_attachments:
      read: GET /templates/{template_id}/diskattachments
      id: "{template_id}"
      members: fixed
      include: [disk_attachments.id, disk_attachments.disk_id]
      attributes:
        disk_attachments: {object: set, wire: disk_attachment}
        disk_attachments.disk_interface: interface

