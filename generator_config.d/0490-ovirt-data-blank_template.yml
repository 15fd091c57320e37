    blank_template:
      read: GET /
      members: fixed
      attributes:
        id: special_objects.blank_template.id

