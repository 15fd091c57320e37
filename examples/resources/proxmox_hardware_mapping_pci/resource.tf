resource "proxmox_hardware_mapping_pci" "gpu" {
  name = "gpu"

  map = [{
    node         = "pve"
    path         = "0000:02:00.0"
    id           = "10de:1eb8"
    subsystem_id = "10de:12a2"
    iommu_group  = 12
    comment      = "Upper slot"
  }]
}
