data.version:
  .: Reports the version of Proxmox VE on the node that the provider talks to.
  id: Always `version`.
  version: The whole version, such as `9.1.4`.
  release: Its first two numbers.
  repository_id: The source revision that it was built from.

data.node:
  .: Reports one node's hardware and load.
  id: The node's name.
  node_name: The node's name.
  cpu_cores: How many processor cores it has.
  cpu_count: &cpus How many logical processors it has.
  cpu_model: Its processors' model.
  cpu_sockets: How many processor sockets it has.
  cpu_utilization: &load How busy its processors are, from 0 to 1.
  memory_available: Its free memory in bytes.
  memory_total: &memory All its memory in bytes.
  memory_used: &used The memory in use, in bytes.
  uptime: &uptime The seconds since it booted.

data.nodes:
  .: Lists the cluster's nodes by name, as lists of equal length.
  name: Its name.
  cpu_count: *cpus
  cpu_utilization: *load
  memory_available: *memory
  memory_used: *used
  online: Whether it answers.
  ssl_fingerprint: The SHA-256 fingerprint of its TLS certificate.
  support_level: The level of its subscription.
  uptime: *uptime

data.datastores:
  .: Lists the storages that a node has and this login may see.
  node_name: The node's name.
  id: The storage's id.
  type: Its kind, such as `dir` or `lvmthin`.
  active: Whether the node can use it now.
  enabled: Whether it is switched on.
  shared: Whether all nodes see the same content.
  content_types: What it takes, such as `images` and `iso`.
  space_available: Its free bytes.
  space_total: Its size in bytes.
  space_used: Its used bytes.
  space_used_fraction: How full it is, from 0 to 1.
  filters: Narrows the list.
  filters.content_types: Keep the storages that take any of these.
  filters.id: Keep the storage of this id.
  filters.target: Keep the shared storages that this other node has too.

data.virtual_environment_vm:
  .: Looks up one VM by its id. The data source `proxmox_vm` tells more about it.
  id: The VM's id, as text.
  <<: &summary
    vm_id: The VM's id.
    node_name: The VM's node.
    name: The VM's name.
    status: Whether it is `running` or `stopped`.
    template: Whether it is a template.
    tags: The VM's tags, sorted.
data.vm:
  .: Looks up one VM by its id, with its CPU, display and CD-ROM drives.
  id: The VM's id.
  node_name: The VM's node. A VM that has moved to another is still found.
  name: The VM's name.
  description: The VM's notes.
  status: Whether it is `running` or `stopped`.
  template: Whether it is a template.
  tags: The VM's tags.
  timeouts: Limits on the look-up.
  timeouts.read: How long the look-up may take, such as `"2m"`.
  cdrom: The CD-ROM drives by slot, such as `ide2`. It is null if there are none.
  cdrom.file_id: The image in the drive, `cdrom` for the node's own drive, or `none`.
  cpu: The CPU settings that the VM has. One that is left to Proxmox VE is null.
  cpu.affinity: The node's cores that the VM may run on.
  cpu.architecture: The CPU architecture.
  cpu.cores: The number of cores in each socket.
  cpu.flags: The CPU flags that are switched on or off.
  cpu.limit: The most CPU time that the VM may use, in cores.
  cpu.numa: Whether the VM has a NUMA topology.
  cpu.sockets: The number of sockets.
  cpu.type: The CPU model.
  cpu.units: The VM's share of CPU time, relative to other guests.
  cpu.vcpus: The number of virtual CPUs that are plugged in.
  rng: The random number generator. It is null if there is none.
  rng.max_bytes: The most bytes that the guest gets in each period.
  rng.period: That period, in milliseconds.
  rng.source: The node's device that supplies the bytes.
  vga: The display. It is null if that is left to Proxmox VE.
  vga.clipboard: The clipboard that the console uses.
  vga.memory: The video memory, in MiB.
  vga.type: The kind of display.
data.vms:
  .: Lists the VMs and templates that this login may see, by node and id.
  <<: *summary
  tags: The tags of a VM. As an argument, keeps the VMs that have all of these.
  filter: Keeps the VMs in which one property has any of the given values. A VM must pass every filter.
  filter.name: The property.
  filter.values: The values to accept.
  filter.regex: Read the values as regular expressions.
