    replication:
      overlay: replication
      effects: true
      path: /cluster/replication
      item: /cluster/replication/{id}
      members: listed
      omitted: clears
      include: [comment, rate, target, type]
      inherit: [schedule]
      computed: [source]
      defaults: {disable: false}
      attributes:
        id: {pattern: "^[0-9]+-[0-9]+$"}
        actual_target: {extra: true, computed: true}
        guest: {extra: true, type: int, computed: true}
        jobnum: {extra: true, type: int, computed: true}
      lookup: []

