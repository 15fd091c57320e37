resource "proxmox_network_linux_bond" "uplink" {
  node_name             = "pve"
  name                  = "bond0"
  slaves                = ["eno2", "eno3"]
  bond_mode             = "802.3ad"
  bond_xmit_hash_policy = "layer3+4"
}
