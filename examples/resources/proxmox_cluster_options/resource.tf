resource "proxmox_cluster_options" "cluster" {
  description               = "Managed with OpenTofu"
  keyboard                  = "de"
  email_from                = "pve@example.com"
  migration_type            = "secure"
  migration_cidr            = "10.10.0.0/24"
  bandwidth_limit_migration = 512000

  next_id = {
    lower = 1000
    upper = 2000
  }
}
