cluster_firewall:
  backing: source
  differences:
    - Without a `log_ratelimit` block, the cluster's limit is no diff.
node_firewall:
  backing: source
  differences:
    - Destroy writes the defaults instead of unsetting the options.
firewall_options:
  backing: recorded
  differences:
    - &owner Naming another firewall replaces the resource, instead of leaving the old one behind.
    - An option that was unset by hand is drift where the cluster's default is another.
firewall_alias:
  backing: recorded
  differences:
    - It can be imported, with the ids of an IP set.
    - *owner
firewall_ipset:
  backing: recorded
  differences:
    - Entries change in place, instead of replacing the set.
    - &taken A name that is taken is an error, instead of being adopted.
    - *owner
firewall_rules:
  backing: recorded
  differences:
    - &disabled A new rule is added disabled, and enabled once it is in its place.
    - &icmp Rules have `icmp_type`, so one that was set by hand is drift.
    - Creation adopts existing rules if the configuration has them all.
    - *owner
cluster_firewall_security_group:
  backing: recorded
  differences: [*disabled, *icmp, *taken]
