# The VM pool's id or name
tofu import ovirt_vm_pool.desktops 3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15
