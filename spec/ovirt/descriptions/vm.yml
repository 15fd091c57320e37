vm:
  .: >-
    A whole virtual machine, with its settings, disks, NICs and power. The provider reads each attribute that you set
    on every refresh, and repairs it in place if someone has changed it. It never writes an attribute that you leave
    out. The guide "Drift and restarts" says which changes restart a running VM.
  id: The VM's id on the engine.
  name: The VM's name, which must be unique in its data center. It may contain letters, digits, `.`, `_` and `-`.
  cluster_id: The id of the cluster. Moving the VM to another cluster in the same data center needs a restart.
  status: The VM's status as the engine reports it, such as `up`, `down` or `migrating`.
  timezone: >-
    The time zone of the VM's hardware clock, such as `Etc/GMT`, or `GMT Standard Time` for Windows. If you omit it
    and change `os_type` to or from Windows, it is set to the matching one of those two. A change needs a restart.
  stateless: Whether all writes to the disks are dropped when the VM stops. A change needs a restart.
  delete_protected: >-
    Whether the engine refuses to delete the VM. The provider never turns this off by itself, so apply `false` before
    you destroy or replace the VM. On a new VM it is turned on last, once the VM is complete.
  quota_id: The id of the quota that the VM's CPUs and memory count against.
  instance_type_id: >-
    The id of an instance type, or `""` for none. The engine takes memory, CPUs, I/O threads, high availability and
    `placement_policy_affinity` from the instance type, so the plan warns if you set those too. If you omit this
    attribute and someone assigns an instance type that overrides your settings, the provider removes it. A change
    needs a restart.
  serial_policy: The source of the serial number that the guest sees. A change needs a restart.
  serial_policy_value: The serial number to use if `serial_policy` is `custom`. A change needs a restart.
  custom_emulated_machine: A QEMU machine type to use instead of the cluster's, or `""` for none. A change needs a restart.
  custom_compatibility_version: A cluster level such as `4.6` to use instead of the cluster's, or `""` for none. A change needs a restart.
  custom_properties: >-
    All of the VM's custom properties, by name. Set the property `hugepages` through `huge_pages` instead. A change
    needs a restart.
  vm_type: The kind of workload that the engine tunes the VM for. A change needs a restart.

  template_id: >-
    The id of the template to create the VM from. The default is Blank, which has no disks. If you import a VM and the
    engine cannot tell which template it came from, your value is only recorded in state.
  effective_template_id: >-
    The id of the template that the engine counts the VM as using. For a full clone, this is the id of Blank. A rebuild
    does not change it.
  clone: Whether the VM gets full copies of the template's disks, instead of thin layers on them.
  snapshot_id: >-
    The id of a snapshot of another VM to copy, instead of a template. Removing this attribute later changes nothing.
  clone_permissions: Whether the template's permissions are copied to a new VM.
  use_latest_template_version: Whether a stateless VM follows new versions of its template.
  template_disk_attachment_override: >-
    Says how one of the template's disks is copied to a new VM. After creation, only `storage_domain_id` is checked
    for drift and repaired, and only if the template had a single disk. Prefer an entry in `disks`, which can do the
    same and more.
  template_disk_attachment_override.disk_id: The id of the template's disk.
  template_disk_attachment_override.format: The format of the VM's copy. `raw` needs `clone = true`.
  template_disk_attachment_override.provisioning: Whether the copy takes space only as it is written. `non-sparse` needs `clone = true`.
  template_disk_attachment_override.storage_domain_id: The id of the storage domain for the copy.

  cpu_sockets: >-
    The number of CPU sockets. Added sockets are hot-plugged. With a Linux `os_type`, some can also be removed without
    a restart.
  cpu_cores: The number of cores in each socket. A change needs a restart.
  cpu_threads: The number of threads in each core. A change needs a restart.
  cpu_mode: With `host_passthrough` the guest sees the host's own CPU. The engine treats the other two values alike. A change needs a restart.
  cpu_shares: The VM's relative weight when VMs compete for CPU time, or 0 for none. A change needs a restart.
  cpu_profile_id: The id of the CPU profile, which sets a limit on the VM's CPU use.
  cpu_pinning: >-
    Maps the number of each virtual CPU to the host CPUs that it may use, such as `{ 0 = "2", 1 = "4-7,^5" }`. It
    needs `placement_policy_host_ids`. A change needs a restart.
  cpu_pinning_policy: How virtual CPUs are tied to the host's. `cpu_pinning` sets it to `manual`. A change needs a restart.
  custom_cpu_model: A CPU model to use instead of the cluster's, or `""` for none. A change needs a restart.
  io_threads: The number of threads that handle the VM's disk I/O. A change needs a restart.
  memory: >-
    The amount of memory, in bytes or as text such as `"4GiB"`. An increase by a multiple of 128 MiB is hot-plugged,
    up to `maximum_memory`. Any other change needs a restart.
  memory_guaranteed: >-
    The amount of memory that the host never reclaims, in the same form as `memory`. If you omit it, a new VM gets the
    value of `memory`. After that it changes only if it would otherwise exceed `memory`.
  maximum_memory: >-
    The size up to which memory can be hot-plugged, in the same form as `memory`. If you omit it, a new VM gets four
    times `memory`. After that it changes only if it would otherwise be less than `memory`. A change needs a restart.
  memory_ballooning: Whether the host may take unused memory back, down to `memory_guaranteed`. A change needs a restart.
  huge_pages: The size of the huge pages that back the memory, in KiB, such as 2048 or 1048576; 0 for none. A change needs a restart.
  numa_nodes: >-
    The guest's NUMA nodes, in order from node 0. Declaring them adds one request to each refresh. A change needs a
    restart.
  numa_nodes.memory: The node's memory, in bytes or as text such as `"4GiB"`.
  numa_nodes.cores: The numbers of the node's virtual CPUs.
  numa_nodes.host_nodes: The numbers of the host's NUMA nodes to pin it to. It needs `placement_policy_host_ids`.
  numa_nodes.tune_mode: How memory is taken from `host_nodes`; by default `interleave`.

  bios_type: The chipset and firmware. A change needs a restart.
  tpm_enabled: Whether the guest has a TPM. It needs UEFI firmware. A change needs a restart.
  boot_devices: The boot order, as a list of `hd`, `cdrom` and `network`. A change needs a restart.
  boot_menu: Whether the firmware offers a boot menu. A change needs a restart.
  cd_iso: >-
    The image in the CD drive. Give the id of an ISO disk, the name of a file on an ISO domain, or `""` to eject it. A
    running guest sees a change at once.
  kernel_path: A kernel to boot directly. A change needs a restart.
  initrd_path: The initial RAM disk for `kernel_path`. A change needs a restart.
  kernel_params: The command line for `kernel_path`. A change needs a restart.

  host_id: >-
    The id of the host that the VM must run on. If it runs elsewhere, the provider live-migrates it there. If you omit
    this, the VM may move freely. Needs an administrator's login.
  placement_policy_affinity: Who may migrate the VM. Needs an administrator's login.
  placement_policy_host_ids: >-
    The ids of the hosts that the VM prefers, or `[]` for any host. If `placement_policy_affinity` is `pinned`, the VM
    can run only on these hosts. Needs an administrator's login.
  high_availability: Whether the engine starts the VM again after a crash or a host's failure.
  high_availability_priority: >-
    The VM's priority when the engine restarts highly available VMs, from 0 to 100. Higher numbers start first.
  lease: >-
    The id of the storage domain that holds the VM's lease, or `""` for none. It needs `high_availability`, and
    turning that off removes the lease.
  storage_error_resume_behaviour: What happens to a VM that a storage error paused, once the storage is back. A change needs a restart.
  tag_ids: >-
    The ids of all the VM's tags. Omit this if you tag the VM with `ovirt_vm_tag`. Needs an administrator's login.
  affinity_label_ids: The ids of all affinity labels of the VM. Needs an administrator's login.

  virtio_scsi_enabled: Whether the VM has the controller that `virtio_scsi` disks need. A change needs a restart.
  virtio_scsi_multi_queues_enabled: Whether the VirtIO-SCSI controller has several queues. A change needs a restart.
  virtio_scsi_multi_queues: >-
    The number of queues of the VirtIO-SCSI controller. By default the engine chooses it. A change needs a restart.
  multi_queues_enabled: Whether the VM's NICs have several queues. A change needs a restart.
  graphics_protocols: >-
    The protocols of the graphical console, which are `spice`, `vnc` or both. `[]` makes the VM headless. A change
    needs a restart.
  monitors: The number of monitors of a SPICE console. A change needs a restart.
  keyboard_layout: The keyboard layout of a VNC console, such as `de`. A change needs a restart.
  video_type: The video card. A change needs a restart.
  smartcard_enabled: Whether a SPICE client's smart card reaches the guest. A change needs a restart.
  serial_console: Whether the VM has a serial console. A change needs a restart.
  usb_support: Whether a SPICE client's USB devices reach the guest. A change needs a restart.
  soundcard_enabled: Whether the VM has a sound card. A change needs a restart.
  sso: Whether the guest agent logs users of the portal in to the guest automatically. A change needs a restart.
  rng_device: The host's source of randomness for the guest, or `none`. A change needs a restart.
  watchdog: The watchdog card; `{}` for none. A change needs a restart.
  watchdog.model: The card's model.
  watchdog.action: What happens when the guest stops resetting the watchdog's timer.
  host_devices: The names of the host's devices that are passed through, such as `pci_0000_04_00_0`. The VM must be pinned to one host. Needs an administrator's login. A change needs a restart.

  initialization_hostname: >-
    The guest's host name. Like all initialization settings, it reaches the guest when the VM first starts.
  initialization_custom_script: >-
    Extra cloud-config text, which the engine appends to the text that it generates. If `os_type` is `rhcos_x64`, give
    Ignition JSON instead. For Windows, give a sysprep answer file.
  initialization_nic: >-
    The network settings of one interface in the guest. Write one block for each interface. With no blocks, the
    provider leaves these settings alone.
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
  initialization: >-
    The guest's other first-boot settings. They are delivered by cloud-init, Ignition or sysprep, depending on
    `os_type`. The engine stores an edit at once, but the guest sees it only when it is initialized again.
  initialization.user_name: The account that gets the password and the keys.
  initialization.root_password: >-
    The password of `user_name`. The engine never reports its value, so the provider notices if it is removed, but not
    if it is changed.
  initialization.authorized_ssh_keys: >-
    The public SSH keys of `user_name`, one on each line. Comment lines, blank lines and a byte order mark are
    dropped.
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
    The VM's disks, under keys of your choice. If you omit this attribute, the provider leaves the disks alone. If you
    set it, a disk that someone else adds is detached, but never deleted. The boot disk, the template's disks and
    Kubernetes volumes always stay attached. When you add a key, the provider first looks for a matching disk that is
    attached and that no other key uses, and creates a disk only if there is none. It matches by `disk_id`,
    `bootable`, `alias`, the alias `<vm>_<key>` or the alias `<key>`.
  disks.id: The disk's id.
  disks.disk_id: The id of an existing disk to attach. The VM does not own it, so it outlives the VM.
  disks.size: >-
    The minimum size, in bytes or as text such as `"50GiB"`. If the disk is smaller, the provider grows it, even while
    the VM runs. If it is larger, that causes no diff. A disk cannot shrink.
  disks.actual_size: The disk's real size, in bytes.
  disks.storage_domain_id: >-
    The id of the storage domain. A new disk defaults to the boot disk's domain. A change moves the disk, even while
    the VM runs.
  disks.alias: The disk's name. A new disk defaults to `<vm>_<key>`.
  disks.interface: >-
    The bus on which the guest sees the disk. A new disk defaults to `virtio_scsi`, or to `virtio` if the VM has no
    VirtIO-SCSI controller. Only disks on those two buses can be hot-plugged. A change needs a restart.
  disks.format: >-
    The disk's format. A new disk defaults to `cow`. The format cannot change later. A disk from the template can be
    `raw` only with `clone = true`.
  disks.sparse: >-
    Whether storage is allocated only as the guest writes. The default is `true` for `cow` and `false` for `raw`. It
    cannot change later.
  disks.bootable: >-
    Whether the VM boots from this disk. An entry with `true` manages the boot disk that came with the template,
    instead of creating a disk. A change needs a restart.
  disks.read_only: Whether the guest can only read it. A change needs a restart.
  disks.active: Whether it is plugged in.
  disks.delete_on_remove: Whether removing this entry deletes the disk, which is otherwise detached and kept. Apply it before you remove the entry.
  owned_disk_ids: >-
    The ids of the disks that are deleted with the VM. Those are the disks that came with its template or snapshot,
    and those created for entries of `disks`. Any other disk is detached and kept. So is one of these if it is
    attached to another VM.
  nics: >-
    The VM's NICs, by name. If the template has a NIC with the same name as a key, that entry manages it. If you omit
    this attribute, the provider leaves the NICs alone. If you set it, a NIC that someone else adds is removed. A NIC
    from the template stays, unless you declare it and later remove its key.
  nics.id: The NIC's id.
  nics.name: The NIC's name, which is its key unless someone has renamed it.
  nics.vnic_profile_id: The id of the vNIC profile that connects it to a network, or `""` for none.
  nics.interface: The card's model. A change unplugs it for a moment.
  nics.mac: The MAC address, with colons, dashes or dots; by default one from the cluster's pool. A change unplugs it for a moment.
  nics.plugged: Whether the card is plugged into the VM.
  nics.linked: Whether its cable is connected.
  nics.ip_addresses: The usable addresses that the running guest reports on it, IPv4 first.
  keep_unmanaged_devices: >-
    Whether to keep the disks and NICs that you do not declare, even though you set `disks` or `nics`.

  power_state: >-
    Whether the VM should be running. If you omit this, the provider leaves the power alone, and does not start a new
    VM. In state, the value can also be `paused` or `suspended`.
  restart: >-
    Whether an apply may restart the running VM for a change that needs it. With `never`, such a change waits for the
    next boot. The default is the provider's `restart` argument.
  restart_group: >-
    VMs with the same group name restart one at a time. Each waits until the previous one is running and, with
    `wait_for_ip`, has an address. No VM is restarted while another member that is declared running is down. To find
    the members, the provider adds a word to each one's comment on the engine.
  restart_triggers: >-
    Arbitrary values. Changing any of them restarts the running VM, unless `restart` is `never`. Setting the attribute
    for the first time restarts nothing.
  restart_count: >-
    The number of restarts that plans have announced. The JSON plan has no warnings, so a pipeline can watch this
    number to detect a restart.
  pending_changes: The attributes whose new value takes effect at the VM's next boot.
  shutdown_timeout: How long a clean shutdown may take, such as `"90s"`; by default 5 minutes.
  force_stop: >-
    Whether to cut the power if a shutdown takes longer than `shutdown_timeout`. By default, only a destroy does so.
  wait_for_ip: >-
    Whether an apply waits for the guest to report a usable address, after it starts the VM or changes its NICs. The
    guest needs the QEMU guest agent.
  wait_for_ip_timeout: >-
    How long `wait_for_ip` waits, such as `"10m"`. The default is 5 minutes. If the time runs out, the apply warns and
    does not fail.
  ip_address: The first of `ip_addresses`, or null. A static address from `initialization_nic` stays known in a plan that restarts the VM.
  ip_addresses: >-
    The usable addresses that the running guest reports, IPv4 first. They are those on the VM's NICs, and on any
    bridge or bond that has a NIC's MAC address. Loopback and link-local addresses are left out.
