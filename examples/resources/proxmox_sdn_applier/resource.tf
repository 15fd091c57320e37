resource "proxmox_sdn_zone_simple" "lab" {
  id = "lab"
}

# Applies the zone even if someone else has staged changes, and theirs with it.
resource "proxmox_sdn_applier" "everything" {
  lifecycle {
    replace_triggered_by = [proxmox_sdn_zone_simple.lab]
  }
}
