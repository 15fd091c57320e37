    apt_repository:
      overlay: apt_repository
      read: GET /nodes/{node}/apt/repositories
      members: fixed
      import: ["{node},{file_path},{index}"]
      attributes:
        id: {extra: true, computed: true}
        file_path: {extra: true, required: true, replace: true}
        index: {extra: true, type: int, min: 0, required: true, replace: true}
        enabled: {extra: true, wire: Enabled, type: bool, default: true}
        comment: {extra: true, wire: Comment, codec: trim, computed: true}
        components: {extra: true, wire: Components, type: list(string), computed: true}
        file_type: {extra: true, wire: FileType, computed: true}
        package_types: {extra: true, wire: Types, type: list(string), computed: true}
        suites: {extra: true, wire: Suites, type: list(string), computed: true}
        uris: {extra: true, wire: URIs, type: list(string), computed: true}

