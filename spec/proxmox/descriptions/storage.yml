storage_directory:
  .: A storage that keeps files in a directory of the nodes. A destroy takes it out of the cluster's configuration and leaves its data.
  <<: &files
    <<: &backups
      <<: &storage
        id: The storage's id, by which disks and files name it.
        content: The content types that it may hold, chosen from `images`, `rootdir`, `iso`, `vztmpl`, `backup`, `snippets` and `import`. Block storages hold only the first two.
        disable: Switch the storage off, keeping its settings.
        nodes: The nodes that may use it. Empty means all.
        shared: Whether all its nodes see the same data, so that a migration copies nothing.
      backups: Which of a guest's backups are kept when a job prunes them. Without the block, those settings are left alone.
      backups.keep_all: Keep every backup. It cannot be combined with the other `keep_` attributes.
      backups.keep_last: Keep this many of the newest backups.
      backups.keep_hourly: Keep the last backup of this many hours.
      backups.keep_daily: Keep the last backup of this many days.
      backups.keep_weekly: Keep the last backup of this many weeks.
      backups.keep_monthly: Keep the last backup of this many months.
      backups.keep_yearly: Keep the last backup of this many years.
      backups.max_protected_backups: How many protected backups one guest may have here, or -1 for any number.
    create_base_path: Make the storage's directory if it is missing.
    create_subdirs: Make the usual directories for each content type inside it.
    preallocation: How much of a new `raw` or `qcow2` disk is written at once.
  path: The directory's absolute path, without a slash at its end.
storage_nfs:
  .: A storage on an NFS export, which each node mounts. A destroy takes it out of the cluster's configuration and leaves its data.
  <<: &mounted
    <<: *files
    options: Mount options, separated by commas.
    server: The server's name or address.
    snapshot_as_volume_chain: Keep each snapshot in a volume of its own, instead of inside the disk's file.
  export: The export's path on the server.
storage_cifs:
  .: A storage on an SMB share, which each node mounts. A destroy takes it out of the cluster's configuration and leaves its data.
  <<: *mounted
  domain: The Windows domain or workgroup of the user.
  password: The user's password. Set this or `password_wo`.
  share: The share's name.
  subdirectory: The directory inside the share to use, starting with a slash.
  username: The user to log in as.
storage_pbs:
  .: A datastore of a Proxmox Backup Server, as a storage for backups. A destroy leaves the backups, but deletes the cluster's copy of their encryption key.
  <<: *backups
  content: What it may hold, which can only be `backup`.
  datastore: The datastore's name on the server.
  encryption_key: The key that encrypts backups before they leave the node, as the JSON of its key file.
  encryption_key_fingerprint: The fingerprint of the key in use.
  fingerprint: The SHA-256 fingerprint of the server's certificate, if the nodes do not trust that by themselves.
  generate_encryption_key: Have the cluster make an encryption key. Each replacement makes another.
  generated_encryption_key: The key that the cluster made, which it returns only once. Keep a copy elsewhere, since no backup can be read without it.
  namespace: The namespace inside the datastore.
  password: The user's password or the token's secret. Set this or `password_wo`.
  server: The server's name or address.
  username: The user or token to log in as, such as `backup@pbs`.
storage_lvm:
  .: A storage that makes each disk a logical volume of an existing LVM volume group. A destroy leaves the volumes.
  <<: *storage
  volume_group: &volume_group The volume group's name.
  wipe_removed_volumes: Overwrite a volume with zeros when it is deleted.
storage_lvmthin:
  .: A storage that makes each disk a thin volume of an existing LVM thin pool. A destroy leaves the volumes.
  <<: *storage
  thin_pool: The thin pool's name.
  volume_group: *volume_group
storage_zfspool:
  .: A storage that makes each disk a volume of an existing ZFS pool. A destroy leaves the volumes.
  <<: *storage
  blocksize: The block size of new volumes, such as `16k`.
  thin_provision: Reserve no space for new volumes.
  zfs_pool: The pool or dataset, such as `tank/guests`.

backup_job:
  .: A schedule on which guests are backed up. Choose the guests with `vmid`, `pool` or `all`. A destroy leaves the backups.
  id: The job's name.
  schedule: When it runs, as a calendar event such as `daily` or `mon..fri 21:00`.
  storage: The storage that takes the backups.
  enabled: Whether it runs.
  all: Back up every guest.
  vmid: The ids of the guests to back up.
  pool: Back up the guests of this pool.
  node: Back up only the guests that are on this node.
  mode: What happens to a running guest during its backup.
  compress: How the backup is compressed; `0` is not at all and `1` is `lzo`.
  bwlimit: The highest speed in KiB/s, or 0 for no limit.
  ionice: The priority of its disk access, from 0 (first) to 8 (only when idle).
  pigz: How many threads compress with `gzip`. 1 means half of the cores, and 0 plain gzip.
  zstd: How many threads compress with `zstd`. 0 means half of the cores.
  exclude_path: Patterns of paths to leave out of containers' backups.
  stdexcludes: Leave temporary files and logs out of containers' backups.
  fleecing: Buffers a VM's overwritten blocks nearby, so that a slow backup does not slow the VM.
  fleecing.enabled: Whether to buffer.
  fleecing.storage: The storage of the buffer.
  performance: Tunes how the backup reads.
  performance.max_workers: How many reads of a VM's disks run at once.
  performance.pbs_entries_max: How many of a container's directory entries may be held in memory.
  pbs_change_detection_mode: How a container's changed files are found, for a Proxmox Backup Server.
  lockwait: How many minutes to wait for another backup on the node to end.
  stopwait: How many minutes to wait for a guest to stop.
  mailnotification: When mail is sent.
  mailto: The addresses or users that get mail.
  notes_template: The note on each backup, in which `{{guestname}}`, `{{vmid}}`, `{{node}}` and `{{cluster}}` are filled in.
  protected: Protect the backups from pruning and deletion.
  prune_backups: Which backups to keep, as in `{ keep-daily = 7 }`, instead of what the storage says. `{}` goes back to the storage's rule.
  maxfiles: How many backups of each guest to keep. `prune_backups` has taken its place.
  remove: Prune older backups after each run.
  repeat_missed: Run as soon as possible when a node was off at the scheduled time.
  script: A program on the node that is called at each phase. Only root@pam may set it.
  tmpdir: The directory for temporary files. Only root@pam may set it.
  starttime: Has no effect, because Proxmox VE refuses it together with `schedule`.

