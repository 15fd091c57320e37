    role:
      path: /roles
      item: /roles/{id}
      required: [name]
      clears: [description]
      computed: [mutable]
      ignore: [comment, user]
      attributes:
        administrative: {default: false, replace: true}
        permits: {wire: "permits[].name", type: set(string), required: true, collection: permits, seed: "1300"} # login
      lookup: [id, name]
      listing: roles

