data "ovirt_vnic_profile" "backend" { name = "backend" }

resource "ovirt_tag" "prod" { name = "prod" }

resource "ovirt_vm" "web" {
  name              = "web"
  cluster_id        = data.ovirt_cluster.main.id
  template_id       = data.ovirt_template.debian.id
  cpu_cores         = 2
  memory            = "3GiB"
  high_availability = true
  tag_ids           = [ovirt_tag.prod.id]
  watchdog          = { model = "i6300esb", action = "reset" }
  power_state       = "running"
  disks = {
    root = { bootable = true, size = "20GiB" }
    data = { size = "5GiB", storage_domain_id = data.ovirt_storage_domain.data.id }
  }
  nics = {
    nic1 = { vnic_profile_id = data.ovirt_vnic_profile.mgmt.id }
    back = { vnic_profile_id = data.ovirt_vnic_profile.backend.id, interface = "e1000", linked = false }
  }

  initialization_hostname      = "web.example.com"
  initialization_custom_script = "password: hunter2"
  initialization {
    user_name     = "debian"
    root_password = "hunter2"
  }
  initialization_nic {
    name = "eth0"
    ipv4 {
      address = "192.0.2.5"
      netmask = "255.255.255.0"
    }
  }
}

resource "ovirt_vm" "copy" {
  name        = "copy"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  clone       = true
  bios_type   = "q35_ovmf"
  tpm_enabled = true
  os_type     = "windows_2022"
  timezone    = "GMT Standard Time"
  nics        = { nic1 = { plugged = false } }

  initialization_custom_script = "password: hunter2"
}

resource "ovirt_vm" "bare" {
  name       = "bare"
  cluster_id = data.ovirt_cluster.main.id
}

resource "ovirt_vm" "tuned" {
  name              = "tuned"
  cluster_id        = data.ovirt_cluster.main.id
  memory            = "2GiB"
  memory_guaranteed = "1GiB"
  boot_devices      = ["network", "hd"]
  numa_nodes        = [{ memory = "2GiB", cores = [0] }]
  disks             = { spare = { size = "1GiB", active = false, format = "raw", storage_domain_id = data.ovirt_storage_domain.data.id } }
  nics              = { loose = {} }
}
