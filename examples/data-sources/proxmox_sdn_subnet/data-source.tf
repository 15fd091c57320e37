data "proxmox_sdn_subnet" "apps" {
  vnet = "apps"
  cidr = "10.20.0.0/24"
}
