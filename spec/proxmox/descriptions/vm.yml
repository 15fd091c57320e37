vm:
  .: >-
    A QEMU virtual machine, with its disks, network devices and cloud-init settings. Changes are made in place, and
    the plan announces any restart. If you create the VM without `clone` or `restore`, the provider enforces the
    defaults below as if you had written them, both at the top level and inside each block that you write. A cloned,
    restored or imported VM keeps its current value for every attribute that you omit.
  id: The VM's id, as text.
  node_name: >-
    The node that the VM should be on. To change it, also set `migrate`, unless the VM is already on the new node.
    With `node_names`, leave it out, and it reports where the VM is.
  vm_id: The VM's id in the cluster. If you omit this, a free one is chosen.
  name: The VM's name, which must be a DNS name. Cloud-init gives it to the guest as its host name.
  description: Notes that the web interface shows, in Markdown.
  tags: The VM's tags. Their order and case make no difference.
  pool_id: >-
    The pool that the VM is in. If you omit this, the provider leaves pool membership alone. Changing it to `""` takes
    the VM out of its pool.
  started: >-
    Whether the VM should be running. If it is paused or hibernated, the provider resumes it. This is ignored for a
    template.
  template: Whether the VM is a template. Turning it on shuts the VM down and converts it, which cannot be undone.
  on_boot: Whether the VM starts when its node boots.
  protection: >-
    Whether Proxmox VE refuses to remove the VM and its disks. The provider never turns this off by itself, so apply
    `false` before you destroy the VM.
  acpi: Whether the VM has ACPI. A clean shutdown needs either ACPI or a guest agent that responds.
  tablet_device: Whether the VM has a USB tablet, which keeps the console's mouse pointer aligned with yours.
  bios: The firmware. `ovmf` is UEFI, and should have an `efi_disk`.
  machine: >-
    The emulated chipset and its options, such as `q35` or `q35,viommu=intel`. With `""`, Proxmox VE chooses. For a
    Windows VM, Proxmox VE adds a version to the value, which causes no diff.
  scsi_hardware: The model of the SCSI controller.
  keyboard_layout: The keyboard layout of the VNC console.
  boot_order: The slots to boot from, first to last. If you omit this, a new VM boots from its CD drive, its first disks and then `net0`.
  hotplug: >-
    The kinds of device that can change while the VM runs, as a comma-separated list of `disk`, `network`, `usb`,
    `memory`, `cpu` and `cloudinit`. `0` means none, and `1` means `network,disk,usb`.
  kvm_arguments: Extra arguments for the QEMU process. Only root@pam may set them.
  hook_script_file_id: The snippet that the node runs as the VM starts and stops. Only root@pam may set it.
  allow_ksm: Whether the node may merge this VM's memory pages with identical ones.
  kvm: Whether the VM uses hardware virtualisation. Without it the CPU is emulated.
  localtime: Whether the VM's clock shows local time instead of UTC.
  migrate_downtime: The longest pause that a live migration may cause, in seconds.
  migrate_speed: The highest speed of a migration in MB/s. 0 is no limit.
  shares: The VM's weight when the node distributes spare memory by ballooning. 0 excludes the VM from that.
  vmstatestorage: The storage for the VM's memory in snapshots and hibernation.

  migrate: >-
    Whether to migrate the VM to `node_name` if it is on another node. Without this, a VM that has moved stays where
    it is, and the plan warns.
  keep_unmanaged_devices: >-
    Whether to keep every disk and network device that you do not declare, including those that someone added by hand.
  reboot: Whether a new VM is restarted once after its first start.
  reboot_after_update: '`false` means `restart = "never"`, unless `restart` is set.'
  restart: >-
    Whether an apply may restart the VM. With `never`, a change that needs a restart waits for the next boot. The
    default is the provider's `restart` argument.
  restart_group: >-
    VMs with the same group name restart one at a time. Each waits until the previous one is running and has its
    address. If one fails, the rest are not restarted.
  restart_triggers: >-
    Arbitrary values. Changing any of them restarts the VM. Setting the attribute for the first time restarts nothing.
  shutdown_timeout: How long a clean shutdown may take, such as `"5m"`. The default is `timeout_shutdown_vm`.
  force_stop: Whether to cut the power if a clean shutdown times out. By default, only a destroy does so.
  stop_on_destroy: Whether destroy cuts the power at once, without asking the guest to shut down.
  purge_on_destroy: Whether destroy also takes the VM out of backup jobs, replication and HA.
  delete_unreferenced_disks_on_destroy: >-
    Whether a destroy also deletes volumes that have the VM's id in their name but are not in its configuration on
    Proxmox VE.
  timeout_clone: How many seconds cloning may take.
  timeout_create: >-
    How many seconds creating the VM may take. The same limit applies to each change of its configuration, and to
    waiting for a backup to release its lock.
  timeout_migrate: How many seconds a migration may take.
  timeout_move_disk: How many seconds moving a disk to another storage may take.
  timeout_reboot: Has no effect. A restart is a shutdown and a start, and each of those has its own timeout.
  timeout_shutdown_vm: How many seconds a clean shutdown may take, unless `shutdown_timeout` is set.
  timeout_start_vm: How many seconds starting the VM may take.
  timeout_stop_vm: How many seconds cutting the power may take.

  guest_identity: >-
    A value by which the provider tells this guest from a later one that reuses its id. Do not rely on it, because its
    form may change.
  restart_count: >-
    The number of restarts that plans have announced. If a plan raises it, the apply restarts the VM. If a plan leaves
    it unknown, the apply may restart the VM.
  pending_changes: The attributes whose new value takes effect at the VM's next boot.
  ip_address: >-
    The VM's first address that other machines can reach, preferring IPv4. Only addresses on the VM's own network
    devices count. It needs the guest agent.
  ipv4_addresses: The IPv4 addresses of each interface that the guest agent reports, loopback included.
  ipv6_addresses: The IPv6 addresses of each interface that the guest agent reports, loopback included.
  network_interface_names: The name of each interface that the guest agent reports.
  mac_addresses: >-
    The MAC address of each interface that the guest agent reports. Without an agent, it lists the MAC address of each
    network device. To choose an address, set `network_device.mac_address`.

  agent: The QEMU guest agent, which reports addresses and shuts the guest down.
  agent.enabled: >-
    Whether the VM has a channel for the agent. If so, an apply that starts the VM waits for it to report an address.
  agent.trim: Whether the guest trims its file systems after a disk was moved or the VM migrated.
  agent.type: The kind of port that the agent listens on.
  agent.timeout: How long an apply waits for an address. If the time runs out, the apply warns and does not fail.
  agent.wait_for_ip: Which kind of address to wait for. By default, any usable address ends the wait.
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

  cdrom: A CD drive. With several, give each its own `interface`. Only the first enters the default boot order.
  cdrom.file_id: >-
    The ISO image in the drive, such as `local:iso/debian.iso`. `none` leaves the drive empty. `cdrom` and `""` pass
    the node's physical drive through.
  cdrom.interface: The drive's slot.
  cdrom.enabled: Has no effect.

  clone: The VM or template to copy. Removing this block later changes only the state.
  clone.vm_id: The id of the source.
  clone.full: Whether the disks are copied. Otherwise they are linked to those of the source, which must be a template.
  clone.node_name: The node of the source. You can omit it, because the provider finds the source by its id.
  clone.datastore_id: >-
    The storage on which a full clone's disks are created. To move a disk later, set `disk.datastore_id`.
  clone.retries: >-
    Has no effect. If a clone fails because of a lock or because its id was taken, the provider retries until
    `timeout_clone` runs out.

  cpu: The processors.
  cpu.cores: The number of cores in each socket.
  cpu.sockets: The number of sockets.
  cpu.type: The CPU model that the guest sees, such as `x86-64-v2-AES` or `host`.
  cpu.flags: CPU features to turn on or off, such as `+aes` or `-pcid`.
  cpu.hotplugged: How many of the cores are plugged in. 0 is all.
  cpu.limit: The most CPU time that the VM gets, in cores. 0 is no limit.
  cpu.units: The VM's weight when the node shares out CPU time.
  cpu.numa: Whether the guest sees a NUMA topology. Hot-plugging memory needs it.
  cpu.affinity: The node's cores that the VM may run on, such as `0-3,8`. Only root@pam may set it.
  cpu.architecture: The emulated architecture. Only root@pam may set a value other than `x86_64`.

  disk: >-
    A disk, identified by its `interface`. Removing the block detaches the disk and keeps its data. Removing the boot
    disk's block leaves that disk attached. If you declare any disk, the provider detaches disks that someone adds by
    hand.
  disk.interface: The disk's slot, such as `scsi0`, `virtio1`, `sata0` or `ide0`.
  disk.datastore_id: >-
    The storage of the disk. Changing it moves the disk. To pass a device of the node through, set this to `""` and
    give the device in `path_in_datastore`.
  disk.size: >-
    The minimum size in GiB. If the disk is smaller, the provider grows it. If it is larger, that causes no diff. A
    disk cannot shrink. A new disk defaults to 8 GiB.
  disk.actual_size: The disk's real size in GiB.
  disk.active: Whether the disk is in its slot. It reads `false` after someone detached or deleted it.
  disk.file_format: The format of the disk's volume. It can change only together with `datastore_id`.
  disk.path_in_datastore: The name of the disk's volume. Set it to attach an existing volume, such as a `proxmox_disk`.
  disk.file_id: The image that a new disk is filled from. `import` content needs only an API token; `iso` content needs SSH or root@pam. Changing it leaves an existing disk as it is.
  disk.import_from: >-
    Another name for `file_id`. Either may name a disk inside an OVA, such as `local:import/app.ova/disk1.vmdk`. The
    node unpacks that on a storage of files that takes the content `images`: the OVA's own if it can, or else another.
    The disk becomes qcow2 where its storage allows, unless `file_format` is set.
  disk.delete_on_remove: >-
    Whether removing this block deletes the disk, instead of detaching it. It also allows an edit that replaces the VM
    to delete the disk. Apply it before you remove the block.
  disk.aio: How QEMU does asynchronous I/O.
  disk.backup: Whether backups include the disk.
  disk.cache: How the node caches the disk.
  disk.discard: Whether blocks that the guest trims are given back to the storage.
  disk.iothread: Whether the disk has an I/O thread of its own. It is ignored on SATA and IDE.
  disk.queues: The number of request queues of a SCSI disk. 0 lets Proxmox VE choose.
  disk.replicate: Whether replication jobs include the disk.
  disk.serial: The serial number that the guest sees.
  disk.ssd: Whether the guest sees a solid-state drive. It is ignored on VirtIO.
  disk.speed: Limits on the disk's throughput. 0 is no limit.
  disk.speed.read: The limit on reading, in MB/s.
  disk.speed.read_burstable: The limit on reading in a burst, in MB/s.
  disk.speed.write: The limit on writing, in MB/s.
  disk.speed.write_burstable: The limit on writing in a burst, in MB/s.
  disk.speed.iops_read: The limit on read operations per second.
  disk.speed.iops_read_burstable: The limit on read operations per second in a burst.
  disk.speed.iops_write: The limit on write operations per second.
  disk.speed.iops_write_burstable: The limit on write operations per second in a burst.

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

  initialization: The cloud-init settings. A change does not restart the VM, and reaches the guest at its next boot.
  initialization.datastore_id: The storage of the cloud-init drive. It is not used with `user_data`, `vendor_data` or `network_data`.
  initialization.file_format: The format of the cloud-init drive.
  initialization.interface: >-
    The slot of the cloud-init drive or image. If you omit this, an existing drive keeps its slot, and a new one uses
    `ide2` if that is free.
  initialization.type: The layout of the cloud-init drive or image. If you omit this, it is `configdrive2` for Windows and otherwise `nocloud`. An image cannot be `opennebula`.
  initialization.upgrade: Whether the guest upgrades its packages on first boot. If you omit this, it does.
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
  initialization.iso_datastore_id: >-
    The storage of the cloud-init image. By default, the provider uses a shared storage that allows ISO images, or
    else a local storage of the node.
  initialization.iso_file_id: The volume id of the VM's own cloud-init image, if there is one. The image is deleted once no guest or snapshot names it.
  initialization.dns: >-
    The guest's DNS settings. If you omit this block, a guest with a static address gets the node's settings.
  initialization.dns.domain: >-
    The search domain. Set it to a single space to stop the guest from getting the node's search domain.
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
  initialization.user_account.password: >-
    The user's password, or its crypt hash. Proxmox VE never reports its value, so the provider notices if it is
    removed, but not if it is changed.
  initialization.user_account.keys: The user's public SSH keys. An item may be a whole key file, whose comment lines are left out.

  memory: The VM's memory.
  memory.dedicated: The VM's maximum memory, in MiB.
  memory.floating: >-
    The minimum memory that ballooning leaves to the VM, in MiB. 0 turns ballooning off. If a clone inherits a value
    above `dedicated`, the provider lowers it.
  memory.shared: The size of the memory that is shared with the node, in MiB. Only root@pam may set it.
  memory.hugepages: The size of the huge pages that back the memory, in MiB. Only root@pam may set it.
  memory.keep_hugepages: Whether the huge pages stay allocated while the VM is stopped. Only root@pam may set it.

  network_device: A network device. If you declare any, the provider removes network devices that someone adds by hand.
  network_device.interface: >-
    The device's slot, such as `net2`. If you omit this, the first block is `net0`, the second is `net1`, and so on.
    Removing or reordering blocks then shifts the devices.
  network_device.enabled: Whether the VM has the device. It reads `false` after someone removed it.
  network_device.bridge: The bridge or VNet that the device is connected to.
  network_device.model: The emulated card.
  network_device.mac_address: >-
    The device's MAC address. If you omit this, the device gets a generated address and keeps it.
  network_device.vlan_id: The VLAN tag of the device's traffic. 0 is none.
  network_device.trunks: The VLANs that pass through tagged, such as `10;20`.
  network_device.firewall: Whether the VM's firewall rules apply to the device.
  network_device.disconnected: Whether the device's virtual cable is unplugged.
  network_device.mtu: The MTU of a VirtIO device. 1 uses the bridge's MTU, and 0 lets Proxmox VE choose.
  network_device.queues: The number of packet queues of a VirtIO device. 0 lets Proxmox VE choose.
  network_device.rate_limit: The limit on the device's traffic, in MB/s. 0 is no limit.

  numa: A NUMA node of the guest.
  numa.device: The node's slot, such as `numa0`.
  numa.cpus: The guest's CPUs on this node, such as `0-3;8`.
  numa.memory: The node's memory in MiB.
  numa.hostnodes: The host's NUMA nodes that back it, such as `0-1`.
  numa.policy: How strictly the node's memory is allocated from `hostnodes`.

  operating_system: What the guest runs.
  operating_system.type: The family that Proxmox VE tunes the VM for, such as `l26` for Linux or `win11`.

  rng: A VirtIO random number generator.
  rng.source: The device on the node that supplies the random bytes.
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
  smbios.uuid: The machine's UUID. If you omit this, the VM gets a generated UUID and keeps it.

  startup: >-
    When the VM starts and stops, relative to other guests, as its node boots and shuts down. Setting it needs
    `Sys.Modify` on `/`. Use -1 to leave a value unset.
  startup.order: VMs start in ascending order of this number, and stop in descending order.
  startup.up_delay: How many seconds the next VM waits after this one has started.
  startup.down_delay: How many seconds this VM gets to shut down with its node.

  tpm_state: A TPM, with the volume that holds its state. Removing the block detaches the volume.
  tpm_state.datastore_id: The storage of the volume. Changing it moves the volume while the VM is down.
  tpm_state.version: The TPM's version. A change makes a new, empty TPM, and detaches the old one.

  usb: A USB device of the node, passed through. The first block is `usb0`.
  usb.host: The device's `vendor:product` id, its port, or `spice`. Only root@pam may set an id or a port.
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
  watchdog.action: What happens when the guest stops resetting the watchdog's timer.
