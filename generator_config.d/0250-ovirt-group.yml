    group:
      path: /groups
      item: /groups/{id}
      destroy_warning: The group loses all its permissions on the engine. It stays in the directory.
      members: listed
      include: [namespace]
      computed: [domain_entry_id]
      attributes:
        name: {required: true, pattern: "^[^@]+$"}
        domain_name: {wire: domain.name, required_to_create: true}
      lookup: [id, name, domain_name]
      listing: groups

