    disk_resize:
      overlay: disk_resize
      read: GET /disks/{disk_id}
      id: "{disk_id}"
      members: fixed
      attributes:
        size: {wire: provisioned_size, codec: size, required: true}

