    storage_nfs:
      <<: *storage
      constants: {type: nfs}
      attributes:
        <<: &mounted_storage_attributes
          <<: *file_storage_attributes
          options:
          server: {required: true, replace: true}
          snapshot_as_volume_chain: {replace: true}
        export: {required: true}
