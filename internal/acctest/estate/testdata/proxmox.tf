data "proxmox_apt_standard_repository" "enterprise" {
  node   = "pve"
  handle = "enterprise"
}

resource "proxmox_acl" "operators" {
  path      = "/vms"
  role_id   = "PVEVMUser"
  group_id  = proxmox_virtual_environment_group.operators.id
  propagate = true
}

resource "proxmox_acme_account" "staging" {
  name      = "staging"
  contact   = "ops@example.com"
  directory = "https://acme-staging-v02.api.letsencrypt.org/directory"
  tos       = "https://letsencrypt.org/documents/LE-SA-v1.5-February-24-2025.pdf"
}

resource "proxmox_acme_certificate" "pve" {
  node_name = "pve"
  account   = proxmox_acme_account.staging.name

  domains = [
    { domain = "pve.lab.example.com", plugin = proxmox_acme_dns_plugin.cloudflare.plugin },
    { domain = "pve.example.com" },
  ]
}

resource "proxmox_acme_dns_plugin" "cloudflare" {
  plugin = "cloudflare"
  api    = "cf"

  data_wo         = { CF_Token = "hunter2" }
  data_wo_version = 1
}

resource "proxmox_apt_repository" "enterprise" {
  node      = "pve"
  file_path = data.proxmox_apt_standard_repository.enterprise.file_path
  index     = data.proxmox_apt_standard_repository.enterprise.index
  enabled   = false
}

resource "proxmox_apt_standard_repository" "free" {
  node   = "pve"
  handle = "no-subscription"
}

resource "proxmox_backup_job" "nightly" {
  id       = "nightly"
  schedule = "mon..fri 21:00"
  storage  = "local"
  all      = true
  compress = "zstd"
  mailto   = ["ops@example.com"]

  prune_backups = {
    keep-daily  = 7
    keep-weekly = 4
  }

  performance = {
    max_workers = 4
  }
}

resource "proxmox_ceph_pool" "guests" {
  node_name         = "pve"
  name              = "guests"
  size              = 3
  min_size          = 2
  pg_autoscale_mode = "on"
  target_size       = "500G"

  add_storages    = true
  remove_storages = true
}

resource "proxmox_cluster_options" "cluster" {
  description               = "Managed with OpenTofu"
  http_proxy                = "http://pve:hunter2@proxy.example.com:3128"
  keyboard                  = "de"
  email_from                = "pve@example.com"
  migration_type            = "secure"
  migration_cidr            = "10.10.0.0/24"
  bandwidth_limit_migration = 512000

  next_id = {
    lower = 1000
    upper = 2000
  }
}

resource "proxmox_disk" "database" {
  node_name    = "pve"
  datastore_id = "local-lvm"
  name         = "database"
  size         = 50
}

resource "proxmox_file" "vendor_data" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "snippets"

  source_raw {
    file_name = "vendor.yaml"
    data      = <<-EOT
      #cloud-config
      packages: [qemu-guest-agent]
    EOT
  }
}

resource "proxmox_hardware_mapping_dir" "media" {
  name    = "media"
  comment = "Films and music"

  map = [
    { node = "pve", path = "/srv/media" },
    { node = "pve2", path = "/mnt/media" },
  ]
}

resource "proxmox_hardware_mapping_pci" "gpu" {
  name = "gpu"

  map = [{
    node         = "pve"
    path         = "0000:02:00.0"
    id           = "10de:1eb8"
    subsystem_id = "10de:12a2"
    iommu_group  = 12
    comment      = "Upper slot"
  }]
}

resource "proxmox_hardware_mapping_usb" "serial" {
  name    = "serial"
  comment = "Console cable"

  map = [{ node = "pve", id = "0403:6001" }]
}

resource "proxmox_haresource" "db" {
  resource_id = "vm:${proxmox_virtual_environment_vm.db.vm_id}"
  state       = "stopped"
  max_restart = 3
  comment     = "Database"
}

resource "proxmox_harule" "db_home" {
  rule      = "db-home"
  type      = "node-affinity"
  resources = [proxmox_haresource.db.id]
  nodes     = { pve = 2, pve2 = 1 }
  strict    = true
}

resource "proxmox_metrics_server" "influx" {
  name   = "influx"
  type   = "influxdb"
  server = "metrics.example.com"
  port   = 8086

  influx_db_proto         = "https"
  influx_organization     = "ops"
  influx_bucket           = "pve"
  influx_token_wo         = "hunter2"
  influx_token_wo_version = 1
}

