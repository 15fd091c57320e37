    network_linux_bond:
      <<: *node_interface
      prefix: proxmox_
      constants: {type: bond}
      attributes:
        <<: *node_interface_attributes
        slaves: {codec: "list: ", unordered: true, required: true}
        bond_mode: {inherit: true, enum: [balance-rr, active-backup, balance-xor, broadcast, 802.3ad, balance-tlb, balance-alb]}
      include: [bond_primary, bond_xmit_hash_policy]

