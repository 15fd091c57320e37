# Every attribute of ovirt_vm in oVirt/ovirt v2.2.0. That provider wrote v2.state.json
# by applying this with 2 GiB of memory and then with 3 GiB, an edit that it never sends.
variable "ids" { type = map(string) }

resource "ovirt_vm" "web" {
  name        = "web"
  comment     = "made by v2"
  cluster_id  = var.ids.cluster
  template_id = var.ids.template
  clone       = true
  os_type     = "rhel_9x64"
  vm_type     = "server"

  cpu_sockets       = 1
  cpu_cores         = 2
  cpu_threads       = 1
  cpu_mode          = "host_model"
  memory            = 3221225472
  maximum_memory    = 8589934592
  memory_ballooning = false
  huge_pages        = 2048
  serial_console    = true
  soundcard_enabled = false

  placement_policy_affinity = "user_migratable"
  placement_policy_host_ids = [var.ids.host1]

  initialization_hostname      = "web.example.com"
  initialization_custom_script = "packages: [nginx]\n"
  initialization_nic {
    name = "eth0"
    ipv4 {
      address = "192.0.2.10"
      netmask = "255.255.255.0"
    }
    ipv6 {
      address = "2001:db8::10"
      netmask = "64"
    }
  }

  template_disk_attachment_override {
    disk_id = var.ids.template_disk
    format  = "raw"
  }
}
