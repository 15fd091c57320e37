# The permission's id
tofu import ovirt_permission.operator 3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15

# The engine does not tell the object of a permission on a network, mac_pool,
# vnic_profile or disk_profile: <kind>/<object id>/<permission id>. For a quota
# it is quota/<data center id>/<quota id>/<permission id>.
tofu import ovirt_permission.operator network/8a6d0e52-1c3f-47b9-b2e4-6f90a1d3c7e8/3f1c2a9e-5b7d-4c11-9a60-2d8e4b7f0c15
