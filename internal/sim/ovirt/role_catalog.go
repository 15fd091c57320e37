package ovirt

import (
	"maps"
	"regexp"
	"slices"
)

const (
	superUserID       = "00000000-0000-0000-0000-000000000001"
	profileEditorRole = "UserProfileEditor"
)

// userPermits are the permits that any role may have, by id.
var userPermits = map[int]string{
	1: "create_vm", 2: "delete_vm", 3: "edit_vm_properties", 5: "change_vm_cd", 6: "migrate_vm", 7: "connect_to_vm",
	9: "configure_vm_network", 10: "configure_vm_storage", 11: "move_vm", 12: "manipulate_vm_snapshots", 13: "reconnect_to_vm",
	16: "create_instance", 17: "reboot_vm", 18: "stop_vm", 19: "shut_down_vm", 21: "hibernate_vm", 22: "run_vm", 23: "reset_vm",
	200: "create_template", 201: "edit_template_properties", 202: "delete_template", 203: "copy_template",
	204: "configure_template_network", 300: "create_vm_pool", 301: "edit_vm_pool_configuration", 302: "delete_vm_pool",
	303: "vm_pool_basic_operations", 502: "manipulate_permissions", 503: "add_users_and_groups_from_directory", 504: "edit_profile",
	901: "consume_quota", 1100: "create_disk", 1101: "attach_disk", 1102: "edit_disk_properties", 1103: "configure_disk_storage",
	1104: "delete_disk", 1106: "access_image_storage", 1107: "disk_live_storage_migration", 1108: "sparsify_disk", 1300: "login",
	1563: "attach_disk_profile", 1664: "connect_to_serial_console",
}

// adminPermits are those that only an administrative role may have.
var adminPermits = map[int]string{
	8: "import_export_vm", 14: "change_vm_custom_properties", 15: "edit_admin_vm_properties", 100: "create_host",
	101: "edit_host_configuration", 102: "delete_host", 103: "manipulate_host", 104: "configure_host_network",
	205: "edit_admin_template_properties", 400: "create_cluster", 401: "edit_cluster_configuration", 402: "delete_cluster",
	403: "configure_cluster_network", 404: "assign_cluster_network", 500: "manipulate_users", 501: "manipulate_roles",
	600: "create_storage_domain", 601: "edit_storage_domain_configuration", 602: "delete_storage_domain",
	603: "manipulate_storage_domain", 700: "create_storage_pool", 701: "delete_storage_pool", 702: "edit_storage_pool_configuration",
	703: "configure_storage_pool_network", 704: "create_storage_pool_network", 705: "delete_storage_pool_network",
	800: "configure_engine", 900: "configure_quota", 1000: "create_gluster_volume", 1001: "manipulate_gluster_volume",
	1002: "delete_gluster_volume", 1003: "manipulate_gluster_hook", 1004: "manipulate_gluster_service",
	1105: "configure_scsi_generic_io", 1109: "reduce_disk", 1110: "backup_disk", 1203: "configure_network_vnic_profile",
	1204: "create_network_vnic_profile", 1205: "delete_network_vnic_profile", 1301: "tag_management", 1302: "bookmark_management",
	1303: "event_notification_management", 1304: "audit_log_management", 1400: "inject_external_events",
	1500: "inject_external_tasks", 1550: "manipulate_affinity_groups", 1560: "configure_storage_disk_profile",
	1561: "create_storage_disk_profile", 1562: "delete_storage_disk_profile", 1660: "create_mac_pool", 1661: "edit_mac_pool",
	1662: "delete_mac_pool", 1663: "configure_mac_pool", 1665: "delete_cpu_profile", 1666: "update_cpu_profile",
	1667: "create_cpu_profile", 1668: "assign_cpu_profile",
}

type roleClass int

const (
	userRole roleClass = iota
	// creatorRole is a user's role that shows nothing inside the object that it is held on.
	creatorRole
	adminRole
)

