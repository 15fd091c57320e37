data "proxmox_replication" "db" {
  id = "210-0"
}

output "replica_node" {
  value = data.proxmox_replication.db.target
}
