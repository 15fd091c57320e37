    backup_job:
      prefix: proxmox_
      path: /cluster/backup
      item: /cluster/backup/{id}
      members: listed
      omitted: clears
      required: [id, schedule, storage]
      include: [exclude_path, lockwait, maxfiles, node, notes_template, pbs_change_detection_mode, pigz, pool, script, stopwait, tmpdir, zstd,
        fleecing.storage, performance.max_workers, performance.pbs_entries_max]
      inherit: [bwlimit, compress, enabled, ionice, mailnotification, mode, protected, remove, repeat_missed, stdexcludes, fleecing.enabled]
      attributes:
        all: {inherit: true, volatile: true}
        fleecing: {object: single}
        mailto: {type: list(string)}
        performance: {object: single}
        prune_backups: {wire: prune-backups, codec: "pairs:=", inherit: true}
        starttime: {local: true, deprecated: It has no effect; write the time in schedule.}
        vmid: {type: list(string), unordered: true}

