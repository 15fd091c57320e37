    snapshot:
      overlay: snapshot
      effects: true
      path: /vms/{vm_id}/snapshots
      item: /vms/{vm_id}/snapshots/{id}
      constants: {snapshot_type: regular}
      timeout: 60m
      members: listed
      required: [description]
      computed: [date, snapshot_status]
      attributes:
        persist_memorystate: {unread: true}
        memory_saved: {wire: persist_memorystate, computed: true}
        disk_ids: {wire: "disk_attachments[].disk.id", type: set(string), unread: true}
      lookup: [id, description]
      listing: snapshots