resource "proxmox_network_linux_bond" "uplink" {
  node_name             = "pve2"
  name                  = "bond0"
  slaves                = ["eno2", "eno3"]
  bond_mode             = "802.3ad"
  bond_xmit_hash_policy = "layer3+4"
}

resource "proxmox_network_linux_bridge" "guests" {
  node_name  = "pve"
  name       = "vmbr1"
  ports      = ["eno2"]
  vlan_aware = true
  address    = "198.51.100.2/24"
  address6   = "fd00::2/64"
  comment    = "Guests"
}

resource "proxmox_network_linux_vlan" "storage" {
  node_name = "pve"
  name      = "eno3.30"
  address   = "203.0.113.2/24"
  comment   = "Storage"
}

resource "proxmox_node_config" "pve" {
  node_name   = "pve"
  description = "Rack 4, units 10 and 11"
}

resource "proxmox_node_disk_zfs" "tank" {
  node_name   = "pve"
  name        = "tank"
  raidlevel   = "mirror"
  devices     = ["/dev/sdb", "/dev/sdc"]
  add_storage = true

  cleanup_config = true
  cleanup_disks  = true
}

resource "proxmox_node_firewall" "pve" {
  node_name        = "pve"
  log_level_in     = "info"
  nf_conntrack_max = 524288
}

resource "proxmox_oci_image" "alpine" {
  node_name    = "pve"
  datastore_id = "local"
  reference    = "docker.io/library/alpine:3.22"
}

resource "proxmox_pool_membership" "images" {
  pool_id    = proxmox_virtual_environment_pool.web.id
  storage_id = "local"
}

resource "proxmox_realm_ldap" "corp" {
  realm   = "corp"
  server1 = "ldap.example.com"
  base_dn = "ou=people,dc=example,dc=com"
  mode    = "ldaps"
  verify  = true

  bind_dn                  = "cn=proxmox,dc=example,dc=com"
  bind_password_wo         = "hunter2-long"
  bind_password_wo_version = 1

  sync_defaults_options = "scope=both,enable-new=1"
}

resource "proxmox_realm_openid" "sso" {
  realm          = "sso"
  issuer_url     = "https://id.example.com"
  client_id      = "proxmox"
  username_claim = "email"
  autocreate     = true
  comment        = "Single sign-on"

  client_key_wo         = "hunter2-long"
  client_key_wo_version = 1
}

resource "proxmox_realm_sync" "corp" {
  realm           = proxmox_realm_ldap.corp.id
  scope           = "users"
  remove_vanished = "acl;entry"
}

resource "proxmox_sdn_controller_evpn" "bgp" {
  id    = "bgp"
  asn   = 65000
  peers = ["192.0.2.10", "192.0.2.11"]
}

resource "proxmox_sdn_fabric_node_openfabric" "pve" {
  fabric_id       = proxmox_sdn_fabric_openfabric.mesh.id
  node_id         = "pve"
  ip              = "10.255.0.1"
  interface_names = ["eno2", "eno3"]
}

resource "proxmox_sdn_fabric_node_ospf" "pve" {
  fabric_id       = proxmox_sdn_fabric_ospf.spine.id
  node_id         = "pve2"
  ip              = "10.254.0.1"
  interface_names = ["eno1"]
}

resource "proxmox_sdn_fabric_openfabric" "mesh" {
  id             = "mesh"
  ip_prefix      = "10.255.0.0/24"
  hello_interval = 1
}

resource "proxmox_sdn_fabric_ospf" "spine" {
  id        = "spine"
  area      = "0"
  ip_prefix = "10.254.0.0/24"
}

resource "proxmox_sdn_subnet" "apps" {
  vnet       = proxmox_sdn_vnet.apps.id
  cidr       = "10.20.0.0/24"
  gateway    = "10.20.0.1"
  snat       = true
  dhcp_range = { start_address = "10.20.0.100", end_address = "10.20.0.199" }
}

resource "proxmox_sdn_vnet" "apps" {
  id   = "apps"
  zone = proxmox_sdn_zone_simple.lab.id
}

resource "proxmox_sdn_vnet" "printers" {
  id    = "printers"
  zone  = proxmox_sdn_zone_vlan.office.id
  tag   = 30
  alias = "Printers and scanners"
}

resource "proxmox_sdn_zone_evpn" "routed" {
  id                = "routed"
  controller        = proxmox_sdn_controller_evpn.bgp.id
  vrf_vxlan         = 4000
  exit_nodes        = ["pve"]
  advertise_subnets = true
  mtu               = 1450
}

