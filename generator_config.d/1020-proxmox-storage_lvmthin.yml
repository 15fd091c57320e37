    storage_lvmthin:
      <<: *storage
      constants: {type: lvmthin}
      attributes:
        <<: *storage_attributes
        thin_pool: {wire: thinpool, required: true}
        volume_group: {wire: vgname, required: true}
