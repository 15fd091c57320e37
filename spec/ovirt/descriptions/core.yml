"*":
  id: The object's id on the engine.
  name: The name.
  description: A short description.
  comment: A free-form comment.
  cluster_id: The id of the cluster.
  vm_id: The id of the VM.
  template_id: The id of the template.
  disk_id: The id of the disk.
  disk_interface: The bus on which the guest sees the disk.
  active: Whether the disk is plugged in. A new attachment is unplugged unless you set this to `true`.
  bootable: Whether the VM boots from this disk. Only one disk of a VM can be bootable.
  cpu_cores: Cores in each socket.
  cpu_sockets: CPU sockets.
  cpu_threads: Threads in each core.
  os_type: The guest's operating system, by the engine's name for it, such as `rhel_9x64`.
  vm_type: The kind of workload that the engine tunes the VM for.
  version_name: A label for this version of the template.
  version_number: The version's number, counted from 1 for the base version.
  alias: The disk's name, which need not be unique.
  format: >-
    The disk's format. `cow` is qcow2. A snapshot makes the engine report every disk as `cow`, but that causes no
    diff.
  sparse: >-
    Whether storage is allocated only as the guest writes. Block storage needs `true` for `cow` and `false` for `raw`.
  content_type: What the disk holds; `data` unless set. A CD image is `iso`.
  shareable: Whether the disk may be attached to several VMs at once. A shareable disk must be `raw`.
  backup: With `incremental`, the engine tracks changed blocks for backups.
  wipe_after_delete: Whether the data is overwritten when the disk is deleted.
  propagate_errors: Whether the guest sees storage errors, instead of being paused.
  storage_domain_id: The id of the storage domain that holds the disk. A change moves it, even under a running VM.
  disk_profile_id: The id of the disk profile, which sets limits on its I/O.
  quota_id: The id of the quota that the space counts against.
  total_size: Bytes that the disk and its snapshots take on storage.

tag:
  .: A tag, which labels VMs and hosts. Deleting a tag also deletes the tags below it.
  name: The tag's name, which is unique on the engine.
  parent_id: The id of the tag above this one; the root tag unless set.

affinity_group:
  .: An affinity group, which keeps its VMs together or apart, or on or off its hosts.
  name: The group's name, which is unique in its cluster.
  priority: The weight of this group when the scheduler cannot satisfy all groups. The higher one wins.
  enforcing: An older name for `vms_rule.enforcing`. It has no effect if you write a `vms_rule` block.
  vm_ids: The ids of all member VMs. Omit this if you add members with `ovirt_vm_affinity_group`.
  host_ids: The ids of all member hosts.
  vm_label_ids: The ids of the affinity labels whose VMs are members.
  host_label_ids: The ids of the affinity labels whose hosts are members.
  vms_rule: The rule among the member VMs. Without the block there is none.
  vms_rule.affinity: Whether the VMs run on one host (`positive`) or on different hosts (`negative`).
  vms_rule.enforcing: Whether a VM is kept from starting when the rule cannot be met.
  hosts_rule: The rule between the member VMs and the member hosts. Without the block there is none.
  hosts_rule.affinity: Whether the VMs run on those hosts (`positive`) or on others (`negative`).
  hosts_rule.enforcing: Whether a VM is kept from starting when the rule cannot be met.

disk:
  .: >-
    A standalone disk, which outlives the VMs that it is attached to. It is either an image or a direct LUN. An image
    has `size`, `format` and `storage_domain_id`, and its data is deleted with the resource. A direct LUN has
    `lun_id`. Changing `storage_domain_id` moves an image with its data. An edit that would lose the data, such as
    changing `format`, fails the plan. A destroy fails if the disk is attached to a VM that its plan did not name.
  lun_id: The id of the LUN, for a direct LUN.
  lun_address: The address of the iSCSI portal. Without it the LUN is on Fibre Channel.
  lun_port: The port of the iSCSI portal; 3260 unless set.
  lun_target: The name of the iSCSI target.
  size: >-
    The minimum size, in bytes or as text such as `50GiB`. Raising it grows the disk. If someone has grown the disk
    further, that causes no diff.
  actual_size: The size that the guest sees, in bytes.
  status: "`ok`, `locked` while the engine works on the disk, or `illegal`."

disk_resize:
  .: Grows a disk that something else made, such as a copy from a template. Destroying the resource leaves the disk as it is.
  id: The id of the disk.
  size: The minimum size, in bytes or as text such as `50GiB`.

vm_disks_resize:
  .: >-
    Grows every disk of a VM. Destroying the resource leaves the disks as they are. To size each disk separately, use
    `disks` in `ovirt_vm`.
  id: The id of the VM.
  size: The minimum size of each disk, in bytes or as text such as `50GiB`.

disk_attachment:
  .: >-
    Attaches a disk to a VM. Use it only if the `ovirt_vm` does not set `disks`. Destroying it detaches the disk and
    keeps it. On a running VM, changing any attribute other than `active` unplugs the disk for a moment, and the plan
    warns of that.
  id: The attachment's id, which is that of the disk.
  read_only: Whether the guest is kept from writing to the disk.
  pass_discard: Whether blocks that the guest discards are freed on storage.
  uses_scsi_reservation: Whether the guest uses SCSI reservations on the disk, which rules out migration.
  logical_name: The device's name in the guest, such as `/dev/sdb`, once the guest has reported it.

