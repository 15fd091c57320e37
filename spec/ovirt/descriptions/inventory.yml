"*":
  data_center_id: The id of the data center.
  host_id: The id of the host.
  network_id: The id of the network.
  compatibility_version: The compatibility level, such as `"4.7"`, which decides the available features.
  namespace: The part of the directory that holds the entry. Set it if the name occurs in several parts.
  domain_entry_id: The entry's id in the directory.
  scheduling_policy_unit_id: The id of the unit, which the data source `ovirt_scheduling_policy_unit` finds.
  name_servers: The addresses of the DNS servers that hosts use when this network has their default route.

affinity_label:
  .: An affinity label, which marks VMs and hosts for affinity groups. Destroying it takes it off all of them.
  vm_ids: The ids of all VMs that have the label. Omit this if your VMs set `affinity_label_ids`.
  host_ids: The ids of all hosts that have the label.
  has_implicit_affinity_group: Whether the label by itself keeps its VMs on its hosts, without an affinity group.
  read_only: Whether the label is locked against changes.

bookmark:
  .: A saved search of the administration portal.
  value: "The search, as typed in the portal, such as `Vms: status=up`."

cluster:
  .: >-
    A cluster, which is a group of similar hosts between which VMs can migrate. It can be destroyed only when it has
    no hosts, VMs, templates or pools.
  compatibility_version: >-
    The compatibility level of the cluster's VMs, such as `"4.7"`. The default is the data center's level. After you
    raise it, running VMs keep the old level until they next start.
  cpu_type: The CPU model that every host must offer, such as `Intel Skylake Server Family`. Without it, the first host decides.
  cpu_architecture: The hosts' architecture, which follows from `cpu_type`.
  ballooning_enabled: Whether hosts may take back memory that guests do not use.
  bios_type: The chipset and firmware that new VMs get.
  error_handling_on_error: Which VMs migrate off a host that stops being operational.
  fencing_policy_enabled: Whether the engine power-cycles hosts that stop answering.
  fencing_policy_skip_if_connectivity_broken_enabled: Whether fencing is held back while many hosts are out of reach at once.
  fencing_policy_skip_if_connectivity_broken_threshold: The percentage of unreachable hosts from which fencing is held back.
  fencing_policy_skip_if_gluster_bricks_up: Whether a host is spared fencing while its Gluster bricks run.
  fencing_policy_skip_if_gluster_quorum_not_met: Whether a host is spared fencing if Gluster would lose its quorum.
  fencing_policy_skip_if_sd_active_enabled: Whether a host is spared fencing while it still renews its lease on the storage.
  fips_mode: Whether hosts must run in FIPS mode.
  firewall_type: The firewall that an installation sets up on hosts.
  gluster_service: Whether the hosts serve Gluster volumes.
  gluster_tuned_profile: The `tuned` profile of hosts that serve Gluster.
  ha_reservation: Whether the engine warns when highly available VMs would find no room after a host's failure.
  ksm_enabled: Whether hosts merge identical pages of memory.
  ksm_merge_across_nodes: Whether pages are merged across NUMA nodes too.
  log_max_memory_used_threshold: The use of a host's memory at which an event is logged.
  log_max_memory_used_threshold_type: The unit of `log_max_memory_used_threshold`.
  mac_pool_id: The id of the MAC pool that NICs get their addresses from.
  management_network_id: The id of the management network of a new cluster. The default is `ovirtmgmt`.
  memory_policy_over_commit_percent: How much memory VMs may be promised, as a percentage of a host's.
  memory_policy_transparent_hugepages_enabled: Whether hosts back VMs with transparent huge pages.
  migration_auto_converge: Whether a busy guest is slowed down so that its migration can end.
  migration_bandwidth_assignment_method: How the bandwidth for migrations is decided.
  migration_bandwidth_custom_value: The bandwidth for migrations in Mbit/s, when the method is `custom`.
  migration_compressed: Whether memory is compressed as it migrates.
  migration_custom_parallel_migrations: The number of connections for one migration, when the policy is `custom`.
  migration_encrypted: Whether migrations are encrypted.
  migration_parallel_migrations_policy: Whether one migration uses several connections.
  migration_policy_id: The id of the migration policy, which weighs downtime against the time that a migration takes.
  required_rng_sources: The sources of random numbers that every host must have.
  scheduling_policy_id: The id of the scheduling policy, which places VMs on hosts.
  scheduling_policy_properties: This cluster's values for the scheduling policy's properties.
  serial_number_policy: Where VMs get their serial number from.
  serial_number_value: The serial number of VMs, when the policy is `custom`.
  switch_type: The kind of virtual switch on the hosts.
  threads_as_cores: Whether each thread of a host counts as a core when VMs are placed.
  trusted_service: Whether hosts must pass an attestation server's check.
  tunnel_migration: Whether migrations go through libvirt's own connection.
  virt_service: Whether the hosts run VMs.
  vnc_encryption: Whether VNC consoles use TLS.

