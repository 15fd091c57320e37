    hardware_mapping_usb:
      <<: *hardware_mapping
      path: /cluster/mapping/usb
      item: /cluster/mapping/usb/{name}
      attributes:
        <<: *device_mapping_attributes
        map.path:

