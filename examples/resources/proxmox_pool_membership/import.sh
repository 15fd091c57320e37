# <pool>/storage/<storage> or <pool>/vm/<guest id>
tofu import proxmox_pool_membership.images web/storage/local
