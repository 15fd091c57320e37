    tag:
      path: /tags
      item: /tags/{id}
      required: [name]
      clears: [description]
      ignore: [comment, group, host, template, user, vm]
      lookup: [id, name]
      listing: tags

