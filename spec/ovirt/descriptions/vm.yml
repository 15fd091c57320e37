vm:
  .: >-
    A whole virtual machine: its settings, disks, NICs and power. An attribute that you leave out belongs to the
    engine and is never written; one that you set is read back on every refresh and repaired in place. The guide
    "Drift and restarts" says what each change costs a running VM.
  id: The VM's id on the engine.
  name: The VM's name, unique in its data center. Letters, digits, `.`, `_` and `-`.
  cluster_id: The id of the cluster. Moving to another one in the same data center takes a restart.
  status: The engine's own word for the VM's status, such as `up`, `down` or `migrating`.
  timezone: The time zone of the VM's hardware clock, such as `Etc/GMT`, or `GMT Standard Time` for Windows. If left out, it becomes one of those two when `os_type` changes to or from Windows. A change takes a restart.
  stateless: Whether all writes to the disks are dropped when the VM stops. A change takes a restart.
  delete_protected: Whether the engine refuses to delete the VM. The provider never lifts this by itself, so apply `false` before you destroy or replace it. A new VM gets it last, once it is complete.
  quota_id: The id of the quota that the VM's CPUs and memory count against.
  instance_type_id: The id of an instance type, or `""` for none. The engine then takes memory, CPUs, I/O threads, high availability and `placement_policy_affinity` from the type, and the plan warns if you set them too. If this is left out, a type that would override what you set is removed. A change takes a restart.
  serial_policy: Where the serial number that the guest sees comes from. A change takes a restart.
  serial_policy_value: The serial number, where `serial_policy` is `custom`. A change takes a restart.
  custom_emulated_machine: A QEMU machine type to use instead of the cluster's, or `""` for none. A change takes a restart.
  custom_compatibility_version: A cluster level such as `4.6` to use instead of the cluster's, or `""` for none. A change takes a restart.
  custom_properties: All custom properties of the VM by name, but for `hugepages`, which is `huge_pages`. A change takes a restart.
  vm_type: What the machine is tuned for. A change takes a restart.

  template_id: The id of the template to make the VM from; by default Blank, which has no disks. After an import it is only recorded where the engine cannot tell which template the VM came from.
  effective_template_id: The id of the template that the VM's disks depend on now. It is Blank's for a clone.
  clone: Whether the VM gets full copies of the template's disks, instead of thin layers on them.
  snapshot_id: The id of another VM's snapshot to copy, in place of a template. Removing it afterwards changes nothing.
  clone_permissions: Whether a new VM gets the template's permissions too.
  use_latest_template_version: Whether a stateless VM follows new versions of its template.
  template_disk_attachment_override: How a new VM gets one of its template's disks. Afterwards only `storage_domain_id` is read back and repaired, and only where the template had one disk. An entry of `disks` does the same and more.
  template_disk_attachment_override.disk_id: The id of the template's disk.
  template_disk_attachment_override.format: The format of the VM's copy. `raw` needs `clone = true`.
  template_disk_attachment_override.provisioning: Whether the copy takes space only as it is written. `non-sparse` needs `clone = true`.
  template_disk_attachment_override.storage_domain_id: The id of the storage domain for the copy.

  cpu_sockets: CPU sockets. More are hot-plugged, and a Linux `os_type` gives some back without a restart too.
  cpu_cores: Cores in each socket. A change takes a restart.
  cpu_threads: Threads in each core. A change takes a restart.
  cpu_mode: With `host_passthrough` the guest sees the host's own CPU. The engine treats the other two values alike. A change takes a restart.
  cpu_shares: The VM's weight when CPUs are contended, or 0 for none. A change takes a restart.
  cpu_profile_id: The id of the CPU profile, which sets a limit on the VM's CPU use.
  cpu_pinning: The host CPUs for each virtual CPU by its number, such as `{ 0 = "2", 1 = "4-7,^5" }`. It needs `placement_policy_host_ids`. A change takes a restart.
  cpu_pinning_policy: How virtual CPUs are tied to the host's. `cpu_pinning` sets it to `manual`. A change takes a restart.
  custom_cpu_model: A CPU model to use instead of the cluster's, or `""` for none. A change takes a restart.
  io_threads: Threads that serve the VM's disks. A change takes a restart.
  memory: Memory, in bytes or as text such as `"4GiB"`. More is hot-plugged in steps of 128 MiB up to `maximum_memory`; any other change takes a restart.
  memory_guaranteed: Memory that the host never takes back, as a size. If left out it follows `memory` at creation, and later moves only when it would be more than `memory`.
  maximum_memory: The limit of hot-plugging, as a size. If left out it is four times `memory` at creation, and later moves only when it would be less than `memory`. A change takes a restart.
  memory_ballooning: Whether the host may take unused memory back, down to `memory_guaranteed`. A change takes a restart.
  huge_pages: The size of the huge pages that back the memory, in KiB, such as 2048 or 1048576; 0 for none. A change takes a restart.
  numa_nodes: The guest's NUMA nodes, from node 0 on. Declaring them adds one request to each refresh. A change takes a restart.
  numa_nodes.memory: The node's memory, as a size.
  numa_nodes.cores: The numbers of the node's virtual CPUs.
  numa_nodes.host_nodes: The numbers of the host's NUMA nodes to pin it to. It needs `placement_policy_host_ids`.
  numa_nodes.tune_mode: How memory is taken from `host_nodes`; by default `interleave`.

  bios_type: The chipset and firmware. A change takes a restart.
  tpm_enabled: Whether the guest has a TPM. It needs UEFI firmware. A change takes a restart.
  boot_devices: The boot order, from `hd`, `cdrom` and `network`. A change takes a restart.
  boot_menu: Whether the firmware offers a boot menu. A change takes a restart.
  cd_iso: The image in the CD drive, as the id of an ISO disk or the name of a file on an ISO domain; `""` ejects it. A running guest gets it at once.
  kernel_path: A kernel to boot directly. A change takes a restart.
  initrd_path: The initial RAM disk for `kernel_path`. A change takes a restart.
  kernel_params: The command line for `kernel_path`. A change takes a restart.

  host_id: The id of the host to keep the running VM on, by live migration. If left out, the VM may move freely. Needs an administrator's login.
  placement_policy_affinity: Who may migrate the VM. Needs an administrator's login.
  placement_policy_host_ids: The ids of the hosts that the VM prefers, or with the affinity `pinned` is bound to; `[]` for any. Needs an administrator's login.
  high_availability: Whether the engine starts the VM again after a crash or a host's failure.
  high_availability_priority: The VM's place in that queue, from 0 to 100; higher goes first.
  lease: The id of the storage domain that holds the VM's lease, or `""` for none. It needs `high_availability`, and goes when that is turned off.
  storage_error_resume_behaviour: What happens to a VM that a storage error paused, once the storage is back. A change takes a restart.
  tag_ids: The ids of all tags of the VM. Leave it out where `ovirt_vm_tag` tags the VM. Needs an administrator's login.
  affinity_label_ids: The ids of all affinity labels of the VM. Needs an administrator's login.

  virtio_scsi_enabled: Whether the VM has the controller that `virtio_scsi` disks need. A change takes a restart.
  virtio_scsi_multi_queues_enabled: Whether that controller has several queues. A change takes a restart.
  virtio_scsi_multi_queues: The number of those queues, which the engine otherwise works out. A change takes a restart.
  multi_queues_enabled: Whether the VM's NICs have several queues. A change takes a restart.
  graphics_protocols: The protocols of the graphical console, from `spice` and `vnc`; `[]` makes the VM headless. A change takes a restart.
  monitors: The number of monitors of a SPICE console. A change takes a restart.
  keyboard_layout: The keyboard layout of a VNC console, such as `de`. A change takes a restart.
  video_type: The video card. A change takes a restart.
  smartcard_enabled: Whether a SPICE client's smart card reaches the guest. A change takes a restart.
  serial_console: Whether the VM has a serial console. A change takes a restart.
  usb_support: Whether a SPICE client's USB devices reach the guest. A change takes a restart.
  soundcard_enabled: Whether the VM has a sound card. A change takes a restart.
  sso: Whether the guest agent signs portal users in. A change takes a restart.
  rng_device: The host's source of randomness for the guest, or `none`. A change takes a restart.
  watchdog: The watchdog card; `{}` for none. A change takes a restart.
  watchdog.model: The card's model.
  watchdog.action: What happens when the guest stops feeding it.
  host_devices: The names of the host's devices that are passed through, such as `pci_0000_04_00_0`. The VM must be pinned to one host. Needs an administrator's login. A change takes a restart.

  initialization_hostname: The guest's host name. Like all of the initialization, it is delivered at the VM's first start.
  initialization_custom_script: More cloud-config, which the engine appends to its own; or the Ignition JSON where `os_type` is `rhcos_x64`; or a sysprep answer file for Windows.
  initialization_nic: The network settings of one interface of the guest. Write a block for each, or none to leave them to the engine.
  initialization_nic.name: The interface's name inside the guest, such as `eth0`.
  initialization_nic.on_boot: Whether it comes up at boot; by default it does.
  initialization_nic.ipv4: Its IPv4 settings. Without this block it has none.
  initialization_nic.ipv4.address: The static address.
  initialization_nic.ipv4.netmask: The netmask, such as `255.255.255.0`.
  initialization_nic.ipv4.gateway: The default gateway.
  initialization_nic.ipv4.boot_protocol: By default `static` where there is an `address`, and else `dhcp`.
  initialization_nic.ipv6: Its IPv6 settings. Without this block it has none.
  initialization_nic.ipv6.address: The static address.
  initialization_nic.ipv6.netmask: The prefix length, such as `64`.
  initialization_nic.ipv6.gateway: The default gateway.
  initialization_nic.ipv6.boot_protocol: By default `static` where there is an `address`, and else `dhcp`.
  initialization: The rest of the guest's first-boot settings. `os_type` decides whether cloud-init, Ignition or sysprep delivers them. An edit reaches the engine at once, and the guest when it is initialized again.
  initialization.user_name: The account that gets the password and the keys.
  initialization.root_password: That account's password. The engine never shows it, so only its loss is seen as drift.
  initialization.authorized_ssh_keys: That account's public SSH keys, one a line. Comment lines, blank lines and a byte order mark are dropped.
  initialization.regenerate_ssh_keys: Whether the guest makes new SSH host keys.
  initialization.timezone: The guest's time zone, such as `Europe/Oslo`.
  initialization.dns_servers: Name servers, separated by spaces.
  initialization.dns_search: Search domains, separated by spaces.
  initialization.network_protocol: The format in which cloud-init gets the network settings.
  initialization.domain: The Windows domain to join.
  initialization.active_directory_ou: The organizational unit of the Windows computer account.
  initialization.org_name: The organization that Windows is registered to.
  initialization.input_locale: The Windows input locale, such as `en-US`.
  initialization.system_locale: The Windows system locale.
  initialization.user_locale: The Windows user locale.
  initialization.ui_language: The Windows display language.
  initialization.windows_license_key: The Windows product key.

  disks: >-
    The VM's disks, by keys of your choice. If left out, disks are left alone. Otherwise one that someone adds is
    detached, never deleted; the boot disk, the template's disks and Kubernetes volumes always stay. A key without a
    disk takes an attached one that no key claims, by `disk_id`, `bootable`, `alias`, the alias `<vm>_<key>` or the
    alias `<key>`, before a new one is made.
  disks.id: The disk's id.
  disks.disk_id: The id of an existing disk to attach. The VM does not own it, so it outlives the VM.
  disks.size: The least size, in bytes or as text such as `"50GiB"`. A smaller disk is grown, even under a running guest; a larger one is accepted. It cannot shrink.
  disks.actual_size: The size that the disk has, in bytes.
  disks.storage_domain_id: The id of the storage domain; for a new disk, by default the boot disk's. A change moves the disk, even under a running guest.
  disks.alias: The disk's name; for a new disk, by default `<vm>_<key>`.
  disks.interface: The bus on which the guest sees it; for a new disk, by default `virtio_scsi`, or `virtio` without that controller. Only these two can be hot-plugged. A change takes a restart.
  disks.format: How it is stored; for a new disk, by default `cow`. It cannot change, and a template's disk can be `raw` only with `clone = true`.
  disks.sparse: Whether space is taken only as it is written; by default `true` for `cow` and `false` for `raw`. It cannot change.
  disks.bootable: Whether the VM boots from it. With `true` the key adopts the template's boot disk. A change takes a restart.
  disks.read_only: Whether the guest can only read it. A change takes a restart.
  disks.active: Whether it is plugged in.
  disks.delete_on_remove: Whether removing this entry deletes the disk, which is otherwise detached and kept. Apply it before you remove the entry.
  owned_disk_ids: The ids of the disks that are deleted with the VM, which are those that it was born with or made. Any other is detached and kept, and so is one of these that another VM has.
  nics: >-
    The VM's NICs by name, so a key adopts the template's NIC of that name. If left out, NICs are left alone.
    Otherwise one that someone adds is removed; the template's stay unless their key is removed.
  nics.id: The NIC's id.
  nics.name: The NIC's name, which is its key unless someone has renamed it.
  nics.vnic_profile_id: The id of the vNIC profile that connects it to a network, or `""` for none.
  nics.interface: The card's model. A change unplugs it for a moment.
  nics.mac: The MAC address, with colons, dashes or dots; by default one from the cluster's pool. A change unplugs it for a moment.
  nics.plugged: Whether the card is in the guest.
  nics.linked: Whether its cable is connected.
  nics.ip_addresses: The usable addresses that the running guest reports on it, IPv4 first.
  keep_unmanaged_devices: Whether disks and NICs that are not declared stay, even where others are declared.

  power_state: Whether the VM runs. If left out, power is left alone and a new VM stays down. It can also read `paused` or `suspended`.
  restart: Whether apply may restart a running VM for a change that needs it. With `never` such a change stays pending. By default the provider's `restart`.
  restart_group: VMs with the same text here restart one at a time. Each waits until the last runs and, with `wait_for_ip`, has an address. None is restarted while another that is declared running is down. Members find each other by a word that the provider adds to their comment on the engine.
  restart_triggers: Any values. A change in them restarts a running VM unless `restart` is `never`; the first ones are only recorded.
  restart_count: The number of restarts that plans have announced. It shows a coming restart in the JSON plan, which has no warnings.
  pending_changes: The attributes whose value waits for the next boot.
  shutdown_timeout: How long a clean shutdown may take, such as `"90s"`; by default 5 minutes.
  force_stop: Whether the power is cut when a shutdown takes longer than that. By default only destroy does so.
  wait_for_ip: Whether apply waits until a guest that it started, or whose NICs it changed, reports a usable address. The guest needs the QEMU guest agent.
  wait_for_ip_timeout: How long that wait may take, such as `"10m"`; by default 5 minutes. Running out is a warning.
  ip_address: The first of `ip_addresses`, or null. A static address from `initialization_nic` stays known in a plan that restarts the VM.
  ip_addresses: The usable addresses that the running guest reports on the VM's NICs, or on a bridge or bond with the MAC address of one, IPv4 first. Loopback and link-local ones are left out.
