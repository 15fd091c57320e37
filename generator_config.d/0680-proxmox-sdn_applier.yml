    sdn_applier:
      overlay: sdn_applier
      import: [none]
      attributes:
        id: {extra: true, computed: true, unread: true}
        on_create: {local: true, type: bool, default: true, replace: true}
        on_destroy: {local: true, type: bool, default: true, replace: true}

