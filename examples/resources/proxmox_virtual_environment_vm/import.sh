# The node and the VM's id, or the id alone.
tofu import proxmox_virtual_environment_vm.web pve/100
