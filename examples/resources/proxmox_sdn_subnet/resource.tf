resource "proxmox_sdn_zone_simple" "lab" {
  id   = "lab"
  ipam = "pve"
  dhcp = "dnsmasq"
}

resource "proxmox_sdn_vnet" "apps" {
  id   = "apps"
  zone = proxmox_sdn_zone_simple.lab.id
}

resource "proxmox_sdn_subnet" "apps" {
  vnet       = proxmox_sdn_vnet.apps.id
  cidr       = "10.20.0.0/24"
  gateway    = "10.20.0.1"
  snat       = true
  dhcp_range = { start_address = "10.20.0.100", end_address = "10.20.0.199" }
}
