    datacenter:
      overlay: datacenter
      path: /datacenters
      item: /datacenters/{id}
      destroy_warning: The data center's networks, vNIC profiles, QoS entries and quotas are deleted with it.
      required: [name]
      clears: [description, comment]
      ignore: [mac_pool]
      defaults: {local: false}
      attributes:
        compatibility_version: *level
        storage_format: {computed: true}
      lookup: [id, name]
      listing: datacenters