cluster_network:
  .: Makes a network of the data center available in a cluster. `ovirt_host_network` then puts it on each host.
  id: The ids of the cluster and the network, with a slash between them.
  name: The network's name.
  required: Whether a host that lacks the network stops being operational. Set it only once every host has the network.
  usages: >-
    The network's roles in the cluster, chosen from `management`, `display`, `migration`, `gluster` and
    `default_route`. Giving a role to this network takes it away from the network that had it.

datacenter:
  .: A data center, whose clusters share storage and networks. The engine gives it a network `ovirtmgmt` and a quota `Default`. It can be destroyed only when no storage domain is attached to it.
  compatibility_version: >-
    The compatibility level, such as `"4.7"`. No cluster in the data center may have a lower level. The default is the
    engine's newest level.
  local: Whether it has one host with local storage, instead of shared storage.
  quota_mode: Whether quotas are ignored (`disabled`), only logged (`audit`) or enforced (`enabled`).
  status: The status, which is `uninitialized` until a data domain is attached.
  storage_format: The version of its domains' layout.

disk_profile:
  .: A disk profile, through which disks on one storage domain get limits on their I/O.
  storage_domain_id: The id of the storage domain.
  qos_id: The id of a QoS of type `storage`.

external_provider:
  .: An outside service that the engine gets networks, images, volumes or hosts from.
  type: "What it provides: networks (OVN or Neutron), images (Glance), volumes (Cinder) or hosts (Foreman)."
  url: The service's address.
  requires_authentication: Whether the engine logs in to the service.
  authentication_url: The address of the Keystone service to log in at.
  username: The name that the engine logs in with.
  password: The password that the engine logs in with.
  tenant_name: The tenant, for version 2 of Keystone.
  project_name: The project, for version 3 of Keystone. Only for `network`.
  project_domain_name: The project's domain, for version 3 of Keystone. Only for `network`.
  user_domain_name: The user's domain, for version 3 of Keystone. Only for `network`.
  network_type: Whether the service is Neutron itself, or another that speaks its API. Only for `network`.
  external_plugin_type: The driver on the hosts, such as `ovirt-provider-ovn`. Only for `network`.
  auto_sync: Whether the engine imports the service's networks automatically. Only for `network`.
  read_only: Whether the engine must not change the service's networks. Only for `network`.
  unmanaged: Whether the engine never contacts the service. Only for `network`.
  data_center_id: The id of the data center that uses the volumes. Only for `os_volume`.
  properties: Further settings, by name.

group:
  .: Makes a group of a directory known to the engine, so that it can hold permissions. The group must exist in the directory.
  name: The group's name in the directory, without `@` and the domain.
  domain_name: The name of the directory's authorization provider, such as `internal-authz`.

instance_type:
  .: An instance type, which is a named hardware configuration. VMs that use it inherit its settings.
  memory: Memory, in bytes or as text such as `"4GiB"`.
  maximum_memory: The size up to which memory can be added to a running VM. It must not be below `memory`.
  guaranteed_memory: The memory that a host must keep for the VM. It must not be above `memory`.
  memory_policy_ballooning: Whether the host may take back memory that the guest does not use.
  custom_cpu_model: The CPU model that guests see, instead of the cluster's.
  custom_emulated_machine: The QEMU machine type, instead of the cluster's.
  high_availability_enabled: Whether a VM is started again after it or its host fails.
  high_availability_priority: VMs with a higher number are started again first.
  io_threads: The number of threads that serve disks.
  migration_downtime: The longest pause at the end of a migration in milliseconds, or -1 for the cluster's.
  os_boot_devices: The devices to boot from, in order.
  placement_policy_affinity: Whether VMs may migrate, and at whose request.
  usb_enabled: Whether SPICE clients may pass USB devices through.

mac_pool:
  .: A pool of MAC addresses, from which the NICs of a cluster get theirs.
  ranges: The pool's ranges. They must overlap neither each other nor those of another pool.
  ranges.from: The first address.
  ranges.to: The last address.
  allow_duplicates: Whether two NICs may be given one address by hand.
  default_pool: Whether new clusters use this pool.