resource "proxmox_sdn_zone_qinq" "tenant" {
  id                    = "tenant"
  bridge                = "vmbr0"
  service_vlan          = 200
  service_vlan_protocol = "802.1ad"
  mtu                   = 1496
}

resource "proxmox_sdn_zone_simple" "lab" {
  id    = "lab"
  nodes = ["pve", "pve2"]
  mtu   = 1500
  ipam  = "pve"
  dhcp  = "dnsmasq"
}

resource "proxmox_sdn_zone_vlan" "office" {
  id     = "office"
  bridge = "vmbr0"
  mtu    = 1500
}

resource "proxmox_sdn_zone_vxlan" "overlay" {
  id    = "overlay"
  peers = ["192.0.2.10", "192.0.2.11"]
  mtu   = 1450
}

resource "proxmox_storage_cifs" "office" {
  id       = "office"
  server   = "files.example.com"
  share    = "pve"
  content  = ["backup"]
  username = "pve"

  password_wo         = "hunter2"
  password_wo_version = 1
}

resource "proxmox_storage_directory" "backups" {
  id      = "backups"
  path    = "/srv/backups"
  content = ["backup", "iso"]
  nodes   = ["pve"]
  shared  = false

  backups {
    keep_daily  = 7
    keep_weekly = 4
  }
}

resource "proxmox_storage_lvm" "san" {
  id           = "san"
  volume_group = "san"
  content      = ["images"]
  shared       = true
}

resource "proxmox_storage_lvmthin" "fast" {
  id           = "fast"
  volume_group = "nvme"
  thin_pool    = "guests"
  content      = ["images", "rootdir"]
}

resource "proxmox_storage_nfs" "nas" {
  id      = "nas"
  server  = "192.0.2.20"
  export  = "/export/pve"
  content = ["images", "iso"]
  options = "vers=4.2"
}

resource "proxmox_storage_pbs" "offsite" {
  id        = "offsite"
  server    = "backup.example.com"
  datastore = "pve"
  username  = "pve@pbs"

  password_wo         = "hunter2"
  password_wo_version = 1

  generate_encryption_key = true

  backups {
    keep_all = true
  }
}

resource "proxmox_storage_zfspool" "tank" {
  id             = "guests-zfs"
  zfs_pool       = "tank/guests"
  thin_provision = true
  blocksize      = "16k"
}

resource "proxmox_user_token" "deploy" {
  user_id         = proxmox_virtual_environment_user.ci.id
  token_name      = "deploy"
  comment         = "Used by the pipeline"
  expiration_date = "2040-01-01T00:00:00Z"
}

resource "proxmox_virtual_environment_certificate" "pve2" {
  node_name   = "pve2"
  certificate = file("${path.module}/pve2.crt")

  private_key_wo = file("${path.module}/pve2.key")
}

resource "proxmox_virtual_environment_cluster_firewall" "main" {
  enabled      = true
  ebtables     = true
  input_policy = "DROP"

  log_ratelimit {
    burst = 10
    rate  = "5/second"
  }
}

resource "proxmox_virtual_environment_cluster_firewall_security_group" "web" {
  name    = "web"
  comment = "Public web servers"

  rule {
    type   = "in"
    action = "ACCEPT"
    macro  = "HTTPS"
  }

  rule {
    type    = "in"
    action  = "ACCEPT"
    proto   = "tcp"
    dport   = "8080"
    comment = "Health checks"
  }
}

resource "proxmox_virtual_environment_container" "wiki" {
  node_name    = "pve"
  vm_id        = 200
  tags         = ["wiki"]
  unprivileged = true

  operating_system {
    template_file_id = proxmox_download_file.debian.id
    type             = "debian"
  }
  features {
    nesting = true
  }
  memory {
    dedicated = 1024
  }
  disk {
    datastore_id = "local-lvm"
    size         = 8
  }
  mount_point {
    volume = "local-lvm"
    size   = "10G"
    path   = "/srv/wiki"
    backup = true
  }
  network_interface {
    name = "eth0"
  }

  initialization {
    hostname = "wiki"
    ip_config {
      ipv4 {
        address = "dhcp"
      }
    }
  }
}

resource "proxmox_virtual_environment_dns" "pve" {
  node_name = "pve"
  domain    = "lab.example.com"
  servers   = ["192.0.2.1", "192.0.2.2"]
}

