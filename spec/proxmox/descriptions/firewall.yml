cluster_firewall:
  .: The firewall options of the whole cluster. Destroying it leaves them as they are.
  id: Always `cluster-firewall`.
  enabled: Whether the firewall runs at all, on nodes and for guests.
  ebtables: Whether link-layer rules, such as MAC filters, are applied.
  input_policy: &input_policy What happens to incoming traffic that no rule matches.
  output_policy: &output_policy What happens to outgoing traffic that no rule matches.
  forward_policy: What happens to forwarded traffic that no rule matches.
  log_ratelimit: A limit on how fast packets are logged. If you omit this, the cluster keeps the one it has.
  log_ratelimit.enabled: Whether the limit applies.
  log_ratelimit.burst: How many packets are logged before the rate applies.
  log_ratelimit.rate: The sustained rate, such as `5/second` or `10/minute`.
node_firewall:
  .: The firewall options of one node. Destroying it puts back the defaults that are given here.
  id: Same as `node_name`.
  node_name: The node.
  enabled: Whether the node's own traffic is filtered.
  log_level_in: &log_in The level at which incoming traffic that falls through to the default policy is logged.
  log_level_out: &log_out The level at which outgoing traffic that falls through to the default policy is logged.
  log_level_forward: The level at which forwarded traffic that falls through to the default policy is logged.
  log_nf_conntrack: Whether tracked connections are logged.
  ndp: &ndp Whether IPv6 neighbour discovery passes.
  nftables: Whether the node filters with nftables instead of iptables.
  nf_conntrack_allow_invalid: Whether packets that fit no tracked connection pass.
  nf_conntrack_helpers: The protocols whose related connections are tracked, such as `ftp,sip`.
  nf_conntrack_max: How many connections can be tracked at once.
  nf_conntrack_tcp_timeout_established: Seconds for which an idle TCP connection stays tracked.
  nf_conntrack_tcp_timeout_syn_recv: Seconds for which a half-open TCP connection stays tracked.
  nosmurfs: Whether packets from broadcast and multicast addresses are dropped.
  smurf_log_level: The level at which those packets are logged.
  protection_synflood: Whether new TCP connections from one address are limited.
  protection_synflood_burst: How many may come at once.
  protection_synflood_rate: How many may come each second.
  tcpflags: Whether packets with impossible TCP flags are dropped.
  tcp_flags_log_level: The level at which packets with such flags are logged.
firewall_options:
  .: The firewall options of one VM or container. Destroying it leaves them as they are.
  id: An id derived from the guest.
  node_name: The guest's node. It may change in place, since a guest's firewall moves with it.
  vm_id: The VM. Set either this or `container_id`.
  container_id: The container.
  enabled: Whether the guest's traffic is filtered, on those of its NICs that have `firewall` on.
  input_policy: *input_policy
  output_policy: *output_policy
  log_level_in: *log_in
  log_level_out: *log_out
  dhcp: Whether DHCP passes.
  ndp: *ndp
  radv: Whether the guest may send IPv6 router advertisements.
  ipfilter: Whether the guest may only send from its own IP addresses.
  macfilter: Whether the guest may only send from its own MAC addresses.
firewall_alias:
  <<: &named_scope
    id: Same as `name`.
    node_name: The node of the guest that it belongs to. If you omit this, it belongs to the cluster.
    vm_id: The VM that it belongs to.
    container_id: The container that it belongs to.
  .: A name for an address or network, for use in rules and IP sets.
  name: The alias. Changing it renames the object in place.
  cidr: The address or network.
  comment: A note about the alias.
firewall_ipset:
  <<: *named_scope
  .: A set of addresses and networks, which a rule names as `+<name>`.
  name: The set's name. Changing it renames the object in place.
  comment: A note about the set.
  cidr: An entry of the set. The order of entries does not matter, and entries that are not written here are removed.
  cidr.name: An address, a network or an alias.
  cidr.comment: A note about the entry.
  cidr.nomatch: Whether the entry is an exception to the others.
firewall_rules:
  <<: &rules
    rule: >-
      A rule. The first rule that matches decides. The provider removes any rule that you do not write here. A new
      rule takes effect only once it is in its final position, and the other rules stay in force during the change.
    rule.pos: The rule's position, from 0.
    rule.type: The direction of the traffic. Set this and `action`, or else `security_group`.
    rule.action: What happens to traffic that matches.
    rule.security_group: A security group whose rules apply at this position.
    rule.enabled: Whether the rule is in force.
    rule.comment: A note about the rule.
    rule.source: "Where the traffic comes from: addresses, networks or ranges with commas between them, an alias, or `+<IP set>`."
    rule.dest: Where the traffic goes, in the same form as `source`.
    rule.sport: Source ports, in the same form as `dport`.
    rule.dport: Destination ports or service names, with commas between them; `8000:8010` is a range. It needs `proto`.
    rule.proto: The IP protocol, by name or number.
    rule.icmp_type: The kind of ICMP message, such as `echo-request`.
    rule.macro: A built-in set of protocols and ports, such as `SSH`.
    rule.iface: The interface that the rule is limited to; for a guest, a NIC such as `net0`.
    rule.log: The level at which matches are logged.
  .: >-
    All the firewall rules of the cluster, a node or a guest, in order. If other rules already exist there, import
    this resource instead of creating it.
  id: An id derived from whose rules these are.
  node_name: The node whose rules these are, or the guest's node. If you omit this, they are the cluster's.
  vm_id: The VM whose rules these are.
  container_id: The container whose rules these are.
cluster_firewall_security_group:
  <<: *rules
  .: A named list of rules that the cluster, nodes and guests can include in theirs.
  id: Same as `name`.
  name: The group's name. Changing it renames the group in place, also in the rules that use it.
  comment: A note about the group.
  node_name: &no_scope Has no effect, since every security group belongs to the cluster.
  vm_id: *no_scope
  container_id: *no_scope
