    storage_pbs:
      <<: *storage
      overlay: storage_pbs
      constants: {type: pbs}
      attributes:
        <<: *backup_storage_attributes
        datastore: {required: true}
        encryption_key: {secret: true, replace: true}
        encryption_key_fingerprint: {extra: true, wire: encryption-key, computed: true}
        fingerprint:
        generate_encryption_key: {local: true, type: bool, replace: true}
        generated_encryption_key: {extra: true, computed: true, unread: true, sensitive: true}
        namespace: {replace: true}
        password: {secret: true, clears: true, required_to_create: true}
        server: {required: true, replace: true}
        username: {required: true}