network:
  .: A logical network of a data center. `ovirt_cluster_network` makes it available in a cluster.
  vlan_id: The VLAN tag.
  mtu: The MTU, or 0 for the engine's default.
  usages: >-
    `["vm"]` for a network that VMs can join, which is the default for a new network, or `[]` for one that only hosts
    use. Changing to `[]` deletes the network's vNIC profiles.
  profile_required: Whether a new network gets a vNIC profile of the same name. It does unless you set this to `false`.
  label: A label. The engine puts the network on every host interface that has the same one.
  port_isolation: Whether VMs on one host are kept from reaching each other.
  stp: Whether the hosts' bridges use the spanning tree protocol.
  qos_id: The id of a QoS of type `hostnetwork`.
  vdsm_name: The name of the network's bridge on the hosts.
  external_provider_id: The id of the `ovirt_external_provider` that makes the network.
  external_provider_physical_network_id: The id of the network that carries an external one.

permission:
  .: >-
    Gives a user or a group a role on one object, and on everything inside that object. Name the object by setting one
    of the id attributes. **If you set none, the role applies to the whole system.** If the permission already exists,
    you must import it. The provider never changes permissions that the object inherits.
  role_id: The id of the role.
  user_id: The id of the user who gets the role. Set this or `group_id`.
  group_id: The id of the group that gets the role. Set this or `user_id`.
  data_center_id: The id of the data center to which the role applies, or that has the quota.
  cluster_id: The id of the cluster to which the role applies.
  host_id: The id of the host to which the role applies.
  storage_domain_id: The id of the storage domain to which the role applies.
  vm_id: The id of the VM to which the role applies.
  vm_pool_id: The id of the VM pool to which the role applies.
  template_id: The id of the template to which the role applies.
  disk_id: The id of the disk to which the role applies.
  disk_profile_id: The id of the disk profile to which the role applies.
  network_id: The id of the network to which the role applies.
  vnic_profile_id: The id of the vNIC profile to which the role applies.
  mac_pool_id: The id of the MAC pool to which the role applies.
  quota_id: The id of the quota to which the role applies. Set `data_center_id` too.
data.permission:
  .: Looks up one permission of an object, or of the system when no object is named. The engine shows inherited permissions as the object's own.
data.permissions:
  .: Lists the permissions of an object, or of the system when no object is named. The engine shows inherited permissions as the object's own.

qos:
  .: A set of limits that profiles and networks refer to. Each limit belongs to one `type`.
  type: "What is limited: disks (`storage`), CPUs (`cpu`), VMs' NICs (`network`) or a network on the hosts (`hostnetwork`)."
  cpu_limit: For `cpu`, the percentage of its virtual CPUs' time that a VM may use.
  max_iops: >-
    For `storage`, the limit on operations per second, or 0 for no limit. It cannot be combined with the separate
    limits on reads and writes.
  max_read_iops: For `storage`, reads a second, or 0 for no limit.
  max_write_iops: For `storage`, writes a second, or 0 for no limit.
  max_throughput: >-
    For `storage`, the limit in MB/s, or 0 for no limit. It cannot be combined with the separate limits on reads and
    writes.
  max_read_throughput: For `storage`, MB/s read, or 0 for no limit.
  max_write_throughput: For `storage`, MB/s written, or 0 for no limit.
  inbound_average: For `network`, the sustained rate to the VM in Mbit/s. Set the average, peak and burst together.
  inbound_peak: For `network`, the highest rate to the VM in Mbit/s.
  inbound_burst: For `network`, the MB that may arrive at the peak rate.
  outbound_average: For `network`, the sustained rate from the VM in Mbit/s. Set the average, peak and burst together.
  outbound_peak: For `network`, the highest rate from the VM in Mbit/s.
  outbound_burst: For `network`, the MB that may leave at the peak rate.
  outbound_average_linkshare: >-
    The network's weight among the networks that share a link. It is required for `hostnetwork`.
  outbound_average_realtime: For `hostnetwork`, the rate in Mbit/s that the network is promised.
  outbound_average_upperlimit: For `hostnetwork`, the highest rate in Mbit/s.

