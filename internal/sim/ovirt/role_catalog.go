package ovirt

import "cmp"

const (
	superUserID       = "00000000-0000-0000-0000-000000000001"
	profileEditorRole = "UserProfileEditor"
)

// userPermits are the permits that any role may have, by id.
var userPermits = map[int]string{
	1:    "create_vm",
	2:    "delete_vm",
	3:    "edit_vm_properties",
	5:    "change_vm_cd",
	6:    "migrate_vm",
	7:    "connect_to_vm",
	9:    "configure_vm_network",
	10:   "configure_vm_storage",
	11:   "move_vm",
	12:   "manipulate_vm_snapshots",
	13:   "reconnect_to_vm",
	16:   "create_instance",
	17:   "reboot_vm",
	18:   "stop_vm",
	19:   "shut_down_vm",
	21:   "hibernate_vm",
	22:   "run_vm",
	23:   "reset_vm",
	200:  "create_template",
	201:  "edit_template_properties",
	202:  "delete_template",
	203:  "copy_template",
	204:  "configure_template_network",
	300:  "create_vm_pool",
	301:  "edit_vm_pool_configuration",
	302:  "delete_vm_pool",
	303:  "vm_pool_basic_operations",
	502:  "manipulate_permissions",
	503:  "add_users_and_groups_from_directory",
	504:  "edit_profile",
	901:  "consume_quota",
	1100: "create_disk",
	1101: "attach_disk",
	1102: "edit_disk_properties",
	1103: "configure_disk_storage",
	1104: "delete_disk",
	1106: "access_image_storage",
	1107: "disk_live_storage_migration",
	1108: "sparsify_disk",
	1300: "login",
	1563: "attach_disk_profile",
	1664: "connect_to_serial_console",
}

