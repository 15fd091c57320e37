    pool:
      prefix: proxmox_virtual_environment_
      path: /pools
      read: GET /pools?poolid={pool_id}
      update: PUT /pools?poolid={pool_id}
      delete: DELETE /pools?poolid={pool_id}
      id: "{pool_id}"
      members: listed
      attributes:
        pool_id: {wire: poolid, required: true, replace: true}
        comment: *access_text
        members: {object: list, computed: true}
        members.id:
        members.type: {unchecked: true}
        members.node_name: node
        members.vm_id: {wire: vmid, absent: "0"}
        members.datastore_id: {wire: storage, default: ""}
