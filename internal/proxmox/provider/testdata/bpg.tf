# bpg_state.json is what bpg/proxmox 0.111.1 wrote when it applied this on the simulator.
resource "proxmox_virtual_environment_apt_standard_repository" "free" {
  node   = "pve"
  handle = "no-subscription"
}

resource "proxmox_apt_repository" "free" {
  node      = "pve"
  file_path = proxmox_virtual_environment_apt_standard_repository.free.file_path
  index     = proxmox_virtual_environment_apt_standard_repository.free.index
}

resource "proxmox_virtual_environment_sdn_zone_simple" "lab" {
  id    = "lab"
  nodes = ["pve2", "pve"]
  ipam  = "pve"
  dhcp  = "dnsmasq"
}

resource "proxmox_sdn_zone_vlan" "office" {
  id     = "office"
  bridge = "vmbr0"
}

resource "proxmox_sdn_zone_qinq" "tenant" {
  id           = "tenant"
  bridge       = "vmbr0"
  service_vlan = 200
}

resource "proxmox_sdn_zone_vxlan" "overlay" {
  id    = "overlay"
  peers = ["192.0.2.11", "192.0.2.10"]
  mtu   = 1450
}

resource "proxmox_sdn_vnet" "apps" {
  id         = "apps"
  zone       = proxmox_virtual_environment_sdn_zone_simple.lab.id
  vlan_aware = false
}

resource "proxmox_sdn_subnet" "apps" {
  vnet       = proxmox_sdn_vnet.apps.id
  cidr       = "10.20.0.0/24"
  gateway    = "10.20.0.1"
  dhcp_range = { start_address = "10.20.0.100", end_address = "10.20.0.199" }
}

resource "proxmox_sdn_applier" "all" {
  depends_on = [proxmox_sdn_subnet.apps, proxmox_sdn_zone_vlan.office, proxmox_sdn_zone_qinq.tenant, proxmox_sdn_zone_vxlan.overlay]
}

resource "proxmox_virtual_environment_download_file" "image" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "import"
  url          = "https://images.example.com/debian.qcow2"
}

resource "proxmox_virtual_environment_file" "snippet" {
  node_name    = "pve"
  datastore_id = "local"
  source_raw {
    file_name = "web.yaml"
    data      = "#cloud-config\n"
  }
}

resource "proxmox_virtual_environment_file" "seed" {
  content_type = "iso"
  node_name    = "pve"
  datastore_id = "local"
  source_file {
    path      = "testdata/seed.txt"
    file_name = "seed.iso"
  }
}
