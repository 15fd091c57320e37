    storage_domain:
      overlay: storage_domain
      effects: true
      path: /storagedomains
      item: /storagedomains/{id}
      timeout: 60m
      members: listed
      required: [name, storage_type]
      replace: [type, storage_type, storage_address, storage_path, storage_vfs_type, storage_target, storage_port]
      clears: [description, comment]
      secret: [storage_password]
      unread: [storage_override_luns, storage_username]
      include: [backup, critical_space_action_blocker, discard_after_delete, warning_low_space_indicator, wipe_after_delete,
        storage_mount_options, storage_nfs_version, storage_nfs_retrans, storage_nfs_timeo]
      computed: [available, used, committed, master, storage_format]
      volatile: [status, master]
      needs:
        storage_type=iscsi: [storage_port, storage_target]
        storage_type=iscsi|fcp: [discard_after_delete, lun_ids]
        storage_type=nfs: [storage_nfs_retrans, storage_nfs_timeo, storage_nfs_version]
        storage_type=posixfs|glusterfs: [storage_vfs_type]
        storage_type=nfs|posixfs|glusterfs: [storage_mount_options]
      defaults: {type: data}
      attributes:
        data_center_id:
        maintenance: *maintenance
        host_id: {local: true}
        lun_ids: {wire: "storage.logical_units[].id", type: set(string)}
        format: {local: true, type: bool, default: false}
        force_detach: {local: true, type: bool, default: false}
      lookup: [id, name, data_center_id, type]
      listing: storage_domains

