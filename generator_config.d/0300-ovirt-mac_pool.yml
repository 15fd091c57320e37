    mac_pool:
      path: /macpools
      item: /macpools/{id}
      required: [name]
      clears: [description]
      computed: [default_pool]
      ignore: [comment]
      attributes:
        ranges: {object: set, required: true}
        ranges.from: &mac {required: true, codec: mac}
        ranges.to: *mac
      lookup: [id, name]
      listing: mac_pools

