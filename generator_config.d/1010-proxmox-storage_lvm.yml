    storage_lvm:
      <<: *storage
      constants: {type: lvm}
      attributes:
        <<: *storage_attributes
        shared: {default: false}
        volume_group: {wire: vgname, required: true}
        wipe_removed_volumes: {wire: saferemove, default: false}
