    storage_directory: &storage
      path: /storage
      item: /storage/{id}
      constants: {type: dir}
      members: listed
      omitted: clears
      attributes:
        <<: &file_storage_attributes
          <<: &backup_storage_attributes
            <<: &storage_attributes
              id: storage
              content: {type: set(string), inherit: true}
              disable: {default: false}
              nodes: {type: set(string), inherit: true, absent: ","} # none reads as []
              shared: {computed: true, absent: "0"}
            backups: {block: single, inherit: true}
            backups.keep_all: {wire: prune-backups.keep-all, codec: flag, default: false}
            backups.keep_last: prune-backups.keep-last
            backups.keep_hourly: prune-backups.keep-hourly
            backups.keep_daily: prune-backups.keep-daily
            backups.keep_weekly: prune-backups.keep-weekly
            backups.keep_monthly: prune-backups.keep-monthly
            backups.keep_yearly: prune-backups.keep-yearly
            backups.max_protected_backups: {exact: true}
          create_base_path: {default: true}
          create_subdirs: {default: true}
          preallocation:
        path: {required: true, pattern: "^(/[^/]+)+$"}
        shared: {default: true, absent: "0"}
