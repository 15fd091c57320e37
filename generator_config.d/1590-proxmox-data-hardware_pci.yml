    hardware_pci:
      overlay: hardware_pci
      prefix: proxmox_
      list: GET /nodes/{node_name}/hardware/pci
      members: listed
      include: [id, class, device, vendor]
      defaults: {device_name: "", mdev: false, subsystem_device: "", subsystem_device_name: "", subsystem_vendor: "", subsystem_vendor_name: "", vendor_name: ""}
      attributes:
        iommu_group: iommugroup
        pci_class_blacklist: {local: true, type: list(string)}
        filters: {object: single, local: true}
        filters.class:
        filters.device_id:
        filters.id:
        filters.vendor_id:
      items: devices
      order: id

