    import_metadata:
      overlay: import_metadata
      prefix: proxmox_
      id: "{file_id}"
      members: fixed
      attributes:
        node_name: {local: true, required: true}
        file_id: {local: true, required: true}
        name: {extra: true}
        cores: {extra: true, type: int}
        memory: {extra: true, type: int}
        os_type: {extra: true}
        bios: {extra: true}
        boot_order: {extra: true, type: list(string)}
        disks: {extra: true, object: list}
        disks.interface: {extra: true}
        disks.import_from: {extra: true}
        disks.size: {extra: true, type: int}
        network_models: {extra: true, type: list(string)}
        warnings: {extra: true, type: list(string)}
