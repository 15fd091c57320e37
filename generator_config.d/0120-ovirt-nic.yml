    nic:
      overlay: nic
      path: /vms/{vm_id}/nics
      item: /vms/{vm_id}/nics/{id}
      members: listed
      required: [name, vnic_profile_id]
      include: [interface]
      defaults: {plugged: true, linked: true}
      attributes:
        mac: {wire: mac.address, codec: lower, pattern: "^([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}$"}

