    affinity_label:
      path: /affinitylabels
      item: /affinitylabels/{id}
      required: [name]
      computed: [read_only]
      ignore: [comment, description]
      attributes:
        has_implicit_affinity_group: {create_only: true}
        vm_ids: {wire: "vms[].id", type: set(string), collection: vms, emptied: true, volatile: true}
        host_ids: {wire: "hosts[].id", type: set(string), collection: hosts, emptied: true, volatile: true}
      lookup: [id, name]
      listing: affinity_labels

