vm:
  backing: recorded
  differences:
    - Only a change of `vm_id`, `clone.vm_id` or `clone.full` replaces a VM. The plan announces every restart.
    - "[Moving from bpg](moving-from-bpg.md#what-differs-for-vms) lists all the differences."
    - High availability and the LVM and ZFS storages are simulated from the engine's source, not from recordings.
data.vm: {backing: recorded, differences: [A VM that moved to another node is found.]}
data.virtual_environment_vm: {backing: recorded}