disk_attachments:
  .: >-
    Attaches several disks to a VM. Use it only if the `ovirt_vm` does not set `disks`. Removing a block, or
    destroying the resource, detaches those disks and keeps them. After an import, the first apply records the listed
    attachments in state and writes nothing to the engine.
  id: The id of the VM.
  attachment: One disk to attach.
  attachment.id: The attachment's id, which is that of the disk.
  attached_disk_ids: The ids of all disks that the VM has, whether a block lists them or not.
  detach_unmanaged: Whether to detach every disk that no block lists, including those from the template.
  remove_unmanaged: >-
    Whether to **delete** every disk that no block lists, including those from the template. A disk that is also
    attached to another VM is only detached.

nic:
  .: >-
    A network interface of a VM. Use it only if the `ovirt_vm` does not set `nics`. On a running VM, changing `mac` or
    `interface` unplugs the interface for a moment.
  name: The interface's name, which is unique on its VM.
  vnic_profile_id: The id of the vNIC profile, which decides the network.
  mac: The MAC address; one from the cluster's pool unless set.
  interface: The model of network card that the guest sees.
  plugged: Whether the guest has the card.
  linked: Whether the card's cable is connected.

vm_start:
  .: >-
    Keeps a VM running. Use it only if the `ovirt_vm` does not set `power_state`. If someone stops, pauses or suspends
    the VM, the next apply starts it again. Destroying the resource stops the VM.
  id: The id of the VM.
  status: The status to keep the VM in.
  stop_behavior: Whether destroying the resource asks the guest to shut down (`shutdown`) or cuts the power (`stop`).
  force_stop: Whether to stop the VM even during a backup, and to cut its power if the guest does not shut down in time.
  shutdown_timeout: How long the guest may take to shut down, such as `90s`; 5 minutes unless set.

vm_graphics_consoles:
  .: >-
    Keeps a VM headless by removing its graphics consoles. A running VM loses them at its next boot. Destroying the
    resource does not restore them.
  id: The id of the VM.
  console: Leave this out. It shows, in a plan, the consoles that will be removed.
  console.id: The console's id.

vm_optimize_cpu_settings:
  .: >-
    Lets the engine size and pin a VM's CPUs and NUMA nodes to fit its host. Do not set CPU counts in the `ovirt_vm`.
    Destroying the resource turns this off.
  id: The id of the VM.

vm_tag:
  .: Puts a tag on a VM. Use it only if the `ovirt_vm` does not set `tag_ids`.
  id: The ids of the tag and the VM, joined by `_`.
  tag_id: The id of the tag.

vm_affinity_group:
  .: Adds a VM to an affinity group. Use it only if the `ovirt_affinity_group` does not set `vm_ids`.
  id: The id of the VM.
  affinity_group_id: The id of the affinity group.

data.template:
  .: >-
    Looks up one template. By default a name selects the base version, so publishing a new version does not change any
    plan. Set `version_number` or `most_recent` to select another version.
  name: The template's name, which all its versions share.

data.templates:
  .: Lists templates, each version on its own.
  id: The name that was asked for.
  fail_on_empty: Whether finding none is an error.
  templates.id: The id of the template.
  status: "`ok`, `locked` while its disks are copied, or `illegal`."

data.cluster_hosts:
  .: Lists the hosts of a cluster. It needs an administrator's login.
  id: The id of the cluster.
  hosts.id: The id of the host.
  status: The host's status, such as `up` or `maintenance`.

data.disk_attachments:
  .: Lists the disks that are attached to a VM.
  id: The id of the VM.
  attachments: One object for each attached disk.
  attachments.id: The attachment's id, which is that of the disk.

data.template_disk_attachments:
  .: Lists the disks of a template.
  id: The id of the template.
  disk_attachments: One object for each disk.
  disk_attachments.id: The attachment's id, which is that of the disk.

data.blank_template:
  .: The template without disks or NICs, for a VM that is built from nothing.
  id: The id of the template.

data.wait_for_ip:
  .: >-
    Waits until a VM's guest reports an address that is neither loopback nor link-local. It waits during every plan,
    and fails if no address appears. To wait only during an apply, use `wait_for_ip` in `ovirt_vm` instead.
  id: The id of the VM.
  timeouts: How long to wait.
  timeouts.read: The limit, as a duration. Defaults to `"10m"`.
  interfaces: The guest's interfaces that have such an address.
  interfaces.name: The interface's name in the guest.
  interfaces.ipv4_addresses: Its IPv4 addresses.
  interfaces.ipv6_addresses: Its IPv6 addresses.

data.disk: &found_disk
  size: The size that the guest sees, in bytes.
  format: How the disk is stored. `cow` is qcow2.
  storage_domain_id: The id of the storage domain that holds the disk.
data.disks: *found_disk

data.vm:
  .: Looks up one VM, which need not be managed by this configuration.
  <<: &found_vm
    status: The VM's status, such as `up` or `down`.
    host_id: The id of the host that runs the VM. Only administrators see it.
    fqdn: The host name that the guest reports.
    memory: Memory, in bytes.
  ip_address: The first usable address of a running guest, IPv4 first.
  ip_addresses: All usable addresses of a running guest, IPv4 first.

data.vms:
  .: Lists the VMs that this login can see, or those that match the arguments.
  <<: *found_vm
