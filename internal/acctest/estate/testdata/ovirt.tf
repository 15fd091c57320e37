data "ovirt_cluster_hosts" "main" {
  cluster_id = data.ovirt_cluster.main.id
}

data "ovirt_datacenter" "main" {
  name = "Default"
}

data "ovirt_host" "first" {
  name = "host1"
}

data "ovirt_network" "backend" {
  name = "backend"
}

data "ovirt_network_filter" "strict" {
  name = "clean-traffic"
}

data "ovirt_role" "vm_manager" {
  name = "UserVmManager"
}

data "ovirt_scheduling_policy" "even" {
  name = "evenly_distributed"
}

data "ovirt_scheduling_policy_unit" "balancer" {
  name = "OptimalForEvenDistribution"
}

data "ovirt_scheduling_policy_unit" "even_memory" {
  name = "OptimalForMemoryEvenDistribution"
}

data "ovirt_scheduling_policy_unit" "memory" {
  name = "Memory"
}

data "ovirt_vnic_profile" "backend" {
  name = "backend"
}

resource "ovirt_affinity_group" "spread" {
  cluster_id  = data.ovirt_cluster.main.id
  name        = "spread"
  description = "Keeps the web servers on different hosts"
  priority    = 2

  vms_rule {
    affinity  = "negative"
    enforcing = true
  }
}

resource "ovirt_affinity_label" "gpu" {
  name     = "gpu"
  host_ids = [data.ovirt_host.first.id]
}

resource "ovirt_bookmark" "running" {
  name  = "running"
  value = "Vms: status=up"
}

resource "ovirt_cluster" "compute" {
  name           = "compute"
  description    = "General workloads"
  data_center_id = data.ovirt_datacenter.main.id
  cpu_type       = "Intel Skylake Server Family"

  memory_policy_over_commit_percent = 150
  scheduling_policy_id              = data.ovirt_scheduling_policy.even.id
  scheduling_policy_properties      = { HighUtilization = "80" }
}

resource "ovirt_cluster_network" "storage" {
  cluster_id = data.ovirt_cluster.main.id
  network_id = ovirt_network.storage.id
}

resource "ovirt_cluster_network" "transfer" {
  cluster_id = data.ovirt_cluster.main.id
  network_id = ovirt_network.transfer.id
  usages     = ["migration"]
}

resource "ovirt_datacenter" "east" {
  name                  = "east"
  description           = "The second site"
  compatibility_version = "4.5"
  quota_mode            = "audit"
}

resource "ovirt_disk" "database" {
  alias             = "database"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  size              = "10GiB"
}

resource "ovirt_disk" "logs" {
  alias             = "logs"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  size              = "10GiB"
}

resource "ovirt_disk" "uploads" {
  alias             = "uploads"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  size              = "10GiB"
}

resource "ovirt_disk_attachment" "uploads" {
  vm_id          = ovirt_vm.web.id
  disk_id        = ovirt_disk.uploads.id
  disk_interface = "virtio_scsi"
  active         = true
}

resource "ovirt_disk_attachments" "web" {
  vm_id = ovirt_vm.logs.id

  attachment {
    disk_id        = ovirt_disk.cache.id
    disk_interface = "virtio_scsi"
    active         = true
  }

  attachment {
    disk_id        = ovirt_disk.logs.id
    disk_interface = "virtio"
    active         = true
  }
}

resource "ovirt_disk_from_image" "appliance" {
  alias             = "appliance"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "cow"
  source_file       = abspath("appliance.img")
}

resource "ovirt_disk_profile" "limited" {
  name              = "limited"
  storage_domain_id = data.ovirt_storage_domain.data.id
  qos_id            = ovirt_qos.slow.id
}

resource "ovirt_disk_resize" "boot" {
  disk_id = ovirt_disk_from_image.appliance.id
  size    = "20GiB"
}

resource "ovirt_external_provider" "images" {
  type = "os_image"
  name = "images"
  url  = "https://glance.example.test:9292"

  requires_authentication = true
  authentication_url      = "https://keystone.example.test:5000/v2.0"
  tenant_name             = "ovirt"
  username                = "engine"
  password_wo             = "hunter2"
  password_wo_version     = 1
}