replication:
  .: A job that keeps a copy of a guest's ZFS disks on another node. A destroy deletes the copy, and waits for that. A job never copies a `proxmox_disk`, and warns of one that the guest has on local storage.
  id: The guest's id and the job's number, as in `100-0`.
  target: >-
    The node that gets the copy. If the guest moves to that node, the job reverses its direction, which causes no
    diff.
  actual_target: The node that gets the copy now.
  type: The kind of job.
  schedule: When it runs, as a calendar event. Without one it runs every 15 minutes.
  rate: The highest speed in MB/s.
  comment: Free text.
  disable: Pause the job.
  guest: The guest's id.
  jobnum: The job's number.
  source: The node that the guest was on when last seen.
data.replications:
  remove_job: Set while the job is being removed; `full` if its copy goes too.

node_disk_zfs:
  .: A ZFS pool on unused disks of a node. A destroy, or a replacement, deletes the pool with all its data.
  id: The node and the name, as in `pve/tank`.
  node_name: The node's name.
  name: The pool's name.
  devices: The disks, such as `/dev/sdb`.
  raidlevel: How the disks are combined.
  draid_config: The layout of a `draid` pool.
  draid_config.data: How many disks of each group hold data.
  draid_config.spares: How many disks' worth of space is kept spare.
  ashift: The sector size as a power of two; 12 is 4 KiB.
  compression: How data is compressed.
  add_storage: Also add a storage of the same name when the pool is made.
  cleanup_config: On destroy, also take the node out of the storages on this pool, and remove those that have no other node.
  cleanup_disks: On destroy, also wipe the disks, so that they can be used again.
  state: The pool's health, such as `ONLINE` or `DEGRADED`.
  errors: What ZFS says about damaged data.

ceph_pool:
  .: A pool of the cluster's own Ceph. A destroy, or a replacement, deletes the pool with all its data.
  id: The node and the name, as in `pve/guests`.
  node_name: The node that requests go to. Any node with Ceph will do, and a change does nothing to the pool.
  name: The pool's name.
  application: What uses the pool.
  size: How many copies of each object are kept.
  min_size: How many copies must be available for the pool to accept I/O.
  crush_rule: The name of the rule that places the copies.
  erasure_coding: >-
    Stores data with erasure coding instead of full copies, as in `k=2,m=1`. This creates two pools, `<name>-data` and
    `<name>-metadata`. `size`, `min_size` and `crush_rule` then apply to the metadata pool.
  pg_autoscale_mode: Whether Ceph adjusts `pg_num` by itself. Leave `pg_num` out when it does.
  pg_num: How many placement groups the pool has.
  pg_num_min: The fewest placement groups that Ceph may choose.
  target_size: How much the pool is expected to hold, in bytes or as in `"500G"`.
  target_size_ratio: How much it is expected to hold, as a weight against other pools. This wins over `target_size`.
  add_storages: Also add a storage of the same name when the pool is made. A later change has no effect.
  force_destroy: Let a destroy go ahead although the pool holds disks.
  remove_ecprofile: On destroy, also remove the erasure code profile.
  remove_storages: On destroy, also remove the storages on this pool.
data.ceph_status:
  .: Reports the health of the cluster's own Ceph.
  id: The same as `fsid`.
  node_name: The node to ask, if not the one that the provider talks to.
  fsid: The Ceph cluster's UUID.
  health_status: "`HEALTH_OK`, `HEALTH_WARN` or `HEALTH_ERR`."
  quorum_names: The monitors that form the quorum.

oci_image:
  .: A container image that a node pulls from an OCI registry and stores as a container template. Its `id` is known in the plan.
  id: The volume id, as in `local:vztmpl/alpine_3.22.tar`.
  node_name: The node that pulls the image.
  datastore_id: The storage, which must take `vztmpl` content.
  reference: The image and its tag, as in `docker.io/library/alpine:3.22`.
  file_name: The name to store it under, ending in `.tar`; by default made from the last part of `reference`.
  overwrite: Pull again when the size of the stored file has changed.
  overwrite_unmanaged: Replace a file of the same name that is already there, instead of failing.
  upload_timeout: How many seconds the pull may take.
  size: The stored file's size in bytes.
  outdated: Whether a refresh found that the image must be pulled again.
