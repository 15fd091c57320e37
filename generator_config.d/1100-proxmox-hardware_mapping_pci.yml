    hardware_mapping_pci:
      <<: *hardware_mapping
      path: /cluster/mapping/pci
      item: /cluster/mapping/pci/{name}
      attributes:
        <<: &device_mapping_attributes
          <<: *hardware_mapping_attributes
          map.comment: {wire: description, codec: percent}
          map.id: {required: true, pattern: &device_id "^(0x)?[0-9A-Fa-f]{4}:(0x)?[0-9A-Fa-f]{4}$"}
        map.iommu_group: {wire: iommugroup, exact: true}
        map.subsystem_id: {pattern: *device_id}
        mediated_devices: {wire: mdev, codec: flag, default: false}
