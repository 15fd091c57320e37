data "proxmox_ceph_status" "cluster" {}

output "ceph_health" {
  value = data.proxmox_ceph_status.cluster.health_status
}