resource "ovirt_group" "operators" {
  name        = "operators"
  domain_name = "internal-authz"
}

resource "ovirt_host" "host3" {
  name         = "host3"
  address      = "host3.example.test"
  cluster_id   = data.ovirt_cluster.main.id
  spm_priority = 2
  maintenance  = false

  root_password_wo = "hunter2"
}

resource "ovirt_host_network" "storage" {
  host_id    = data.ovirt_host.first.id
  network_id = ovirt_cluster_network.storage.network_id

  interface    = "bond0"
  bond_slaves  = ["eth2", "eth3"]
  bond_options = { mode = "1", miimon = "100" }

  boot_protocol = "static"
  address       = "192.0.2.11"
  netmask       = "255.255.255.0"
}

resource "ovirt_host_pm" "bmc" {
  host_id = data.ovirt_host.first.id
  type    = "ipmilan"
  address = "bmc1.example.test"
  port    = 623
  options = { lanplus = "1" }

  username            = "fence"
  password_wo         = "hunter2"
  password_wo_version = 1
}

resource "ovirt_instance_type" "build" {
  name           = "build"
  description    = "For compilers"
  cpu_cores      = 4
  memory         = "8GiB"
  maximum_memory = "32GiB"
}

resource "ovirt_mac_pool" "lab" {
  name = "lab"
  ranges = [
    { from = "02:00:00:AA:00:00", to = "02:00:00:AA:00:FF" },
  ]
}

resource "ovirt_network" "storage" {
  name           = "storage"
  data_center_id = data.ovirt_cluster.main.data_center_id
  vlan_id        = 30
  usages         = []
}

resource "ovirt_network" "transfer" {
  name           = "transfer"
  data_center_id = data.ovirt_cluster.main.data_center_id
  vlan_id        = 20
}

resource "ovirt_network" "web" {
  name           = "web"
  description    = "Faces the load balancers"
  data_center_id = data.ovirt_datacenter.main.id
  vlan_id        = 100
  mtu            = 9000
  label          = "public"
  name_servers   = ["192.0.2.53"]
}

resource "ovirt_nic" "backend" {
  vm_id           = ovirt_vm.web.id
  name            = "nic2"
  vnic_profile_id = data.ovirt_vnic_profile.backend.id
}

resource "ovirt_permission" "operator" {
  cluster_id = data.ovirt_cluster.main.id
  role_id    = data.ovirt_role.vm_manager.id
  user_id    = ovirt_user.operator.id
}

resource "ovirt_qos" "modest" {
  data_center_id = data.ovirt_datacenter.main.id
  name           = "modest"
  type           = "network"

  outbound_average = 100
  outbound_peak    = 200
  outbound_burst   = 50
}

resource "ovirt_qos" "slow" {
  data_center_id = data.ovirt_storage_domain.data.data_center_id
  name           = "slow"
  type           = "storage"
  max_iops       = 500
}

resource "ovirt_quota" "team" {
  data_center_id         = data.ovirt_cluster.main.data_center_id
  name                   = "team"
  cluster_soft_limit_pct = 75

  cluster_limit {
    cluster_id   = data.ovirt_cluster.main.id
    vcpu_limit   = 32
    memory_limit = 128
  }

  storage_limit {
    limit = 2000
  }
}

resource "ovirt_role" "starter" {
  name        = "VmStarter"
  description = "Starts and stops VMs"
  permits     = ["login", "run_vm", "shut_down_vm"]
}

resource "ovirt_scheduling_policy" "spread" {
  name            = "spread"
  balance_unit_id = data.ovirt_scheduling_policy_unit.balancer.id
  properties      = { HighUtilization = "75" }

  filter {
    scheduling_policy_unit_id = data.ovirt_scheduling_policy_unit.memory.id
  }

  weight {
    scheduling_policy_unit_id = data.ovirt_scheduling_policy_unit.even_memory.id
    factor                    = 2
  }
}

