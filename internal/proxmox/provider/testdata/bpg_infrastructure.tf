resource "proxmox_virtual_environment_storage_directory" "plain" {
  id   = "plain"
  path = "/srv/plain"
}

resource "proxmox_storage_nfs" "nas" {
  id      = "nas"
  server  = "192.0.2.20"
  export  = "/export/pve"
  content = ["iso", "backup"]
  nodes   = ["pve2", "pve"]
  options = "vers=4.2"
  backups {
    keep_daily            = 7
    max_protected_backups = 2
  }
}

resource "proxmox_storage_cifs" "office" {
  id           = "office"
  server       = "files.example.com"
  share        = "pve"
  subdirectory = "/guests"
  domain       = "EXAMPLE"
  username     = "pve"
  password     = "change-me"
}

resource "proxmox_storage_pbs" "offsite" {
  id                      = "offsite"
  server                  = "backup.example.com"
  datastore               = "pve"
  username                = "pve@pbs"
  password                = "change-me"
  generate_encryption_key = true
  backups {
    keep_all = true
  }
}

resource "proxmox_storage_lvm" "san" {
  id           = "san"
  volume_group = "san"
}

resource "proxmox_storage_lvmthin" "fast" {
  id           = "fast"
  volume_group = "nvme"
  thin_pool    = "guests"
}

resource "proxmox_storage_zfspool" "guests" {
  id             = "guests"
  zfs_pool       = "rpool/guests"
  thin_provision = false
}

resource "proxmox_backup_job" "nightly" {
  id            = "nightly"
  schedule      = "daily"
  storage       = "local"
  vmid          = ["101", "100"]
  mode          = "snapshot"
  prune_backups = { keep-last = "3", keep-daily = "7" }
  fleecing      = { enabled = true, storage = "local-lvm" }
}

resource "proxmox_replication" "vm" {
  id     = "100-0"
  type   = "local"
  target = "pve2"
  rate   = 1.5
}

resource "proxmox_node_disk_zfs" "tank" {
  node_name    = "pve"
  name         = "tank"
  raidlevel    = "draid"
  devices      = ["/dev/sdb", "/dev/sdc", "/dev/sdd"]
  draid_config = { data = 2, spares = 0 }
}

resource "proxmox_ceph_pool" "rbd" {
  node_name   = "pve"
  name        = "rbd"
  target_size = "100G"
}

resource "proxmox_oci_image" "alpine" {
  node_name    = "pve"
  datastore_id = "local"
  reference    = "docker.io/library/alpine:3.22"
}

resource "proxmox_virtual_environment_hardware_mapping_dir" "media" {
  name    = "media"
  comment = "Für alle, 100%"
  map     = [{ node = "pve", path = "/srv/media" }]
}

resource "proxmox_hardware_mapping_pci" "nic" {
  name = "nic"
  map = [
    { node = "pve", path = "0000:01:00.0", id = "8086:1572", iommu_group = 0, comment = "Süd" },
    { node = "pve2", path = "0000:01:00", id = "8086:1572", subsystem_id = "8086:0007" },
  ]
}

resource "proxmox_hardware_mapping_usb" "serial" {
  name = "serial"
  map  = [{ node = "pve", id = "0403:6001", path = "1-2" }]
}

resource "proxmox_metrics_server" "influx" {
  name          = "influx"
  type          = "influxdb"
  server        = "metrics.example.com"
  port          = 8086
  influx_token  = "change-me"
  influx_verify = false
}

resource "proxmox_metrics_server" "otel" {
  name                  = "otel"
  type                  = "opentelemetry"
  server                = "otel.example.com"
  port                  = 4318
  opentelemetry_headers = "e30="
}

resource "proxmox_virtual_environment_cluster_options" "cluster" {
  keyboard                  = "de"
  max_workers               = 5
  ha_shutdown_policy        = "migrate"
  crs_ha                    = "static"
  crs_ha_rebalance_on_start = false
  bandwidth_limit_default   = 100000
  migration_type            = "secure"
  next_id                   = { lower = 200 }
  notify                    = { package_updates = "always" }
}

resource "proxmox_node_config" "pve2" {
  node_name   = "pve2"
  description = "Rack 4"
}

resource "proxmox_virtual_environment_dns" "pve" {
  node_name = "pve"
  domain    = "lab.example.com"
  servers   = ["192.0.2.1"]
}

resource "proxmox_virtual_environment_hosts" "pve" {
  node_name = "pve"
  entry {
    address   = "127.0.0.1"
    hostnames = ["localhost", "pve"]
  }
}

resource "proxmox_virtual_environment_time" "pve" {
  node_name = "pve"
  time_zone = "UTC"
}

resource "proxmox_acme_account" "default" {
  contact      = "ops@example.com"
  directory    = "https://acme.example.com/directory"
  eab_kid      = "id"
  eab_hmac_key = "change-me"
}

resource "proxmox_acme_dns_plugin" "dns" {
  plugin = "dns"
  api    = "cf"
  data   = { CF_Token = "change-me" }
}

resource "proxmox_acme_dns_plugin" "hidden" {
  plugin          = "hidden"
  api             = "cf"
  data_wo         = { CF_Token = "change-me" }
  data_wo_version = 1
  depends_on      = [proxmox_acme_dns_plugin.dns]
}

resource "proxmox_acme_certificate" "pve" {
  node_name = "pve"
  account   = proxmox_acme_account.default.name
  domains = [
    { domain = "a.example.com", plugin = proxmox_acme_dns_plugin.dns.plugin },
    { domain = "b.example.com" },
  ]
}

resource "proxmox_virtual_environment_certificate" "pve2" {
  node_name   = "pve2"
  certificate = file("pve2.crt")
  private_key = file("pve2.key")
}

resource "proxmox_sdn_fabric_openfabric" "mesh" {
  id            = "mesh"
  ip6_prefix    = "2001:db8::/64"
  csnp_interval = 5
}

resource "proxmox_sdn_fabric_node_openfabric" "pve" {
  fabric_id       = proxmox_sdn_fabric_openfabric.mesh.id
  node_id         = "pve"
  ip6             = "2001:db8::1"
  interface_names = ["eno2"]
}

resource "proxmox_sdn_fabric_ospf" "spine" {
  id        = "spine"
  area      = "0"
  ip_prefix = "10.254.0.0/24"
}

resource "proxmox_sdn_fabric_node_ospf" "pve" {
  fabric_id       = proxmox_sdn_fabric_ospf.spine.id
  node_id         = "pve"
  ip              = "10.254.0.1"
  interface_names = ["eno3"]
}

resource "proxmox_sdn_controller_evpn" "core" {
  id     = "core"
  asn    = 65000
  fabric = proxmox_sdn_fabric_ospf.spine.id
}
