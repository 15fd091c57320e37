host:
  .: >-
    A host. When you create it, the engine logs in by SSH, installs the machine and reboots it. Destroying it migrates
    its VMs away and removes it from the engine, but the machine keeps running.
  address: The name or IP address at which the engine reaches the host.
  cluster_id: The id of the cluster. To change it, the provider temporarily puts the host into maintenance.
  root_password: The password of root, for the installation. The engine does not keep it.
  ssh_authentication_method: How the engine logs in to install. With `publickey`, root must accept the engine's key and no password is needed.
  ssh_port: The port of the host's SSH server.
  port: The port of the host's agent, VDSM.
  reboot: Whether the installation ends with a reboot. It does unless you set this to `false`.
  override_iptables: Whether the installation sets up the host's firewall.
  maintenance: "`true` migrates the host's VMs away and keeps it out of service; `false` keeps it active. Unless set, a new host is activated and then left alone."
  spm_priority: The host's priority for becoming the storage pool manager, up to 10. With -1 it never does.
  display_address: The address that console clients connect to, instead of the host's own.
  os_custom_kernel_cmdline: Further arguments for the kernel. A change takes effect when the host is next installed.
  vgpu_placement: Whether virtual GPUs are packed on to few cards or spread over all.
  external_host_provider_id: The id of the `ovirt_external_provider` of type `foreman` that knows the host.
  power_management_automatic_pm_enabled: Whether a power-saving policy may switch the host off.
  power_management_kdump_detection: Whether fencing waits for a kernel dump to end.
  status: The status, such as `up`, `maintenance` or `non_operational`.
  cpu_name: The processor's model.
  cpu_type: The best cluster CPU type that the host supports.
  memory: The host's memory, in bytes.
  reinstallation_required: Whether the host must be reinstalled for a change to take effect.
  update_available: Whether package updates are available.

host_network:
  .: >-
    Puts a network on an interface or a bond of a host. If the engine cannot reach the host after a change, it undoes
    the change. Otherwise it saves the change so that it survives a reboot. A host gets its management network when it
    is installed, so import that one if you want to change it.
  network_id: The id of the network, which the host's cluster must have.
  interface: The name of the interface or bond, such as `eth2` or `bond0`. It can carry one untagged network, and any number of VLANs.
  bond_slaves: >-
    The interfaces that make up the bond named by `interface`. The bond is created if it does not exist, and removed
    when its last network is removed.
  bond_options: All the options of the bond, such as `{ mode = "1", miimon = "100" }`.
  boot_protocol: How the host gets its IPv4 address here. A new attachment has none unless set.
  address: The static IPv4 address.
  netmask: The mask or prefix length of the static IPv4 address.
  gateway: The gateway of the static IPv4 address, or `""` for none.
  ipv6_boot_protocol: How the host gets its IPv6 address here. A new attachment has none unless set.
  ipv6_address: The static IPv6 address.
  ipv6_netmask: The prefix length of the static IPv6 address.
  ipv6_gateway: The gateway of the static IPv6 address, or `""` for none.
  properties: Settings for the host's hooks, such as `bridge_opts`.
  in_sync: Whether the host's own configuration matches the network's definition.
  connectivity_timeout: How long the host waits to hear from the engine before it undoes a change, such as `"2m"`.

host_pm:
  .: >-
    A fence agent, through which the engine switches a host off and on. Destroying a host's last fence agent turns the
    host's power management off.
  type: The kind of device, such as `ipmilan`, `redfish`, `ilo4` or `drac7`.
  address: The name or IP address of the device.
  port: The port of the device, or the host's slot in it.
  username: The name that the engine logs in with.
  password: The password that the engine logs in with. A new agent needs it, or its write-only form.
  options: Further options of the agent, such as `{ lanplus = "1" }`.
  encrypt_options: Whether the engine stores the options encrypted.
  order: The order in which the engine tries the host's agents. Agents with the same number are used together.
  enabled: >-
    Whether the engine uses the host's fence agents. This is a single setting of the host, so give all its agents the
    same value.

storage_connection:
  .: >-
    Describes how hosts reach a file share or an iSCSI target. A storage domain creates its own connection. If its
    server moves, import that connection and edit it.
  type: The kind of storage.
  address: The name or IP address of the server.
  path: The path of the share.
  port: The port of the iSCSI portal.
  target: The name of the iSCSI target.
  username: The CHAP user of the iSCSI target.
  password: The CHAP password of the iSCSI target.
  vfs_type: The type of file system, for `posixfs` and `glusterfs`.
  mount_options: Further options for the mount, separated by commas.
  nfs_version: The version of NFS.
  nfs_retrans: How often NFS repeats a request.
  nfs_timeo: How long NFS waits for an answer, in tenths of a second.
  force: Whether a change is made even while the connection's domains are active.

storage_domain:
  .: >-
    A storage domain, attached to a data center and activated. Destroying it leaves its data on the storage, unless
    `format` is set. If the share already holds a domain, that domain is imported unchanged. The first domain that is
    attached to a data center, and the last that is detached, must be of type `data`. So give domains of other types a
    `depends_on` that names a data domain.
  type: What the domain is for, such as `data`.
  data_center_id: The id of the data center to attach the domain to, or `""` to detach it. Unless set, it is left where it is.
  host_id: The id of a host that is up, through which the engine prepares, extends and removes the domain. If left out, the provider picks one, from the domain's data center if it has one.
  maintenance: "`true` keeps an attached domain out of service, and `false` keeps it active. Unless set, it is activated when it is attached and then left alone."
  format: Whether destroying the domain **erases all data on it**. Apply this setting before you destroy the domain.
  force_detach: >-
    Whether the domain may be detached from its data center while it holds disks. The engine then forgets those disks,
    with their VMs and templates, but their data stays on the storage.
  storage_type: The kind of storage.
  storage_address: The name or IP address of the file server or the iSCSI portal.
  storage_path: The path of the share, or of the host's own folder.
  storage_vfs_type: The type of file system, for `posixfs` and `glusterfs`.
  storage_mount_options: Further options for the mount, separated by commas. A change needs `maintenance`.
  storage_nfs_version: The version of NFS. A change needs `maintenance`.
  storage_nfs_retrans: How often NFS repeats a request. A change needs `maintenance`.
  storage_nfs_timeo: How long NFS waits for an answer, in tenths of a second. A change needs `maintenance`.
  storage_port: The port of the iSCSI portal; 3260 unless set.
  storage_target: The name of the iSCSI target.
  storage_username: The CHAP user of the iSCSI target. A change needs `maintenance`.
  storage_password: The CHAP password of the iSCSI target. A change needs `maintenance`.
  lun_ids: The ids of the LUNs, for `iscsi` and `fcp`. Adding a LUN extends the domain. LUNs cannot be removed.
  storage_override_luns: Whether LUNs that hold data already are **overwritten** when they are added.
  backup: Whether the domain only keeps copies, so that no VM runs from it.
  wipe_after_delete: Whether new disks are overwritten when they are deleted.
  discard_after_delete: Whether the blocks of deleted disks are given back to the storage. Only for `iscsi` and `fcp`.
  warning_low_space_indicator: The percentage of free space below which the engine warns.
  critical_space_action_blocker: The free space in GiB below which the engine refuses operations that need more space.
  status: The status, such as `active`, `maintenance` or `unattached`.
  master: Whether this is the master domain, which holds the data center's metadata.
  storage_format: The version of the domain's layout.
  available: Free space, in bytes.
  used: Used space, in bytes.
  committed: The total space that has been promised to disks, in bytes.
