    storage_zfspool:
      <<: *storage
      constants: {type: zfspool}
      attributes:
        <<: *storage_attributes
        blocksize:
        thin_provision: sparse
        zfs_pool: {wire: pool, required: true, replace: true}

