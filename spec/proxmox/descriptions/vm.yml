vm:
  .: >-
    A QEMU virtual machine with its disks, network devices and cloud-init settings. Changes are made in place,
    and the plan announces any restart. On a VM that was made without `clone`, the defaults below count as declared,
    at the top level and inside each block that is written. A clone or an imported VM keeps what it has for every
    attribute that is omitted.
  id: The VM's id, as text.
  node_name: The node that the VM belongs on. Changing it needs `migrate`, unless the VM is already there.
  vm_id: The VM's id in the cluster. Omitted, a free one is chosen.
  name: The VM's name, which must be a DNS name. Cloud-init gives it to the guest as its host name.
  description: Notes that the web interface shows, in Markdown.
  tags: The VM's tags. Their order and case make no difference.
  pool_id: The pool that the VM is in. Omitted, membership is left alone; changing it to `""` takes the VM out of its pool.
  started: Whether the VM runs. A paused or hibernated VM is resumed. A template ignores it.
  template: Whether the VM is a template. Turning it on shuts the VM down and converts it, which cannot be undone.
  on_boot: Whether the VM starts when its node boots.
  protection: Whether Proxmox VE refuses to remove the VM and its disks. Destroy never lifts it.
  acpi: Whether the VM has ACPI, which a clean shutdown needs unless a guest agent answers.
  tablet_device: Whether the VM has a USB tablet, which keeps the console's pointer in step.
  bios: The firmware. `ovmf` is UEFI, and wants an `efi_disk`.
  machine: The emulated chipset and its options, such as `q35` or `q35,viommu=intel`. `""` is the engine's choice. On Windows, Proxmox VE pins its version, which is no drift.
  scsi_hardware: The model of the SCSI controller.
  keyboard_layout: The keyboard layout of the VNC console.
  boot_order: The slots to boot from, first to last. Omitted, a new VM boots from its CD drive, its first disks and then `net0`.
  hotplug: What can be changed while the VM runs, as a comma-separated choice of `disk`, `network`, `usb`, `memory`, `cpu` and `cloudinit`. `0` is nothing, and `1` is `network,disk,usb`.
  kvm_arguments: Extra arguments for the QEMU process. Only root@pam may set them.
  hook_script_file_id: The snippet that the node runs as the VM starts and stops. Only root@pam may set it.
  allow_ksm: Whether the node may merge this VM's memory pages with identical ones.
  kvm: Whether the VM uses hardware virtualisation. Without it the CPU is emulated.
  localtime: Whether the VM's clock shows local time instead of UTC.
  migrate_downtime: The longest pause that a live migration may cause, in seconds.
  migrate_speed: The highest speed of a migration in MB/s. 0 is no limit.
  shares: The VM's weight when the node shares out spare memory by ballooning. 0 leaves the VM out of that.
  vmstatestorage: The storage for the VM's memory in snapshots and hibernation.

  migrate: Whether the VM is migrated to `node_name` when it is elsewhere. Without it, a VM that moved is left where it is, with a warning.
  keep_unmanaged_devices: Whether disks and network devices that no block declares are all left alone, even those added by hand.
  reboot: Whether a new VM is restarted once after its first start.
  reboot_after_update: '`false` means `restart = "never"`, unless `restart` is set.'
  restart: Whether an apply may restart the VM. With `never`, changes that need a restart stay pending. Omitted, the provider's `restart` counts.
  restart_group: VMs with the same group restart one at a time, each after the last one runs and has its address. A failure stops the rest.
  restart_triggers: Any change of this map restarts the VM. Its first value is only recorded.
  shutdown_timeout: How long a clean shutdown may take, such as `"5m"`. Omitted, `timeout_shutdown_vm` counts.
  force_stop: Whether power is cut when a clean shutdown runs out of time. Omitted, only destroy does that.
  stop_on_destroy: Whether destroy cuts the power at once, without asking the guest to shut down.
  purge_on_destroy: Whether destroy also takes the VM out of backup jobs, replication and HA.
  delete_unreferenced_disks_on_destroy: Whether destroy also deletes volumes that are named with the VM's id and that its configuration does not list.
  timeout_clone: How many seconds cloning may take.
  timeout_create: How many seconds creating the VM may take. It also bounds each change of its configuration, and the wait for a backup's lock.
  timeout_migrate: How many seconds a migration may take.
  timeout_move_disk: How many seconds moving a disk to another storage may take.
  timeout_reboot: Has no effect, since a restart is a shutdown and a start with limits of their own.
  timeout_shutdown_vm: How many seconds a clean shutdown may take, unless `shutdown_timeout` is set.
  timeout_start_vm: How many seconds starting the VM may take.
  timeout_stop_vm: How many seconds cutting the power may take.

  guest_identity: What tells this guest from a later one that reuses its id. It is for the provider alone, and its form may change.
  restart_count: How many restarts plans have announced. A plan that raises it restarts the VM; one that leaves it unknown may.
  pending_changes: The attributes whose value waits for the VM's next boot.
  ip_address: The first address at which other machines can reach one of the VM's own network devices, IPv4 first. It needs the guest agent.
  ipv4_addresses: The IPv4 addresses of each interface that the guest agent reports, loopback included.
  ipv6_addresses: The IPv6 addresses of each interface that the guest agent reports, loopback included.
  network_interface_names: The name of each interface that the guest agent reports.
  mac_addresses: The MAC address of each interface that the guest agent reports, or without one of each network device. To choose one, set `network_device.mac_address`.

  agent: The QEMU guest agent, which reports addresses and shuts the guest down.
  agent.enabled: Whether the VM has a channel for the agent. With it, an apply that starts the VM waits for an address.
  agent.trim: Whether the guest trims its file systems after a disk was moved or the VM migrated.
  agent.type: The kind of port that the agent listens on.
  agent.timeout: How long an apply waits for an address. Running out is a warning.
  agent.wait_for_ip: Which address to wait for. Omitted, any usable one will do.
  agent.wait_for_ip.disabled: Whether the agent is never asked for addresses.
  agent.wait_for_ip.ipv4: Whether to wait for an IPv4 address.
  agent.wait_for_ip.ipv6: Whether to wait for an IPv6 address.

  amd_sev: Memory encryption with AMD SEV. Only root@pam may set it.
  amd_sev.type: The variant, which is `std`, `es` or `snp`.
  amd_sev.allow_smt: Whether an SNP guest may run on a node with simultaneous multithreading.
  amd_sev.kernel_hashes: Whether the kernel's hashes are part of the measured launch.
  amd_sev.no_debug: Whether debugging the guest is forbidden.
  amd_sev.no_key_sharing: Whether sharing the key with other guests is forbidden.

  audio_device: A sound card.
  audio_device.device: The card's model.
  audio_device.driver: Where the sound goes.
  audio_device.enabled: Whether the VM has the card.

  cdrom: A CD drive.
  cdrom.file_id: The ISO image in the drive, such as `local:iso/debian.iso`. `none` is an empty drive; `cdrom` and `""` are the node's own.
  cdrom.interface: The drive's slot.
  cdrom.enabled: Has no effect.

  clone: The VM or template to copy. Removing the block only forgets where the VM came from.
  clone.vm_id: The id of the source.
  clone.full: Whether the disks are copied. Otherwise they are linked to those of the source, which must be a template.
  clone.node_name: The node of the source. It is found without this.
  clone.datastore_id: The storage for the disks of a full clone, when it is made. To move a disk later, set `disk.datastore_id`.
  clone.retries: Has no effect, since a clone that meets a lock or a taken id is tried again until `timeout_clone`.

  cpu: The processors.
  cpu.cores: The cores of each socket.
  cpu.sockets: The number of sockets.
  cpu.type: The CPU model that the guest sees, such as `x86-64-v2-AES` or `host`.
  cpu.flags: CPU features to turn on or off, such as `+aes` or `-pcid`.
  cpu.hotplugged: How many of the cores are plugged in. 0 is all.
  cpu.limit: The most CPU time that the VM gets, in cores. 0 is no limit.
  cpu.units: The VM's weight when the node shares out CPU time.
  cpu.numa: Whether the guest sees a NUMA topology, which plugging in memory needs.
  cpu.affinity: The node's cores that the VM may run on, such as `0-3,8`. Only root@pam may set it.
  cpu.architecture: The emulated architecture. Only root@pam may set another than `x86_64`.

  disk: >-
    A disk, known by its slot. Removing the block detaches the disk and keeps its data, and removing that of the
    boot disk only forgets it. Once any disk is declared, one that is added by hand is detached.
  disk.interface: The disk's slot, such as `scsi0`, `virtio1`, `sata0` or `ide0`.
  disk.datastore_id: The storage of the disk. Changing it moves the disk. `""` passes the node's device in `path_in_datastore` through.
  disk.size: The least size in GiB. A smaller disk is grown, a larger one accepted, and none can shrink. Omitted, a new disk has 8 GiB.
  disk.actual_size: The disk's real size in GiB.
  disk.active: Whether the disk is in its slot. It reads `false` after someone detached or deleted it.
  disk.file_format: The format of the disk's volume. It changes only together with `datastore_id`.
  disk.path_in_datastore: The name of the disk's volume. Set it to attach one that exists, such as a `proxmox_disk`.
  disk.file_id: The image that a new disk is filled from. `import` content needs only an API token; `iso` content needs SSH or root@pam. Changing it leaves an existing disk as it is.
  disk.import_from: Another name for `file_id`.
  disk.delete_on_remove: Whether removing the block deletes the disk, and replacing the VM may. Apply it before the block is removed.
  disk.aio: How QEMU does asynchronous I/O.
  disk.backup: Whether backups include the disk.
  disk.cache: How the node caches the disk.
  disk.discard: Whether blocks that the guest trims are given back to the storage.
  disk.iothread: Whether the disk has an I/O thread of its own. It is ignored on SATA and IDE.
  disk.queues: The number of request queues of a SCSI disk. 0 is the engine's choice.
  disk.replicate: Whether replication jobs include the disk.
  disk.serial: The serial number that the guest sees.
  disk.ssd: Whether the guest sees a solid-state drive. It is ignored on VirtIO.
  disk.speed: Limits on the disk's throughput. 0 is no limit.
  disk.speed.read: The limit on reading, in MB/s.
  disk.speed.read_burstable: The limit on reading in a burst, in MB/s.
  disk.speed.write: The limit on writing, in MB/s.
  disk.speed.write_burstable: The limit on writing in a burst, in MB/s.
  disk.speed.iops_read: The limit on reads a second.
  disk.speed.iops_read_burstable: The limit on reads a second in a burst.
  disk.speed.iops_write: The limit on writes a second.
  disk.speed.iops_write_burstable: The limit on writes a second in a burst.

  efi_disk: The volume that holds the UEFI variables. Removing the block detaches it.
  efi_disk.datastore_id: The storage of the volume. Changing it moves the volume.
  efi_disk.file_format: The format of the volume.
  efi_disk.type: The size of the variable store; Secure Boot needs `4m`. A change makes a new volume, and detaches the old one.
  efi_disk.pre_enrolled_keys: Whether the store starts with the usual Secure Boot keys. A change makes a new volume, and detaches the old one.

  hostpci: A PCI device of the node, passed through.
  hostpci.device: The device's slot, such as `hostpci0`.
  hostpci.id: The device's PCI address. Only root@pam may set it; others use `mapping`.
  hostpci.mapping: The name of the cluster's mapping for the device.
  hostpci.mdev: The type of mediated device to make.
  hostpci.pcie: Whether the guest sees a PCI Express device, which needs a `q35` machine.
  hostpci.rombar: Whether the guest sees the device's ROM.
  hostpci.rom_file: A ROM image to use instead, below `/usr/share/kvm/`. Only root@pam may set it.
  hostpci.xvga: Whether the device is the VM's primary graphics card.

  initialization: Cloud-init. A change restarts nothing, and reaches the guest at its next boot.
  initialization.datastore_id: The storage of the cloud-init drive. It is not used with `user_data`, `vendor_data` or `network_data`.
  initialization.file_format: The format of the cloud-init drive.
  initialization.interface: The slot of the cloud-init drive or image. Omitted, it stays where it is, or else takes `ide2` if that is free.
  initialization.type: The layout of the cloud-init drive or image. Omitted, it is `configdrive2` for Windows and otherwise `nocloud`. An image cannot be `opennebula`.
  initialization.upgrade: Whether the guest upgrades its packages on first boot. Omitted, it does.
  initialization.user_data_file_id: A snippet that takes the place of the generated user data, `user_account` and the host name included.
  initialization.vendor_data_file_id: A snippet with vendor data.
  initialization.network_data_file_id: A snippet that takes the place of the generated network configuration.
  initialization.meta_data_file_id: A snippet that takes the place of the generated metadata.
  initialization.user_data: >-
    The text of the user data, which needs only an API token. With this, `vendor_data` or `network_data`, the VM gets a
    [cloud-init image](../guides/cloud-init.md) of its own instead of a cloud-init drive. The image also carries the host
    name, `ip_config`, `dns` and `user_account`. A change to any of them makes the guest run its first-boot set-up again.
    The text may be in base64, with or without gzip. Whoever may attach ISO images from `iso_datastore_id` can read it.
  initialization.vendor_data: The text of the vendor data, which Windows does not read; see `user_data`.
  initialization.network_data: The text of the network configuration, which takes the place of `ip_config` and `dns`; see `user_data`.
  initialization.iso_datastore_id: The storage of the cloud-init image. Omitted, it is a shared storage that takes ISO images, or else one of the node's own.
  initialization.iso_file_id: The volume id of the VM's own cloud-init image, if there is one. The image is deleted once no guest or snapshot names it.
  initialization.dns: The guest's name resolution. Omitted, a guest with a static address gets the node's.
  initialization.dns.domain: The search domain. A single space keeps the node's from the guest.
  initialization.dns.servers: The addresses of the name servers.
  initialization.ip_config: The addresses of one network device. The first block is for `net0`, the second for `net1`, and so on.
  initialization.ip_config.ipv4: The device's IPv4 settings.
  initialization.ip_config.ipv4.address: An address with its prefix length, such as `192.0.2.10/24`, or `dhcp`.
  initialization.ip_config.ipv4.gateway: The default gateway, for a static address.
  initialization.ip_config.ipv6: The device's IPv6 settings.
  initialization.ip_config.ipv6.address: An address with its prefix length, or `dhcp`, or `auto` for SLAAC.
  initialization.ip_config.ipv6.gateway: The default gateway, for a static address.
  initialization.user_account: The guest's first user.
  initialization.user_account.username: The user's name. `""` is the image's own default user.
  initialization.user_account.password: The user's password, or its crypt hash. The engine never reports it, so only its removal shows as drift.
  initialization.user_account.keys: The user's public SSH keys. An item may be a whole key file, whose comment lines are left out.

  memory: The VM's memory.
  memory.dedicated: The most memory that the VM has, in MiB.
  memory.floating: The least memory that ballooning leaves the VM, in MiB. 0 turns ballooning off. An inherited value is lowered to fit `dedicated`.
  memory.shared: The size of the memory that is shared with the node, in MiB. Only root@pam may set it.
  memory.hugepages: The size of the huge pages that back the memory, in MiB. Only root@pam may set it.
  memory.keep_hugepages: Whether the huge pages stay allocated while the VM is stopped. Only root@pam may set it.

  network_device: A network device. Once any is declared, one that is added by hand is removed.
  network_device.interface: The device's slot, such as `net2`. Omitted, it follows the block's position, so removing or reordering blocks shifts devices.
  network_device.enabled: Whether the VM has the device. It reads `false` after someone removed it.
  network_device.bridge: The bridge or VNet that the device is connected to.
  network_device.model: The emulated card.
  network_device.mac_address: The device's MAC address. Omitted, it gets one that it then keeps.
  network_device.vlan_id: The VLAN tag of the device's traffic. 0 is none.
  network_device.trunks: The VLANs that pass through tagged, such as `10;20`.
  network_device.firewall: Whether the VM's firewall rules apply to the device.
  network_device.disconnected: Whether the device's cable is pulled.
  network_device.mtu: The MTU of a VirtIO device. 1 is the bridge's, and 0 the engine's choice.
  network_device.queues: The number of packet queues of a VirtIO device. 0 is the engine's choice.
  network_device.rate_limit: The limit on the device's traffic, in MB/s. 0 is no limit.

  numa: A NUMA node of the guest.
  numa.device: The node's slot, such as `numa0`.
  numa.cpus: The guest's CPUs on this node, such as `0-3;8`.
  numa.memory: The node's memory in MiB.
  numa.hostnodes: The host's NUMA nodes that back it, such as `0-1`.
  numa.policy: How strictly its memory keeps to `hostnodes`.

  operating_system: What the guest runs.
  operating_system.type: The family that Proxmox VE tunes the VM for, such as `l26` for Linux or `win11`.

  rng: A VirtIO random number generator.
  rng.source: The node's device that feeds it.
  rng.max_bytes: The most bytes that the guest gets in each `period`. 0 is no limit.
  rng.period: The length of that period in milliseconds.

  serial_device: A serial port. The first block is `serial0`, and there may be four.
  serial_device.device: '`socket` for a console, or a device of the node, which only root@pam may set.'

  smbios: What the firmware tells the guest about the machine.
  smbios.family: The product family.
  smbios.manufacturer: The manufacturer.
  smbios.product: The product's name.
  smbios.serial: The serial number.
  smbios.sku: The product's SKU.
  smbios.version: The product's version.
  smbios.uuid: The machine's UUID. Omitted, it gets one that it then keeps.

  startup: The VM's place when its node boots and shuts down. Setting it needs `Sys.Modify` on `/`. -1 leaves a value unset.
  startup.order: VMs start in rising order of this number, and stop in falling order.
  startup.up_delay: How many seconds the next VM waits after this one has started.
  startup.down_delay: How many seconds this VM gets to shut down with its node.

  tpm_state: A TPM, with the volume that holds its state. Removing the block detaches the volume.
  tpm_state.datastore_id: The storage of the volume. Changing it moves the volume while the VM is down.
  tpm_state.version: The TPM's version. A change makes a new, empty TPM, and detaches the old one.

  usb: A USB device of the node, passed through. The first block is `usb0`.
  usb.host: The device's `vendor:product` id or its port, which only root@pam may set; or `spice`.
  usb.mapping: The name of the cluster's mapping for the device.
  usb.usb3: Whether the device is on a USB 3 port.

  vga: The display.
  vga.type: The graphics card, a serial port as the console, or `none`.
  vga.memory: The card's memory in MiB.
  vga.clipboard: '`vnc` shares the clipboard through the VNC console.'

  virtiofs: A directory of the node, shared with the guest. The first block is `virtiofs0`.
  virtiofs.mapping: The name of the cluster's mapping for the directory, which is also the guest's mount tag.
  virtiofs.cache: How the guest caches the directory.
  virtiofs.direct_io: Whether the guest's requests for direct I/O are honoured.
  virtiofs.expose_acl: Whether the guest sees POSIX ACLs.
  virtiofs.expose_xattr: Whether the guest sees extended attributes.

  watchdog: A hardware watchdog.
  watchdog.enabled: Whether the VM has the watchdog.
  watchdog.model: The emulated card.
  watchdog.action: What happens when the guest stops feeding it.
