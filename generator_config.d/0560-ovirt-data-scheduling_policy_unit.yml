    scheduling_policy_unit:
      path: /schedulingpolicyunits
      item: /schedulingpolicyunits/{id}
      members: listed
      include: [name, type, description]
      by: [id, name, type]