// builtInRoles have the engine's ids and names. Their permits are close to the engine's:
// those whose name the pattern finds, of the ones that the class may have, and login.
var builtInRoles = []struct {
	id, name string
	class    roleClass
	permits  string
}{
	{superUserID, "SuperUser", adminRole, "."},
	{"00000000-0000-0000-0001-000000000001", "UserRole", userRole, "^(run|stop|shut_down|reboot|reset|hibernate|connect_to)_vm$|vm_cd|basic"},
	{"00000000-0000-0000-0001-000000000002", "PowerUserRole", creatorRole, "^create_(vm|template|disk)$|attach_disk_profile"},
	{"def00001-0000-0000-0000-def000000001", "ClusterAdmin", adminRole, "vm|host|cluster|disk|affinity|cpu_profile|permissions"},
	{"def00002-0000-0000-0000-def000000002", "DataCenterAdmin", adminRole, "vm|host|cluster|disk|affinity|profile|permissions|template|storage|quota"},
	{"def00003-0000-0000-0000-def000000003", "StorageAdmin", adminRole, "storage_domain|disk"},
	{"def00004-0000-0000-0000-def000000004", "HostAdmin", adminRole, "host"},
	{"def00005-0000-0000-0000-def000000005", "NetworkAdmin", adminRole, "network"},
	{"def00006-0000-0000-0000-def000000006", "UserVmManager", userRole, "_vm$|_vm_(properties|cd|network|storage|snapshots)|disk|permissions"},
	{"def00006-0000-0000-0000-def000000011", "UserVmRunTimeManager", userRole, "_vm$|_vm_(properties|cd|network|storage)|disk"},
	{"def00007-0000-0000-0000-def000000007", "VmPoolAdmin", adminRole, "vm_pool"},
	{"def00008-0000-0000-0000-def000000008", "TemplateAdmin", adminRole, "template"},
	{"def00009-0000-0000-0000-def000000009", "UserTemplateBasedVm", userRole, "^create_vm$"},
	{"def0000a-0000-0000-0000-def00000000a", "QuotaConsumer", creatorRole, "consume_quota"},
	{"def0000a-0000-0000-0000-def00000000b", "DiskOperator", userRole, "disk|permissions"},
	{"def0000a-0000-0000-0000-def00000000c", "DiskCreator", creatorRole, "create_disk|attach_disk_profile"},
	{"def0000a-0000-0000-0000-def00000000d", "VmCreator", creatorRole, "^create_(vm|disk)$"},
	{"def0000a-0000-0000-0000-def00000000e", "TemplateCreator", creatorRole, "create_template"},
	{"def0000a-0000-0000-0000-def00000000f", "TemplateOwner", userRole, "(delete|copy|edit|configure)_template|permissions|^create_vm$"},
	{"def0000a-0000-0000-0000-def000000010", "VnicProfileUser", userRole, "configure_(vm|template)_network"},
	{"def0000b-0000-0000-0000-def00000000b", "GlusterAdmin", adminRole, "gluster"},
	{"def0000c-0000-0000-0000-def000000000", "ExternalEventsCreator", adminRole, "external_events"},
	{"def0000c-0000-0000-0000-def00000000c", "ReadOnlyAdmin", adminRole, "login"},
	{"def0000d-0000-0000-0000-def000000000", "ExternalTasksCreator", adminRole, "external_tasks"},
	{"def00011-0000-0000-0000-def000000011", "InstanceCreator", creatorRole, "create_(instance|disk)"},
	{"def00011-0000-0000-0000-def000000013", "TagManager", adminRole, "tag_"},
	{"def00011-0000-0000-0000-def000000014", "BookmarkManager", adminRole, "bookmark"},
	{"def00011-0000-0000-0000-def000000015", "EventNotificationManager", adminRole, "event_notification"},
	{"def00011-0000-0000-0000-def000000016", "AuditLogManager", adminRole, "audit_log"},
	{"def00012-0000-0000-0000-def000000012", "UserInstanceManager", userRole, "_vm$|create_instance"},
	{"def00013-0000-0000-0000-def000000013", "MacPoolAdmin", adminRole, "mac_pool"},
	{"def00014-0000-0000-0000-def000000014", "MacPoolUser", creatorRole, "login"},
	{"def00016-0000-0000-0000-def000000016", "CpuProfileCreator", adminRole, "cpu_profile"},
	{"def00017-0000-0000-0000-def000000017", "CpuProfileOperator", creatorRole, "login"},
	{"def00020-0000-0000-0000-abc000000010", "DiskProfileUser", creatorRole, "attach_disk_profile"},
	{"def00021-0000-0000-0000-def000000015", profileEditorRole, creatorRole, "edit_profile"},
	{"def00030-0000-0000-0000-def000000011", "VmImporterExporter", adminRole, "import_export"},
}

func (e *engine) seedRoles() {
	for _, role := range builtInRoles {
		candidates := slices.Collect(maps.Values(userPermits))
		if role.class == adminRole {
			candidates = slices.AppendSeq(candidates, maps.Values(adminPermits))
		}
		e.root.create(roles, build(doc{
			"id": role.id, "name": role.name, "description": "Built-in role", "mutable": false, "administrative": role.class == adminRole,
			"_creator": role.class == creatorRole, "_permits": filter(candidates, regexp.MustCompile("login|"+role.permits).MatchString),
		}))
	}
}
