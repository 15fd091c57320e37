vm:
  node_names: >-
    The nodes that the VM may be on. Set either this or `node_name`. A new VM goes to the one with the most free
    memory that is online and has its storages, images and bridges. A move among them is not drift. A VM on any other
    node is migrated into the set, without `migrate`; see [Evacuating a node](../guides/evacuating-a-node.md).
  restore: >-
    Makes the VM from a backup. It gets its own MAC addresses and UUID, and not the cloud-init image of its source.
    This conflicts with `clone`. Removing the block later changes only the state.
  restore.datastore_id: >-
    The storage on which the disks are restored. `""` puts each where it was. To move a disk later, set
    `disk.datastore_id`.

container:
  node_names: >-
    The nodes that the container may be on. Set either this or `node_name`. A new container goes to the one with the
    most free memory that is online and has its storages, template and bridges. A move among them is not drift. A
    container on any other node is migrated into the set with a restart, without `migrate`; see
    [Evacuating a node](../guides/evacuating-a-node.md).
  restore: >-
    Makes the container from a backup. It gets its own MAC addresses. A mount point that the backup left out comes
    back empty. This conflicts with `clone`. Removing the block later changes only the state.
  restore.datastore_id: >-
    The storage on which the volumes are restored. `""` uses `disk.datastore_id`, or else the storage that the root
    volume was on.

"*":
  restore.backup_file_id: >-
    The backup, such as `local:backup/vzdump-qemu-100-2026_01_31-02_00_00.vma.zst`. The data source `proxmox_backups`
    lists them. `timeout_clone` limits the restore.
