package inventory_test

import "maps"

// edits holds two HCL values for each attribute: one that is not the engine's default, and the one to
// change it to.
type edits map[string][2]string

var (
	switchedOff = [2]string{"true", "false"}
	switchedOn  = [2]string{"false", "true"}
	reworded    = [2]string{`"before"`, `"after"`}
	// NAME stands for a text that no other object in the test has.
	renamed = [2]string{`"NAME"`, `"NAME-2"`}
)

func texts(before, after string) [2]string { return [2]string{`"` + before + `"`, `"` + after + `"`} }

// attributeRow describes objects of one type. Each edit is made on an object of its own.
type attributeRow struct {
	typeName string
	// fixed holds the arguments that are never edited.
	fixed string
	edits edits
	// path is where the engine has the object, if that is not the type's own read path.
	path string
}

// coveredElsewhere lists the writable attributes that have no edit here, because they are not sent
// in the object's own update. The life cycle tests edit them.
var coveredElsewhere = map[string][]string{
	"affinity_group":    {"host_ids", "host_label_ids", "vm_ids", "vm_label_ids"},
	"affinity_label":    {"host_ids", "vm_ids"},
	"cluster":           {"cpu_architecture"},
	"host":              {"cluster_id", "maintenance"},
	"host_pm":           {"enabled"},
	"network":           {"label", "usages"},
	"role":              {"permits"},
	"scheduling_policy": {"balance_unit_id"},
	"storage_domain": {
		"data_center_id", "lun_ids", "maintenance",
		"storage_mount_options", "storage_nfs_retrans", "storage_nfs_timeo", "storage_nfs_version",
	},
	"vm_pool": {"size"},
}

// attributeFixtures are the objects that the rows refer to.
const attributeFixtures = `
data "ovirt_scheduling_policy" "even"      { name = "evenly_distributed" }
data "ovirt_scheduling_policy" "saving"    { name = "power_saving" }
data "ovirt_scheduling_policy_unit" "even" { name = "OptimalForEvenDistribution" }
data "ovirt_network_filter" "clean"        { name = "clean-traffic" }
data "ovirt_network_filter" "dhcp"         { name = "allow-dhcp" }
resource "ovirt_mac_pool" "two" {
  count  = 2
  name   = "two-${count.index}"
  ranges = [{ from = "02:00:00:0${count.index}:00:00", to = "02:00:00:0${count.index}:00:ff" }]
}
resource "ovirt_tag" "two" {
  count = 2
  name  = "two-${count.index}"
}
resource "ovirt_qos" "two" {
  for_each                   = toset(["storage0", "storage1", "network0", "network1", "hostnetwork0", "hostnetwork1"])
  data_center_id             = local.data_center
  name                       = each.key
  type                       = trim(each.key, "01")
  outbound_average_linkshare = startswith(each.key, "host") ? 50 : null
}
resource "ovirt_external_provider" "two" {
  count = 2
  type  = "foreman"
  name  = "two-${count.index}"
  url   = "https://foreman.example.test"
}
resource "ovirt_datacenter" "other" { name = "other" }
resource "ovirt_datacenter" "old" {
  name                  = "old"
  compatibility_version = "4.7"
}
resource "ovirt_cluster" "other" {
  name           = "other"
  data_center_id = local.data_center
  cpu_type       = "Intel Skylake Server Family"
}
`

const ownMACRange = `ranges = [{ from = "02-00-01-NUMBER-00-00", to = "0200.01NUMBER.00ff" }]`

