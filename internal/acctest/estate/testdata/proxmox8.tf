resource "proxmox_hagroup" "primary" {
  group      = "primary"
  nodes      = { pve = 2, pve2 = null }
  restricted = true
  comment    = "Prefers the first node"
}
