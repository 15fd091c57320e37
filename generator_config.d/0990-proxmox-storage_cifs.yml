    storage_cifs:
      <<: *storage
      constants: {type: cifs}
      attributes:
        <<: *mounted_storage_attributes
        domain:
        password: {secret: true, clears: true, required_to_create: true}
        share: {required: true}
        subdirectory: {wire: subdir, replace: true}
        username: {required: true}
