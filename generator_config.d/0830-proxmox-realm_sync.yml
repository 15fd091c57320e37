    realm_sync:
      create: POST /access/domains/{realm}/sync
      update: POST /access/domains/{realm}/sync
      read: GET /access/domains/{realm}
      id: "{realm}"
      attributes:
        scope: &access_sync_option {unread: true, always: true}
        remove_vanished: *access_sync_option
        enable_new: *access_sync_option
        dry_run: *access_sync_option
        full: &access_old_sync_option {unread: true, always: true, deprecated: Use remove_vanished instead.}
        purge: *access_old_sync_option

