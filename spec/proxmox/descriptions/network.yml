network_linux_bridge:
  <<: &interface
    id: "`<node_name>:<name>`."
    node_name: The node that has the interface.
    address: The node's IPv4 address on it, with its prefix length.
    address6: The node's IPv6 address on it, with its prefix length.
    gateway: The node's default IPv4 gateway. Only one interface can have it.
    gateway6: The node's default IPv6 gateway. Only one interface can have it.
    autostart: Whether it comes up when the node boots.
    mtu: The largest packet, in bytes.
    comment: A note about the interface.
    timeout_reload: Seconds to wait for the node to reload its network.
  .: A Linux bridge on a node. Each change reloads the node's network, so it fails while someone else has staged a change there.
  name: The bridge's name, such as `vmbr1`.
  ports: The interfaces that are joined to the bridge.
  vlan_aware: Whether the bridge filters by VLAN.
  vids: The VLANs that a `vlan_aware` bridge carries, such as `10 20 100-199`. The node's default is all.
network_linux_vlan:
  <<: *interface
  .: A VLAN interface on a node. Each change reloads the node's network, so it fails while someone else has staged a change there.
  name: >-
    The interface's name. A name like `eno1.10` gives both the parent interface and the tag. A name like `vlan10`
    gives the tag, and needs `interface`. Any other name needs both `interface` and `vlan`.
  interface: The interface that carries the VLAN.
  vlan: The VLAN's tag.
network_linux_bond:
  <<: *interface
  .: A bond of several NICs on a node. Each change reloads the node's network, so it fails while someone else has staged a change there.
  name: The bond's name, which is `bond` followed by a number, such as `bond0`.
  slaves: The NICs in the bond.
  bond_mode: How traffic is spread over them. The node's default is `balance-rr`.
  bond_primary: The NIC that mode `active-backup` prefers.
  bond_xmit_hash_policy: What picks a packet's NIC in modes `balance-xor` and `802.3ad`.
