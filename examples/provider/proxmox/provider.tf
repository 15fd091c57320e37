terraform {
  required_providers {
    proxmox = { source = "registry.local/virtform/proxmox" }
  }
}

# The token comes from PROXMOX_VE_API_TOKEN, so that it is in no file.
provider "proxmox" {
  endpoint = "https://pve.example.com:8006/"
  ca_cert  = file("pve-root-ca.pem")
}
