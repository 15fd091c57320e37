    disk_attachments:
      overlay: disk_attachments
      effects: true
      read: GET /vms/{vm_id}/diskattachments
      id: "{vm_id}"
      members: fixed
      attributes:
        attachment: {block: set, wire: disk_attachment, key: disk_id, clears: true}
        attachment.id: {computed: true}
        attachment.disk_id: {required: true}
        attachment.disk_interface: {wire: interface, required: true}
        attachment.active: {inherit: true}
        attachment.bootable: {inherit: true}
        attached_disk_ids: {extra: true, type: set(string), computed: true, volatile: true}
        detach_unmanaged: {local: true, type: bool, default: false}
        remove_unmanaged: {local: true, type: bool, default: false}

