    haresource:
      overlay: haresource
      effects: true
      path: /cluster/ha/resources
      item: /cluster/ha/resources/{resource_id}
      id: "{resource_id}"
      attributes:
        resource_id: {wire: sid, pattern: '^(vm|ct):\d+$'}
        comment: *ha_comment
      clears: [group]
      defaults: {state: started, failback: true, max_relocate: 1, max_restart: 1}
      lookup: []
