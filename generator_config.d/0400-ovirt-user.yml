    user:
      path: /users
      item: /users/{id}
      update: none
      destroy_warning: The user loses all their permissions on the engine. The account stays in the directory.
      members: listed
      include: [namespace, principal]
      computed: [name, last_name, email, department, domain_entry_id]
      attributes:
        user_name: {required: true, pattern: "^.+@[^@]+$"}
      lookup: [id, user_name]
      listing: users