quota:
  .: A quota on CPUs, memory and storage. It acts only where the data center's `quota_mode` is not `disabled`.
  cluster_soft_limit_pct: The percentage of a cluster limit from which the engine warns. The engine reads 0 as 80.
  cluster_hard_limit_pct: The percentage by which a cluster limit may be exceeded. The engine reads 0 as 20.
  storage_soft_limit_pct: The percentage of a storage limit from which the engine warns. The engine reads 0 as 80.
  storage_hard_limit_pct: The percentage by which a storage limit may be exceeded. The engine reads 0 as 20.
  cluster_limit: A limit on running VMs. Write one for each cluster, or a single one for all.
  cluster_limit.cluster_id: The id of the cluster. Without it the limit is on all clusters together.
  cluster_limit.vcpu_limit: Virtual CPUs, or -1 for no limit.
  cluster_limit.memory_limit: Memory in GiB, or -1 for no limit.
  storage_limit: A limit on disks. Write one for each storage domain, or a single one for all.
  storage_limit.storage_domain_id: The id of the storage domain. Without it the limit is on all domains together.
  storage_limit.limit: Space in GiB, or -1 for no limit.

role:
  .: A role, which is a set of permits that `ovirt_permission` gives to users and groups.
  permits: The names of what the role allows, such as `login` and `run_vm`. The role `SuperUser` lists them all.
  administrative: Whether the role opens the administration portal, and may have administrative permits.
  mutable: Whether the role can be changed. Built-in roles cannot.

scheduling_policy:
  .: A scheduling policy, by which a cluster chooses hosts for its VMs.
  filter: A unit that rules hosts out.
  filter.position: -1 runs this filter first, 1 last, and 0 anywhere.
  weight: A unit that ranks the remaining hosts.
  weight.factor: How much this unit counts.
  balance_unit_id: The id of the unit that moves running VMs to even out the load.
  properties: Settings of the units, by name.
  locked: Whether it is built in, and so cannot be changed.
  default_policy: Whether new clusters use it.

snapshot:
  .: A snapshot of a VM. Destroying it merges its data into the disks, and leaves the VM as it is now.
  description: The text that names the snapshot. It need not be unique.
  persist_memorystate: >-
    Whether a running VM's memory is saved too. It is unless you set this to `false`. The VM is paused while its
    memory is saved.
  memory_saved: Whether the snapshot holds the VM's memory.
  disk_ids: The ids of the disks to include. All, unless set.
  date: When it was taken, in milliseconds since 1970.
  snapshot_status: The status, such as `ok` or `in_preview`.

user:
  .: >-
    Registers an account from a directory with the engine, so that it can hold permissions. It does not create the
    account or set a password. A user who has logged in is already registered, so you must import that user.
  user_name: >-
    The account's name, followed by `@` and the name of the directory's authorization provider, as in
    `operator@internal-authz`.
  principal: The account's name in the directory, where that is not the start of `user_name`.
  name: The first name.
  last_name: The last name.
  email: The e-mail address.
  department: The department.

vm_pool:
  .: A pool of identical VMs that users borrow. The engine creates the VMs, and **deletes them with the pool**.
  name: >-
    The pool's name. Its VMs are named `<name>-1` and so on. If the name has a run of `?`, the VM's number replaces
    that instead.
  template_id: The id of the template, which cannot be `Blank`. It can change only to another version of the same template, and the engine then makes each VM again with new disks.
  size: >-
    The number of VMs. It can only grow, and it causes no diff if someone has grown the pool further. To shrink a
    pool, detach VMs from it on the engine and lower this number to match.
  type: Whether a VM returns to the pool by itself when its user shuts it down.
  stateful: Whether a VM keeps its disks' changes from one user to the next.
  prestarted_vms: How many free VMs the engine keeps running.
  max_user_vms: How many VMs one user may have at once.
  auto_storage_select: Whether the disks are spread over the domains that hold the template.
  use_latest_template_version: Whether the VMs follow the template's newest version.
  instance_type_id: The id of the VMs' instance type.

vnic_profile:
  .: A vNIC profile, through which NICs join a network.
  network_filter_id: >-
    The id of the filter on the VM's traffic, or `""` for none. By default, a new profile gets the filter that
    prevents MAC spoofing.
  qos_id: The id of a QoS of type `network`.
  port_mirroring: Whether the NIC sees all the network's traffic on its host. It cannot change while VMs use the profile.
  pass_through_mode: Whether the NIC is a virtual function of the host's card (SR-IOV). It cannot change while VMs use the profile.
  migratable: Whether VMs with a pass-through NIC may migrate.
  failover_id: The id of the profile that stands in for a pass-through NIC during a migration.
  custom_properties: Settings for the hosts' hooks, by name.
data.vnic_profile:
  .: Looks up one vNIC profile. If several networks have a profile of that name, also set `network_id`.

data.network_filter:
  .: Looks up one of the engine's filters on VMs' traffic, such as `clean-traffic`.

data.scheduling_policy_unit:
  .: Looks up one of the units that scheduling policies are made of.
  type: "What the unit does: `filter`, `weight` or `load_balancing`."
