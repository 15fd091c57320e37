    pool_membership:
      create: PUT /pools?poolid={pool_id}&vms={vm_id}&storage={storage_id}&allow-move=1
      read: GET /pools?poolid={pool_id}
      delete: PUT /pools?poolid={pool_id}&vms={vm_id}&storage={storage_id}&delete=1
      import: ["{pool_id}/vm/{vm_id}", "{pool_id}/storage/{storage_id}"]
      overlay: pool_membership
      members: fixed
      attributes:
        id: *access_overlay_id
        type: {extra: true, computed: true}
        pool_id: {wire: poolid, required: true}
        vm_id: {wire: vms, type: int, min: 100, clears: true}
        storage_id: {wire: storage, clears: true}
      replace: [pool_id, vm_id, storage_id]
