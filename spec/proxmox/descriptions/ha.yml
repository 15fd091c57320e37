hagroup:
  .: The nodes on which some HA guests should run. Proxmox VE 9 has turned groups into rules; use `proxmox_harule` there. After the upgrade, removing this resource only takes it out of the state.
  id: Same as `group`.
  group: The group's name.
  nodes: &nodes Maps each node to its priority, or to null. A guest runs on the available node with the highest priority.
  no_failback: Whether a guest stays where it is when a node with a higher priority comes back.
  restricted: &strict Whether a guest stops instead of running on any other node.
  comment: A note about the group.
data.hagroup:
  .: Reads an HA group.
data.hagroups:
  .: Lists the HA groups.
  id: Always `hagroups`.
  group_ids: The names.
haresource:
  .: Puts a guest under the HA manager, which then keeps it in `state` and restarts it elsewhere when its node fails.
  id: Same as `resource_id`.
  resource_id: The guest, as `vm:<id>` or `ct:<id>`.
  type: The kind of guest, which follows from `resource_id`.
  state: The state that the HA manager keeps the guest in.
  group: The HA group that says where it runs, before Proxmox VE 9.
  failback: Whether the guest moves back when a node with a higher priority returns.
  max_restart: How often a failed start is tried again on the same node.
  max_relocate: How many other nodes are tried after that.
  comment: A note about the entry.
data.haresource:
  .: Reads how the HA manager treats a guest.
data.haresources:
  .: Lists the guests under the HA manager.
  id: Always `haresources`.
  type: Only list guests of this kind, `vm` or `ct`.
  resource_ids: The guests, as `vm:<id>` or `ct:<id>`.
harule:
  .: A rule on where HA guests run, on certain nodes or with regard to each other.
  id: Same as `rule`.
  rule: The rule's name.
  type: "`node-affinity` needs `nodes`, and `resource-affinity` needs `affinity`."
  resources: The guests, as `vm:<id>` or `ct:<id>`. Each needs a `proxmox_haresource`.
  nodes: *nodes
  strict: *strict
  affinity: Whether the guests are kept together (`positive`) or apart (`negative`).
  disable: Whether the rule is disabled.
  comment: A note about the rule.
