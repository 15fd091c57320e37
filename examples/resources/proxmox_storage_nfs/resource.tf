resource "proxmox_storage_nfs" "nas" {
  id      = "nas"
  server  = "192.0.2.20"
  export  = "/export/pve"
  content = ["images", "iso"]
  options = "vers=4.2"
}
