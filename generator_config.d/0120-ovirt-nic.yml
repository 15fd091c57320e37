    nic:
      overlay: nic
      effects: true
      path: /vms/{vm_id}/nics
      item: /vms/{vm_id}/nics/{id}
      members: listed
      required: [name, vnic_profile_id]
      include: [interface]
      defaults: {plugged: true, linked: true}
      attributes:
        mac: {wire: mac.address, codec: mac}

