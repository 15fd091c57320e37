    vnic_profile:
      path: /vnicprofiles
      item: /vnicprofiles/{id}
      required: [name, network_id]
      replace: [network_id]
      clears: [description, qos_id]
      ignore: [comment]
      needs: {pass_through_mode=enabled: [migratable, failover_id]}
      attributes:
        failover_id: {replace_to_unset: true}
        custom_properties: {codec: named}
        pass_through_mode: {always: true}
        migratable: {volatile: true}
      lookup: [id, name, network_id]
      listing: vnic_profiles

