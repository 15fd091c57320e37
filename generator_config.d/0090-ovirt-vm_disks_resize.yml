    vm_disks_resize:
      overlay: vm_disks_resize
      id: "{vm_id}"
      attributes:
        vm_id: {local: true, required: true, replace: true}
        size: {extra: true, wire: provisioned_size, codec: size, required: true}