// adminPermits are those that only an administrative role may have.
var adminPermits = map[int]string{
	8: "import_export_vm", 14: "change_vm_custom_properties", 15: "edit_admin_vm_properties", 100: "create_host",
	101: "edit_host_configuration", 102: "delete_host", 103: "manipulate_host", 104: "configure_host_network",
	205: "edit_admin_template_properties", 400: "create_cluster", 401: "edit_cluster_configuration", 402: "delete_cluster",
	403: "configure_cluster_network", 404: "assign_cluster_network", 500: "manipulate_users", 501: "manipulate_roles",
	600: "create_storage_domain", 601: "edit_storage_domain_configuration", 602: "delete_storage_domain",
	603: "manipulate_storage_domain", 700: "create_storage_pool", 701: "delete_storage_pool",
	702: "edit_storage_pool_configuration",
	703: "configure_storage_pool_network", 704: "create_storage_pool_network", 705: "delete_storage_pool_network",
	800: "configure_engine", 900: "configure_quota", 1000: "create_gluster_volume", 1001: "manipulate_gluster_volume",
	1002: "delete_gluster_volume", 1003: "manipulate_gluster_hook", 1004: "manipulate_gluster_service",
	1105: "configure_scsi_generic_io", 1109: "reduce_disk", 1110: "backup_disk", 1203: "configure_network_vnic_profile",
	1204: "create_network_vnic_profile", 1205: "delete_network_vnic_profile", 1301: "tag_management",
	1302: "bookmark_management",
	1303: "event_notification_management", 1304: "audit_log_management", 1400: "inject_external_events",
	1500: "inject_external_tasks", 1550: "manipulate_affinity_groups", 1560: "configure_storage_disk_profile",
	1561: "create_storage_disk_profile", 1562: "delete_storage_disk_profile", 1660: "create_mac_pool",
	1661: "edit_mac_pool",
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

// builtInRoles are those of a fresh engine, with the ids of their permits.
var builtInRoles = []struct {
	id, name string
	class    roleClass
	permits  []int
}{
	{superUserID, "SuperUser", adminRole, []int{
		1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 21, 22, 23, 100, 101, 102, 103, 104, 200, 201,
		202, 203, 204, 205, 300, 301, 302, 303, 400, 401, 402, 403, 404, 500, 501, 502, 503, 600, 601, 602, 603,
		700, 701, 702, 703, 704, 705, 800, 900, 901, 1000, 1001, 1002, 1003, 1004, 1100, 1101, 1102, 1103, 1104,
		1105, 1106, 1107, 1108, 1109, 1110, 1203, 1204, 1205, 1300, 1301, 1302, 1303, 1304, 1400, 1500, 1550, 1560,
		1561, 1562, 1563, 1660, 1661, 1662, 1663, 1664, 1665, 1666, 1667, 1668,
	}},
	{"00000000-0000-0000-0001-000000000001", "UserRole", userRole, []int{5, 7, 17, 18, 19, 21, 22, 23, 303, 1106, 1300}},
	{
		"00000000-0000-0000-0001-000000000002", "PowerUserRole", creatorRole,
		[]int{1, 200, 1100, 1106, 1300, 1563, 1665, 1666, 1667, 1668},
	},
	{"def00001-0000-0000-0000-def000000001", "ClusterAdmin", adminRole, []int{
		1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15, 17, 18, 19, 21, 22, 23, 100, 101, 102, 103, 104, 300, 301, 302,
		303, 400, 401, 402, 403, 502, 503, 1100, 1101, 1102, 1103, 1104, 1107, 1108, 1109, 1110, 1300, 1301, 1302,
		1303, 1304, 1550, 1563, 1663, 1665, 1666, 1667, 1668,
	}},
	{"def00002-0000-0000-0000-def000000002", "DataCenterAdmin", adminRole, []int{
		1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15, 17, 18, 19, 21, 22, 23, 100, 101, 102, 103, 104, 200, 201, 202,
		203, 204, 205, 300, 301, 302, 303, 400, 401, 402, 403, 404, 502, 503, 700, 701, 702, 703, 704, 705, 900,
		901, 1100, 1101, 1102, 1103, 1104, 1105, 1107, 1108, 1109, 1110, 1203, 1204, 1205, 1300, 1301, 1302, 1303,
		1304, 1550, 1563, 1663, 1665, 1666, 1667, 1668,
	}},
	{"def00003-0000-0000-0000-def000000003", "StorageAdmin", adminRole, []int{
		600, 601, 602, 603, 1100, 1101, 1102, 1103, 1104, 1106, 1107, 1108, 1109, 1110, 1300, 1301, 1302, 1303,
		1304, 1560, 1561, 1562, 1563,
	}},
	{"def00004-0000-0000-0000-def000000004", "HostAdmin", adminRole, []int{
		100, 101, 102, 103, 104, 600, 601, 602, 603, 1300, 1301, 1302, 1303, 1304, 1560, 1561, 1562, 1563,
	}},
	{"def00005-0000-0000-0000-def000000005", "NetworkAdmin", adminRole, []int{
		9, 104, 204, 403, 404, 703, 704, 705, 1203, 1204, 1205, 1300, 1301, 1302, 1303, 1304,
	}},
	{"def00006-0000-0000-0000-def000000006", "UserVmManager", userRole, []int{
		1, 2, 3, 5, 7, 9, 10, 12, 17, 18, 19, 21, 22, 23, 502, 503, 1100, 1101, 1102, 1104, 1108, 1109, 1110, 1300,
		1664, 1668,
	}},
	{
		"def00007-0000-0000-0000-def000000007", "VmPoolAdmin", adminRole,
		[]int{1, 300, 301, 302, 303, 1300, 1301, 1302, 1303, 1304, 1668},
	},
	{"def00008-0000-0000-0000-def000000008", "TemplateAdmin", adminRole, []int{
		200, 201, 202, 203, 204, 205, 502, 503, 1106, 1300, 1301, 1302, 1303, 1304,
	}},
	{"def0000a-0000-0000-0000-def00000000a", "QuotaConsumer", creatorRole, []int{901}},
	{
		"def0000a-0000-0000-0000-def00000000b", "DiskOperator", userRole,
		[]int{502, 503, 1100, 1101, 1102, 1104, 1108, 1109, 1110, 1300},
	},
	{"def0000a-0000-0000-0000-def00000000c", "DiskCreator", creatorRole, []int{1100, 1300}},
	{"def0000b-0000-0000-0000-def00000000b", "GlusterAdmin", adminRole, []int{
		100, 101, 102, 103, 104, 400, 401, 402, 403, 404, 1000, 1001, 1002, 1003, 1004, 1300, 1301, 1302, 1303,
		1304,
	}},
	{"def0000a-0000-0000-0000-def00000000d", "VmCreator", creatorRole, []int{1, 1100, 1300, 1668}},
	{"def0000a-0000-0000-0000-def00000000e", "TemplateCreator", creatorRole, []int{200, 1300}},
	{"def0000a-0000-0000-0000-def00000000f", "TemplateOwner", userRole, []int{201, 202, 203, 204, 502, 503, 1300}},
	{"def0000c-0000-0000-0000-def000000000", "ExternalEventsCreator", creatorRole, []int{1400}},
	{"def0000d-0000-0000-0000-def000000000", "ExternalTasksCreator", creatorRole, []int{1500}},
	{"def0000a-0000-0000-0000-def000000010", "VnicProfileUser", creatorRole, []int{9, 204, 1300}},
	{"def00009-0000-0000-0000-def000000009", "UserTemplateBasedVm", creatorRole, []int{1, 1668}},
	{"def00011-0000-0000-0000-def000000011", "InstanceCreator", creatorRole, []int{16, 1100, 1300}},
	{"def00012-0000-0000-0000-def000000012", "UserInstanceManager", creatorRole, []int{
		2, 3, 5, 7, 10, 12, 17, 18, 19, 21, 22, 23, 502, 503, 1100, 1101, 1102, 1104, 1108, 1109, 1110, 1300, 1664,
	}},
	{"def0000c-0000-0000-0000-def00000000c", "ReadOnlyAdmin", adminRole, []int{1300}},
	{"def00011-0000-0000-0000-def000000013", "TagManager", adminRole, []int{1300, 1301, 1304}},
	{"def00011-0000-0000-0000-def000000014", "BookmarkManager", adminRole, []int{1300, 1302, 1304}},
	{"def00011-0000-0000-0000-def000000015", "EventNotificationManager", adminRole, []int{1300, 1303, 1304}},
	{"def00011-0000-0000-0000-def000000016", "AuditLogManager", adminRole, []int{1300, 1304}},
	{"def00013-0000-0000-0000-def000000013", "MacPoolAdmin", adminRole, []int{1300, 1660, 1661, 1662, 1663}},
	{"def00014-0000-0000-0000-def000000014", "MacPoolUser", userRole, []int{1300, 1663}},
	{"def00020-0000-0000-0000-abc000000010", "DiskProfileUser", creatorRole, []int{1563}},
	{"def00006-0000-0000-0000-def000000011", "UserVmRunTimeManager", creatorRole, []int{
		1, 2, 3, 5, 7, 9, 10, 17, 18, 19, 21, 22, 23, 502, 503, 1100, 1101, 1102, 1104, 1108, 1109, 1110, 1300,
		1668,
	}},
	{"def00021-0000-0000-0000-def000000015", profileEditorRole, creatorRole, []int{504}},
	{"def00030-0000-0000-0000-def000000011", "VmImporterExporter", adminRole, []int{8, 1300, 1563, 1668}},
	{"def00017-0000-0000-0000-def000000017", "CpuProfileOperator", creatorRole, []int{1668}},
	{"def00016-0000-0000-0000-def000000016", "CpuProfileCreator", adminRole, []int{1665, 1666, 1667, 1668}},
}

func permitName(id int) string { return cmp.Or(userPermits[id], adminPermits[id]) }

func (e *engine) seedRoles() {
	for _, role := range builtInRoles {
		names := make([]string, len(role.permits))
		for i, id := range role.permits {
			names[i] = permitName(id)
		}
		e.root.create(roles, build(doc{
			"id":             role.id,
			"name":           role.name,
			"description":    "Built-in role",
			"mutable":        false,
			"administrative": role.class == adminRole,
			"_creator":       role.class == creatorRole,
			"_permits":       names,
		}))
	}
}