resource "proxmox_virtual_environment_firewall_alias" "office" {
  name    = "office"
  cidr    = "192.0.2.0/24"
  comment = "Head office"
}

resource "proxmox_virtual_environment_firewall_ipset" "admins" {
  name    = "admins"
  comment = "May reach the nodes"

  cidr {
    name = "192.0.2.0/24"
  }

  cidr {
    name    = "192.0.2.99"
    nomatch = true
    comment = "Visitors"
  }
}

resource "proxmox_virtual_environment_firewall_rules" "pve" {
  node_name = "pve"

  rule {
    type    = "in"
    action  = "ACCEPT"
    source  = "192.0.2.0/24"
    proto   = "tcp"
    dport   = "22,8006"
    comment = "Administration"
  }

  rule {
    security_group = proxmox_virtual_environment_cluster_firewall_security_group.web.name
  }
}

resource "proxmox_virtual_environment_group" "operators" {
  group_id = "operators"
  comment  = "May start and stop guests"
}

resource "proxmox_virtual_environment_hosts" "pve" {
  node_name = "pve"

  entry {
    address   = "127.0.0.1"
    hostnames = ["localhost"]
  }

  entry {
    address   = "192.0.2.10"
    hostnames = ["pve.example.com", "pve"]
  }
}

resource "proxmox_virtual_environment_pool" "web" {
  pool_id = "web"
  comment = "Web servers"
}

resource "proxmox_virtual_environment_role" "power" {
  role_id    = "Power"
  privileges = ["VM.Audit", "VM.PowerMgmt"]
}

resource "proxmox_virtual_environment_time" "pve" {
  node_name = "pve"
  time_zone = "Asia/Tokyo"
}

resource "proxmox_virtual_environment_user" "alice" {
  user_id = "alice@pve"
  email   = "alice@example.com"
  comment = "On call"
  groups  = [proxmox_virtual_environment_group.operators.id]

  password_wo         = "hunter2-long"
  password_wo_version = 1
}

resource "proxmox_virtual_environment_user" "ci" {
  user_id = "ci@pve"
}

resource "proxmox_virtual_environment_vm" "database" {
  node_name = "pve"
  vm_id     = 120
  name      = "database"

  disk {
    interface = "scsi0"
  }

  disk {
    interface         = "scsi1"
    datastore_id      = proxmox_disk.database.datastore_id
    path_in_datastore = proxmox_disk.database.path_in_datastore
  }
}

resource "proxmox_virtual_environment_vm" "db" {
  node_name = "pve"
  vm_id     = 110
  name      = "db"
  started   = false
}

resource "proxmox_download_file" "debian" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "vztmpl"
  url          = "https://images.example.com/debian.tar.zst"
}

resource "proxmox_virtual_environment_vm" "web" {
  node_name   = "pve"
  vm_id       = 130
  name        = "web"
  description = "say \"hi\" $${var.x} %%{ if } \\ é"
  pool_id     = proxmox_virtual_environment_pool.web.id
  started     = false
  disk {
    interface    = "scsi0"
    datastore_id = proxmox_storage_zfspool.tank.id
    size         = 2
  }
  network_device {
    bridge = proxmox_sdn_vnet.apps.id
  }
  network_device {
    bridge = proxmox_network_linux_bridge.guests.name
  }
}

resource "proxmox_replication" "web" {
  id     = "${proxmox_virtual_environment_vm.web.vm_id}-0"
  type   = "local"
  target = "pve2"
}

resource "proxmox_virtual_environment_firewall_options" "web" {
  node_name = "pve"
  vm_id     = proxmox_virtual_environment_vm.web.vm_id
  enabled   = true
}

resource "proxmox_virtual_environment_firewall_alias" "web" {
  node_name = "pve"
  vm_id     = proxmox_virtual_environment_vm.web.vm_id
  name      = "office"
  cidr      = "198.51.100.0/24"
}

resource "proxmox_virtual_environment_firewall_rules" "cluster" {
  rule {
    type   = "in"
    action = "ACCEPT"
    macro  = "SSH"
  }
}

resource "proxmox_acl" "deploy" {
  path     = "/vms/${proxmox_virtual_environment_vm.web.vm_id}"
  role_id  = proxmox_virtual_environment_role.power.id
  token_id = proxmox_user_token.deploy.id
}

resource "proxmox_snapshot" "installed" {
  vm_id = proxmox_virtual_environment_vm.web.vm_id
  name  = "installed"

  depends_on = [proxmox_replication.web]
}
