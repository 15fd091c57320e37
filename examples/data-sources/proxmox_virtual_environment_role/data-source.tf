data "proxmox_virtual_environment_role" "auditor" {
  role_id = "PVEAuditor"
}
