    apt_standard_repository:
      overlay: apt_standard_repository
      read: GET /nodes/{node}/apt/repositories
      members: fixed
      import: ["{node},{handle}"]
      attributes:
        id: {extra: true, computed: true}
        handle: {extra: true, required: true, replace: true}
        description: {extra: true, computed: true}
        file_path: {extra: true, computed: true}
        index: {extra: true, type: int, computed: true}
        name: {extra: true, computed: true}
        status: {extra: true, type: int, computed: true}

