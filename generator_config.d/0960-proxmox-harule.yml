    harule:
      path: /cluster/ha/rules
      item: /cluster/ha/rules/{rule}
      id: "{rule}"
      attributes:
        type: {required: true, replace: true}
        resources: {type: set(string), required: true}
        nodes: {type: map(int), codec: "pairs::", clears: true}
        strict: &ha_flag {codec: flag, default: false}
        disable: *ha_flag
        comment: *ha_comment
      clears: [affinity]

