data.import_metadata:
  .: >-
    What an OVA or OVF file on a storage holds: the VM's settings, and the disks that `disk.import_from` can take.
    It needs `Datastore.Audit` or `Datastore.AllocateSpace` on the storage.
  id: The same as `file_id`.
  node_name: The node that reads the file.
  file_id: The file's volume id, as in `local:import/appliance.ova`.
  name: The VM's name.
  cores: The number of CPU cores.
  memory: The memory in MiB.
  os_type: The value for the VM's `operating_system.type`.
  bios: "`seabios`, or `ovmf` for a VM that boots with EFI and so needs an `efi_disk`."
  boot_order: The interfaces of the disks, in the order in which they boot.
  disks: The disks, in boot order.
  disks.interface: The slot that the disk had, such as `scsi0`.
  disks.import_from: The value for a VM's `disk.import_from`.
  disks.size: The size that the guest sees in GiB, rounded up, if the file states it.
  network_models: The model of each network device, such as `vmxnet3`.
  warnings: The cluster's remarks on the import, such as `efi-state-lost`.
