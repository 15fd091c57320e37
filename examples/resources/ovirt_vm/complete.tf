variable "ssh_public_key" {
  description = "The public key that may log in as ops."
  type        = string
}

data "ovirt_cluster" "main" { name = "Default" }
data "ovirt_template" "debian" { name = "debian-12" }
data "ovirt_storage_domain" "data" { name = "data" }
data "ovirt_vnic_profile" "mgmt" { name = "ovirtmgmt" }

resource "ovirt_vm" "web" {
  name        = "web"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  cpu_cores   = 2
  memory      = "4GiB"
  power_state = "running"
  wait_for_ip = true

  disks = {
    # The template's boot disk, grown to 20 GiB.
    root = { bootable = true, size = "20GiB" }
    # A new, empty data disk. It is deleted with the VM.
    data = { size = "50GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }

  nics = {
    nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id }
  }

  # Cloud-init applies the rest at the first boot.
  initialization_hostname = "web.example.com"

  initialization {
    user_name           = "ops"
    authorized_ssh_keys = var.ssh_public_key
    dns_servers         = "192.0.2.53"
  }

  initialization_nic {
    name = "eth0" # the interface's name inside the guest
    ipv4 {
      address = "192.0.2.10"
      netmask = "255.255.255.0"
      gateway = "192.0.2.1"
    }
  }

  initialization_custom_script = <<-EOT
    packages: [nginx, qemu-guest-agent]
    runcmd:
      - systemctl start qemu-guest-agent
  EOT
}

output "ip" { value = ovirt_vm.web.ip_address }
