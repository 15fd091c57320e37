    vm_graphics_consoles:
      overlay: vm_graphics_consoles
      read: GET /vms/{vm_id}/graphicsconsoles
      id: "{vm_id}"
      members: fixed
      attributes:
        console: {block: set, wire: graphics_console, clears: true}
        console.id: {computed: true}

