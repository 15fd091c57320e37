data "proxmox_sdn_fabric_ospf" "spine" {
  id = "spine"
}

output "spine_area" {
  value = data.proxmox_sdn_fabric_ospf.spine.area
}
