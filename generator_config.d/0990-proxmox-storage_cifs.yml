    storage_cifs:
      <<: *storage
      overlay: storage_cifs
      constants: {type: cifs}
      attributes:
        <<: *mounted_storage_attributes
        domain:
        password: {secret: true}
        share: {required: true}
        subdirectory: {wire: subdir, replace: true}
        username: {required: true}
