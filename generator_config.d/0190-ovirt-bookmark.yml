    bookmark:
      path: /bookmarks
      item: /bookmarks/{id}
      required: [name, value]
      ignore: [comment, description]
      lookup: [id, name]
      listing: bookmarks

