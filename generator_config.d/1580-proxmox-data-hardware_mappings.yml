    hardware_mappings:
      overlay: hardware_mappings
      id: hardware_mappings
      attributes:
        type: {local: true, required: true, enum: [dir, pci, usb]}
        check_node: {local: true}
        ids: {extra: true, type: set(string)}
        checks: {extra: true, object: list}
        checks.mapping_id:
        checks.message: {codec: trim}
        checks.severity:
