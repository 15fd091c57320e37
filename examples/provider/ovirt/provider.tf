terraform {
  required_providers {
    ovirt = {
      source = "registry.local/virtform/ovirt"
    }
  }
}

variable "ovirt_url" {
  type = string # https://engine.example.com/ovirt-engine/api
}

variable "ovirt_password" {
  type      = string
  ephemeral = true # kept out of plan files and state
}

provider "ovirt" {
  url          = var.ovirt_url
  username     = "admin@internal"
  password     = var.ovirt_password
  tls_ca_files = ["${path.module}/engine-ca.pem"]
}