var attributeRows = []attributeRow{
	{typeName: "affinity_group", fixed: "cluster_id = local.cluster", edits: edits{
		"name": renamed, "description": reworded, "priority": {"2", "3"}, "enforcing": switchedOff,
	}},
	{typeName: "affinity_label", edits: edits{"name": renamed}},
	{typeName: "bookmark", edits: edits{"name": renamed, "value": reworded}},
	{typeName: "cluster", fixed: "data_center_id = ovirt_datacenter.old.id", edits: edits{
		"name": renamed, "comment": reworded, "description": reworded,
		"ballooning_enabled":      switchedOn,
		"bios_type":               texts("q35_secure_boot", "i440fx_sea_bios"),
		"compatibility_version":   texts("4.7", "4.8"),
		"cpu_type":                texts("Intel Skylake Server Family", "AMD EPYC"),
		"error_handling_on_error": texts("do_not_migrate", "migrate_highly_available"),

		"fencing_policy_enabled":                               switchedOn,
		"fencing_policy_skip_if_connectivity_broken_enabled":   switchedOff,
		"fencing_policy_skip_if_connectivity_broken_threshold": {"25", "75"},
		"fencing_policy_skip_if_gluster_bricks_up":             switchedOff,
		"fencing_policy_skip_if_gluster_quorum_not_met":        switchedOff,
		"fencing_policy_skip_if_sd_active_enabled":             switchedOff,

		"fips_mode":                          texts("enabled", "disabled"),
		"firewall_type":                      texts("iptables", "firewalld"),
		"gluster_service":                    switchedOff,
		"gluster_tuned_profile":              reworded,
		"ha_reservation":                     switchedOff,
		"ksm_enabled":                        switchedOn,
		"ksm_merge_across_nodes":             switchedOn,
		"log_max_memory_used_threshold":      {"80", "70"},
		"log_max_memory_used_threshold_type": texts("absolute_value_in_mb", "percentage"),
		"mac_pool_id":                        {"ovirt_mac_pool.two[0].id", "ovirt_mac_pool.two[1].id"},

		"memory_policy_over_commit_percent":           {"150", "200"},
		"memory_policy_transparent_hugepages_enabled": switchedOn,

		"migration_auto_converge":               texts("true", "false"),
		"migration_bandwidth_assignment_method": texts("custom", "auto"),
		"migration_bandwidth_custom_value":      {"100", "200"},
		"migration_compressed":                  texts("true", "false"),
		"migration_custom_parallel_migrations":  {"2", "4"},
		"migration_encrypted":                   texts("true", "false"),
		"migration_parallel_migrations_policy":  texts("custom", "auto"),
		"migration_policy_id":                   migrationPolicies,

		"required_rng_sources": {`["hwrng"]`, `[]`},
		"scheduling_policy_id": {
			"data.ovirt_scheduling_policy.even.id", "data.ovirt_scheduling_policy.saving.id",
		},
		"scheduling_policy_properties": {`{ HighUtilization = "70" }`, `{ HighUtilization = "60" }`},
		"serial_number_policy":         texts("custom", "none"),
		"serial_number_value":          reworded,
		"switch_type":                  texts("ovs", "legacy"),
		"threads_as_cores":             switchedOff,
		"trusted_service":              switchedOff,
		"tunnel_migration":             switchedOff,
		"virt_service":                 switchedOff,
		"vnc_encryption":               switchedOff,
	}},
	{typeName: "datacenter", edits: edits{
		"name": renamed, "comment": reworded, "description": reworded, "local": switchedOff,
		"compatibility_version": texts("4.6", "4.7"), "quota_mode": texts("audit", "enabled"),
	}},
	{typeName: "disk_profile", fixed: "storage_domain_id = local.domain", edits: edits{
		"name": renamed, "description": reworded, "qos_id": qosOfType("storage"),
	}},
	{typeName: "external_provider", fixed: `type = "network"`, edits: edits{
		"auto_sync": switchedOff, "read_only": switchedOff, "unmanaged": switchedOff, "external_plugin_type": reworded,
		"project_domain_name": reworded, "project_name": reworded, "user_domain_name": reworded,
		"name": renamed, "url": urls,
	}},
	{typeName: "external_provider", fixed: `type = "os_volume"`, path: "/openstackvolumeproviders/{id}", edits: edits{
		"name": renamed, "description": reworded, "url": urls, "authentication_url": urls, "username": reworded,
		"requires_authentication": switchedOff, "tenant_name": reworded, "properties": {`{ a = "1" }`, `{ b = "2" }`},
		"data_center_id": {"local.data_center", "ovirt_datacenter.other.id"},
	}},
	{
		typeName: "host",
		fixed: `address = "NAME.example.test"` +
			"\nport = 54322\nroot_password = \"secret\"\ncluster_id = ovirt_cluster.other.id",
		edits: edits{
			"name": renamed, "comment": reworded, "display_address": reworded, "os_custom_kernel_cmdline": reworded,
			"external_host_provider_id": {
				"ovirt_external_provider.two[0].id", "ovirt_external_provider.two[1].id",
			},
			"power_management_automatic_pm_enabled": switchedOn, "power_management_kdump_detection": switchedOn,
			"spm_priority": {"2", "7"}, "ssh_port": {"2222", "2223"},
			"vgpu_placement": texts("separated", "consolidated"),
		},
	},
	{typeName: "host_pm", fixed: "host_id = local.host\npassword = \"secret\"", edits: edits{
		"address": texts("NAME.example.test", "NAME.example.org"), "encrypt_options": switchedOff, "order": {"2", "3"},
		"options": {`{ lanplus = "1" }`, `{ lanplus = "0" }`}, "port": {"623", "624"}, "type": texts("ipmilan", "ilo4"),
		"username": reworded,
	}},
	{typeName: "instance_type", edits: withHardware(edits{
		"custom_cpu_model": reworded, "custom_emulated_machine": reworded, "high_availability_enabled": switchedOff,
		"high_availability_priority": {"50", "100"}, "io_threads": {"2", "3"}, "memory_policy_ballooning": switchedOn,
		"migration_downtime": {"100", "200"}, "os_boot_devices": {`["network", "hd"]`, `["cdrom"]`},
		"placement_policy_affinity": texts("user_migratable", "pinned"), "usb_enabled": switchedOff,
	})},
	{typeName: "mac_pool", fixed: ownMACRange, edits: edits{
		"name": renamed, "description": reworded, "allow_duplicates": switchedOff,
	}},
	{typeName: "network", fixed: "data_center_id = local.data_center", edits: edits{
		"name": renamed, "comment": reworded, "description": reworded, "mtu": {"9000", "1400"}, "vlan_id": {"10", "20"},
		"name_servers": {`["192.0.2.1"]`, `["192.0.2.2"]`}, "port_isolation": switchedOff, "stp": switchedOff,
		"qos_id": qosOfType("hostnetwork"),
	}},
	qosRow("cpu", edits{"description": reworded, "cpu_limit": {"10", "20"}}),
	qosRow("storage", edits{"max_iops": doubled, "max_throughput": doubled}),
	qosRow("storage", edits{
		"max_read_iops": doubled, "max_write_iops": doubled,
		"max_read_throughput": doubled, "max_write_throughput": doubled,
	}),
	qosRow("network", edits{
		"inbound_average": halved, "inbound_peak": doubled, "inbound_burst": doubled,
		"outbound_average": halved, "outbound_peak": doubled, "outbound_burst": doubled,
	}),
	qosRow("hostnetwork", edits{
		"outbound_average_linkshare": doubled, "outbound_average_realtime": halved,
		"outbound_average_upperlimit": doubled,
	}),
	{typeName: "quota", fixed: "data_center_id = local.data_center", edits: edits{
		"name": renamed, "description": reworded, "cluster_hard_limit_pct": halved, "cluster_soft_limit_pct": halved,
		"storage_hard_limit_pct": halved, "storage_soft_limit_pct": halved,
	}},
	{typeName: "role", fixed: `permits = ["login"]`, edits: edits{"name": renamed, "description": reworded}},
	{typeName: "scheduling_policy", fixed: "balance_unit_id = data.ovirt_scheduling_policy_unit.even.id", edits: edits{
		"name": renamed, "description": reworded,
		"properties": {`{ HighUtilization = "70" }`, `{ CpuOverCommitDurationMinutes = "3" }`},
	}},
	{typeName: "storage_connection", fixed: `type = "nfs"`, edits: edits{
		"address": renamed, "path": texts("/a", "/b"), "mount_options": reworded, "nfs_retrans": doubled,
		"nfs_timeo": doubled, "nfs_version": texts("v3", "v4"),
	}},
	{typeName: "storage_connection", fixed: `type = "glusterfs"`, edits: edits{
		"address": renamed, "path": texts("/a", "/b"), "vfs_type": reworded,
	}},
	{typeName: "storage_connection", fixed: `type = "iscsi"`, edits: edits{
		"address": renamed, "port": {"3261", "3262"}, "target": reworded, "username": reworded,
	}},
	{
		typeName: "storage_domain",
		fixed:    "storage_type = \"fcp\"\nlun_ids = [\"NAME\"]\ndata_center_id = local.data_center",
		edits: edits{
			"name": renamed, "comment": reworded, "description": reworded, "backup": switchedOff,
			"critical_space_action_blocker": doubled, "warning_low_space_indicator": doubled,
			"discard_after_delete": switchedOff, "wipe_after_delete": switchedOff,
		},
	},
	{typeName: "tag", edits: edits{
		"name": renamed, "description": reworded, "parent_id": {"ovirt_tag.two[0].id", "ovirt_tag.two[1].id"},
	}},
	{typeName: "template", fixed: "vm_id = local.vm", edits: withHardware(edits{
		"bios_type": texts("q35_sea_bios", "i440fx_sea_bios"), "cluster_id": {"local.cluster", "ovirt_cluster.other.id"},
		"comment": reworded, "delete_protected": switchedOff, "os_type": texts("rhel_8x64", "rhel_9x64"),
		"stateless": switchedOff, "version_name": reworded, "vm_type": texts("desktop", "server"),
	})},
	{typeName: "vm_pool", fixed: "name = \"NAME\"\ncluster_id = local.cluster", edits: edits{
		"comment": reworded, "description": reworded, "max_user_vms": {"2", "3"}, "prestarted_vms": {"1", "0"},
		"template_id": {"local.template", "local.template_version"}, "use_latest_template_version": switchedOff,
	}},
	{typeName: "vnic_profile", fixed: "network_id = local.network", edits: edits{
		"name": renamed, "description": reworded, "custom_properties": {`{ queues = "2" }`, `{ queues = "4" }`},
		"network_filter_id": {"data.ovirt_network_filter.clean.id", "data.ovirt_network_filter.dhcp.id"},
		"port_mirroring":    switchedOff, "qos_id": qosOfType("network"),
	}},
	{typeName: "vnic_profile", fixed: "network_id = local.network", edits: edits{
		"name": renamed, "pass_through_mode": texts("enabled", "disabled"), "migratable": switchedOff,
	}},
	{
		typeName: "vnic_profile",
		fixed:    "name = \"NAME\"\nnetwork_id = local.network\npass_through_mode = \"enabled\"\nmigratable = true",
		edits:    edits{"failover_id": {"local.backend_profile", "local.management_profile"}},
	},
}

