snapshot:
  .: >-
    A snapshot of a VM or a container, without its memory. The guest keeps running. Destroying the resource deletes the
    snapshot and leaves the guest as it is. To go back to it, see the action `proxmox_guest_rollback`.
  id: The guest's id and the snapshot's name, as in `100/before_upgrade`.
  node_name: &node A node of the cluster. It is not needed, because the guest is found on whichever node it is.
  vm_id: &guest The id of the VM or container.
  name: The snapshot's name. It has 2 to 40 letters, digits, underscores and dashes, and starts with a letter.
  description: A note about the snapshot.
  created_at: &taken When the snapshot was taken, in RFC 3339 form.
  actual_node_name: The node that the guest is on.
  snapshot_identity: How the provider tells this snapshot from a later one with the same name. Its form may change.

data.snapshots:
  .: Lists the snapshots of a VM or a container, newest first.
  vm_id: *guest
  node_name: *node
  name_regex: Lists only the snapshots whose name matches this regular expression.
  snapshots: The snapshots, newest first.
  names: Their names, in the same order.
  name: The snapshot's name.
  description: The note about it.
  parent: The name of the snapshot that it follows, if any.
  created_at: *taken
  include_memory: Whether it holds the memory of the running VM.

data.backups:
  .: >-
    Lists the backups of VMs and containers, newest first. By default it searches every storage of every node. The login
    needs `Datastore.AllocateSpace` on the storage and `VM.Backup` on the guest to see a backup.
  notes_regex: Lists only the backups whose notes match this regular expression.
  backups: The backups, newest first.
  ids: Their volume ids, in the same order.
  id: Always `backups`.
  backups.id: The archive's volume id, as `restore.backup_file_id` takes it.
  node_name: The node on which the archive can be read.
  datastore_id: The storage that holds the archive.
  vm_id: The id of the guest that was backed up. That guest may no longer exist.
  guest_type: Whether it is a backup of a VM (`qemu`) or of a container (`lxc`).
  created_at: When the backup was made, in RFC 3339 form.
  file_size: The archive's size in bytes.
  file_format: The archive's format, such as `vma.zst`.
  notes: The notes that are stored with it.
  protected: Whether it is protected from being pruned or deleted.
