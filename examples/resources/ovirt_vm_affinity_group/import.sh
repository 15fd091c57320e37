# <cluster id>/<group id>/<VM id>, with an id or a name in each place
tofu import ovirt_vm_affinity_group.web 3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15/8a6d0e52-1c3f-47b9-b2e4-6f90a1d3c7e8/c47b91d0-e2a5-4f68-8d13-5a0b7e9f2c64
