    disk:
      overlay: disk
      effects: true
      path: /disks
      item: /disks/{id}
      timeout: 60m
      members: listed
      attributes:
        <<: &disk
          id:
          alias:
          description:
          format: {replace: true}
          sparse: {replace: true}
          content_type: {replace: true}
          shareable:
          backup:
          wipe_after_delete:
          propagate_errors:
          storage_domain_id: {wire: "storage_domains[].id", type: string}
          disk_profile_id: {volatile: true}
          quota_id: {volatile: true}
          total_size: {computed: true, volatile: true}
          status: {volatile: true}
        size: {wire: provisioned_size, codec: size}
        lun_id: {wire: "lun_storage.logical_units[].id", type: string, replace: true}
        lun_address: {local: true, replace: true}
        lun_port: {local: true, type: int, replace: true, min: 1, max: 65535}
        lun_target: {local: true, replace: true}
        actual_size: {extra: true, wire: true_size, type: int, computed: true, volatile: true}