resource "ovirt_snapshot" "installed" {
  vm_id               = ovirt_vm.app.id
  description         = "Freshly installed"
  persist_memorystate = false
}

resource "ovirt_storage_connection" "san" {
  type    = "iscsi"
  address = "san2.example.test"
  port    = 3260
  target  = "iqn.2020-01.test.example:archive"

  username            = "ovirt"
  password_wo         = "hunter2"
  password_wo_version = 1
}

resource "ovirt_storage_domain" "archive" {
  name           = "archive"
  data_center_id = data.ovirt_datacenter.main.id
  host_id        = data.ovirt_host.first.id
  maintenance    = false

  storage_type    = "nfs"
  storage_address = "nfs.example.test"
  storage_path    = "/exports/archive"

  warning_low_space_indicator = 15
}

resource "ovirt_tag" "production" {
  name        = "production"
  description = "Serves customers"
}

resource "ovirt_template" "golden" {
  vm_id       = ovirt_vm.source.id
  name        = "golden"
  description = "Web server image"
}

resource "ovirt_user" "developer" {
  user_name = "developer@internal-authz"
}

resource "ovirt_user" "operator" {
  user_name = "operator@internal-authz"
}

resource "ovirt_vm" "solver" {
  name                      = "solver"
  cluster_id                = data.ovirt_cluster.main.id
  template_id               = data.ovirt_template.debian.id
  placement_policy_affinity = "pinned"
  placement_policy_host_ids = [tolist(data.ovirt_cluster_hosts.main.hosts)[0].id]
}

resource "ovirt_vm" "web" {
  name        = "web"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_vm_affinity_group" "web" {
  cluster_id        = data.ovirt_cluster.main.id
  affinity_group_id = ovirt_affinity_group.spread.id
  vm_id             = ovirt_vm.web.id
}

resource "ovirt_vm_disks_resize" "web" {
  vm_id = ovirt_vm.grown.id
  size  = "20GiB"
}

resource "ovirt_vm_graphics_consoles" "headless" {
  vm_id = ovirt_vm.source.id

  depends_on = [ovirt_template.golden]
}

resource "ovirt_vm_optimize_cpu_settings" "solver" {
  vm_id = ovirt_vm.solver.id
}

resource "ovirt_vm_pool" "desktops" {
  name         = "desktop-??"
  cluster_id   = data.ovirt_cluster.main.id
  template_id  = data.ovirt_template.debian.id
  size         = 2
  max_user_vms = 1
}

resource "ovirt_vm_start" "web" {
  vm_id            = ovirt_vm.running.id
  shutdown_timeout = "2m"
}

resource "ovirt_vm_tag" "web" {
  vm_id  = ovirt_vm.web.id
  tag_id = ovirt_tag.production.id
}

resource "ovirt_vnic_profile" "filtered" {
  name              = "filtered"
  network_id        = data.ovirt_network.backend.id
  network_filter_id = data.ovirt_network_filter.strict.id
}

resource "ovirt_vm" "logs" {
  name        = "logs"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_vm" "source" {
  name        = "source"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_vm" "grown" {
  name        = "grown"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_vm" "running" {
  name        = "running"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
}

resource "ovirt_disk" "cache" {
  alias             = "cache"
  storage_domain_id = data.ovirt_storage_domain.data.id
  format            = "raw"
  shareable         = true
  size              = "1GiB"
}

resource "ovirt_tag" "nested" {
  name        = "nested"
  description = "say \"hi\" $${var.x} %%{ if } \\ é"
  parent_id   = ovirt_tag.production.id
}

resource "ovirt_vm" "app" {
  name               = "app"
  cluster_id         = data.ovirt_cluster.main.id
  template_id        = ovirt_template.golden.id
  tag_ids            = [ovirt_tag.nested.id]
  affinity_label_ids = [ovirt_affinity_label.gpu.id]
  nics               = { nic1 = { vnic_profile_id = ovirt_vnic_profile.filtered.id } }
}

resource "ovirt_permission" "starters" {
  vm_id    = ovirt_vm.app.id
  role_id  = ovirt_role.starter.id
  group_id = ovirt_group.operators.id
}