// dependentFields lists the fields that the engine is expected to change along with an attribute.
var dependentFields = map[string][]string{
	"affinity_group.enforcing":                      {"vms_rule.enforcing"},
	"cluster.migration_bandwidth_assignment_method": {"migration.bandwidth.custom_value"},
	"cluster.migration_parallel_migrations_policy":  {"migration.custom_parallel_migrations"},
	"cluster.scheduling_policy_id":                  {"custom_scheduling_policy_properties"},
	"cluster.serial_number_policy":                  {"serial_number.value"},
	"datacenter.compatibility_version":              {"supported_versions"},
	"host_pm.port":                                  {"options"},
	"instance_type.usb_enabled":                     {"usb.type"},
	"network.name":                                  {"vdsm_name"},
	"vnic_profile.pass_through_mode":                {"migratable"},
}

var (
	urls              = texts("https://a.example.test", "https://b.example.test")
	migrationPolicies = texts("80554327-0569-496b-bdeb-fcbbf52b827c", "a7aeedb2-8d66-4e51-bb22-32595027ce71")
	doubled           = [2]string{"30", "60"}
	halved            = [2]string{"30", "15"}
)

func qosOfType(qosType string) [2]string {
	return [2]string{`ovirt_qos.two["` + qosType + `0"].id`, `ovirt_qos.two["` + qosType + `1"].id`}
}

func qosRow(qosType string, limits edits) attributeRow {
	limits["name"] = renamed
	fixed := "data_center_id = local.data_center\ntype = \"" + qosType + `"`
	return attributeRow{typeName: "qos", fixed: fixed, edits: limits}
}

func withHardware(others edits) edits {
	maps.Copy(others, edits{
		"name": renamed, "description": reworded,
		"cpu_cores": {"2", "3"}, "cpu_sockets": {"2", "3"}, "cpu_threads": {"2", "1"},
		"memory": texts("3GiB", "4GiB"), "guaranteed_memory": texts("2GiB", "1GiB"),
		"maximum_memory": texts("6GiB", "8GiB"),
	})
	return others
}
