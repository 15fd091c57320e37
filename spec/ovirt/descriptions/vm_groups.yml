vm:
  affinity_group_ids: >-
    The ids of affinity groups of the VM's cluster. A new VM joins them before its first start. Taking an id out makes
    the VM leave that group. Groups that were never listed here are left alone, so `ovirt_vm_affinity_group` can add
    others. Omit `vm_ids` in the groups that you list. Needs an administrator's login.
