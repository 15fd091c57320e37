# <path>?<user, group or token>?<role>
tofu import proxmox_acl.operators '/vms?operators?PVEVMUser'
