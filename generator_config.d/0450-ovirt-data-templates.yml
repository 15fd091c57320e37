    # Configurations pick from these sets by position, and sets are ordered by their
    # attributes from A to Z: what is added must come after "id" or be the same in all.
    templates:
      overlay: templates
      path: /templates
      id: "{name}"
      members: fixed
      include: [id, name, status]
      defaults: {description: ""}
      attributes:
        version_number: version.version_number
        version_name: version.version_name
        fail_on_empty: {local: true, type: bool}
      by: [name]
      items: templates
      sets: [templates]

