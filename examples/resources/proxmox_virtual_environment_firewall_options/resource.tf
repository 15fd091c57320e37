resource "proxmox_virtual_environment_vm" "web" {
  node_name = "pve"
  vm_id     = 100
  started   = false
}

resource "proxmox_virtual_environment_firewall_options" "web" {
  node_name = proxmox_virtual_environment_vm.web.node_name
  vm_id     = proxmox_virtual_environment_vm.web.vm_id

  enabled      = true
  dhcp         = true
  input_policy = "REJECT"
}
