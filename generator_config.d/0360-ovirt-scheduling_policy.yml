    scheduling_policy:
      overlay: scheduling_policy
      path: /schedulingpolicies
      item: /schedulingpolicies/{id}
      members: listed
      required: [name, filter.scheduling_policy_unit_id, weight.scheduling_policy_unit_id]
      clears: [description, balance_unit_id]
      computed: [locked, default_policy]
      after_create: [properties]
      defaults: {filter.position: 0, weight.factor: 1}
      attributes: {filter: {wire: filters, block: set, collection: filters}, weight: {block: set, collection: weights}, properties: {codec: named},
        balance_unit_id: {wire: "balances[].scheduling_policy_unit.id", type: string, collection: balances}}
      lookup: [id, name]
      listing: scheduling_policies

