network_linux_bridge:
  backing: source
  differences:
    - &staged A reload that also applies changes staged by hand warns and shows them.
    - &node Another `node_name` replaces the interface.
    - Omitting `ports` removes them, and omitting `vlan_aware` never turns it off.
network_linux_vlan:
  backing: source
  differences: [*staged, *node]
network_linux_bond:
  backing: source
  differences:
    - *staged
    - *node
    - "`bond_primary` or `bond_xmit_hash_policy` with a mode that ignores it fails the plan."
