resource "proxmox_virtual_environment_certificate" "pve" {
  node_name   = "pve"
  certificate = file("${path.module}/pve.crt")

  # The key is sent with each new certificate, and stays out of state.
  private_key_wo = file("${path.module}/pve.key")
}
