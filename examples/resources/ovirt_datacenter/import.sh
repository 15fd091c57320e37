# The data center's id or name
tofu import ovirt_datacenter.east 3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15
