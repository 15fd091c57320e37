    # High availability
    hagroup:
      overlay: hagroup
      path: /cluster/ha/groups
      item: /cluster/ha/groups/{group}
      id: "{group}"
      members: listed
      attributes:
        nodes: {type: map(int), codec: "pairs::", required: true}
        no_failback: {wire: nofailback, default: false}
        restricted: {default: false}
        comment: &ha_comment {codec: trim, clears: true}
      lookup: []
