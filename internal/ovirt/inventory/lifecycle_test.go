package inventory_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/transport/wire"
)

type (
	fields  = map[string]string
	sources = map[string]fields
	calls   = []acctest.Call
)

// body builds a request's body from pairs of path and value.
func body(pairs ...any) wire.Object {
	doc := wire.Object{}
	for i := 0; i < len(pairs); i += 2 {
		doc.Set(pairs[i].(string), pairs[i+1])
	}
	return doc
}

func put(pairs ...any) calls { return calls{{Body: body(pairs...)}} }

// dataSourcesFind expects that the singular data source finds the row's object, and that the plural
// one lists count objects.
func dataSourcesFind(lookUp, listing, count string) sources {
	return sources{"data.ovirt_" + lookUp: {"id": "{id}"}, "data.ovirt_" + listing + ".all": {listing + ".#": count}}
}

const (
	attachedDomain = "/datacenters/{data_center_id}/storagedomains/{id}"
	quota          = "/datacenters/{data_center_id}/quotas/{id}"
	ipv4           = "ip_address_assignments.ip_address_assignment.0."
)

var lifeCycles = []acctest.LifeCycle{
	{
		Type: "ovirt_affinity_label", Path: "/affinitylabels/{id}?follow=hosts",
		Created: fields{"name": "gpu", "hosts.host.0.name": "host1"},
		Edits:   []string{"host1", "host2"},
		Updated: fields{"hosts.host.#": "1", "hosts.host.0.name": "host2"},
		Drift:   calls{{Method: "POST", Path: "/affinitylabels/{id}/hosts", Body: body("name", "host1")}},
		Remove:  calls{{Path: "/affinitylabels/{id}/hosts/{host_ids.0}"}, {}},
		Data:    dataSourcesFind("affinity_label.gpu", "affinity_labels", "1"),
	},
	{
		Type: "ovirt_bookmark", Path: "/bookmarks/{id}",
		Created: fields{"value": "Vms: status=up"},
		Edits:   []string{"=up", "=down"},
		Updated: fields{"value": "Vms: status=down"},
		Drift:   put("value", "Hosts:"),
		Data:    dataSourcesFind("bookmark.running", "bookmarks", "1"),
	},
	{
		Type: "ovirt_cluster", Path: "/clusters/{id}",
		Created: fields{
			"cpu.type": "Intel Skylake Server Family",
			"custom_scheduling_policy_properties.property.0.value": "80",
		},
		Edits: []string{"150", "200", `description    = "General workloads"`, "", `"80"`, `"70"`},
		Updated: fields{
			"memory_policy.over_commit.percent": "200", "description": "",
			"custom_scheduling_policy_properties.property.0.value": "70",
		},
		Drift: put("memory_policy.over_commit.percent", 100, "description", "By hand"),
		Data: sources{
			"data.ovirt_cluster.default": {"data_center_id": "{data_center_id}"},
			"data.ovirt_clusters.all":    {"clusters.#": "2"},
		},
	},
	{
		Type: "ovirt_cluster_network", Path: "/clusters/{cluster_id}/networks/{network_id}",
		Created: fields{"required": "false", "usages.usage": `["vm","migration"]`},
		Edits:   []string{`"migration"`, `"vm", "display"`},
		Updated: fields{"required": "false", "usages.usage": `["vm","display"]`},
		Drift:   put("usages.usage", []string{"gluster"}),
		Data:    dataSourcesFind("cluster_network.transfer", "cluster_networks", "3"),
	},
	{
		Type: "ovirt_datacenter", Path: "/datacenters/{id}",
		Created: fields{"local": "false", "version.minor": "5", "quota_mode": "audit"},
		Edits:   []string{`"4.5"`, `"4.6"`, "audit", "enabled"},
		Updated: fields{"version.minor": "6", "quota_mode": "enabled"},
		Drift:   put("quota_mode", "disabled"),
		Data:    dataSourcesFind("datacenter.east", "datacenters", "2"),
	},
	{
		Type: "ovirt_disk_profile", Path: "/diskprofiles/{id}",
		Created: fields{"qos.id": "{ovirt_qos.slow:id}"},
		Edits:   []string{"qos_id ", "# qos_id "},
		Updated: fields{"name": "limited", "qos": ""},
		Drift:   put("name", "other"),
		Data:    dataSourcesFind("disk_profile.limited", "disk_profiles", "3"),
	},
	{
		Type: "ovirt_external_provider", Path: "/openstackimageproviders/{id}", ImportID: "os_image/{id}",
		Created: fields{"url": "https://glance.example.test:9292", "username": "engine"},
		Edits:   []string{"9292", "9393"},
		Updated: fields{"url": "https://glance.example.test:9393"},
		Drift:   put("url", "https://other.example.test"),
		Data:    dataSourcesFind("external_provider.images", "external_providers", "1"),
	},
	{
		Type: "ovirt_group", Path: "/groups/{id}",
		Created: fields{"name": "operators", "domain.name": "internal-authz"},
		Data:    dataSourcesFind("group.operators", "groups", "2"),
	},
	{
		Type: "ovirt_host", Path: "/hosts/{id}",
		Created: fields{"status": "up", "spm.priority": "2"},
		Edits:   []string{"false", "true", "= 2", "= 7"},
		Updated: fields{"status": "maintenance", "spm.priority": "7"},
		Drift:   calls{{Method: "POST", Path: "/hosts/{id}/activate"}},
		Data:    dataSourcesFind("host.host3", "hosts", "3"),
	},
	{
		Type: "ovirt_host_network", Path: "/hosts/{host_id}/networkattachments/{id}?follow=host_nic",
		ImportID: "{host_id}/{network_id}",
		Created: fields{
			"host_nic.name": "bond0", "host_nic.bonding.slaves.host_nic.#": "2",
			ipv4 + "ip.address": "192.0.2.11",
		},
		Edits: []string{"192.0.2.11", "192.0.2.12", `mode = "1"`, `mode = "2"`},
		Updated: fields{
			"host_nic.bonding.options.option.1.value": "2", ipv4 + "ip.address": "192.0.2.12",
			ipv4 + "ip.netmask": "255.255.255.0",
		},
		Drift: put("ip_address_assignments.ip_address_assignment", []wire.Object{{"assignment_method": "dhcp"}}),
		Data: sources{
			"data.ovirt_host_network.management": {"interface": "eth0", "boot_protocol": "dhcp"},
			"data.ovirt_host_networks.all":       {"host_networks.#": "3"},
		},
	},
	{
		Type: "ovirt_host_pm", Path: "/hosts/{host_id}/fenceagents/{id}?follow=host", ImportID: "{host_id}/{id}",
		Created: fields{"port": "623", "options.option.0.name": "lanplus", "host.power_management.enabled": "true"},
		Edits:   []string{"623", "624"},
		Updated: fields{"port": "624", "options.option.0.name": "lanplus", "host.power_management.enabled": "true"},
		Drift:   calls{{Path: "/hosts/{host_id}", Body: body("power_management.enabled", false)}},
		Data:    dataSourcesFind("host_pm.bmc", "host_pms", "1"),
	},
	{
		Type: "ovirt_instance_type", Path: "/instancetypes/{id}",
		Created: fields{"memory": "8589934592", "cpu.topology.cores": "4"},
		Edits:   []string{`"8GiB"`, `"16GiB"`},
		Updated: fields{"memory": "17179869184", "cpu.topology.cores": "4"},
		Drift:   put("cpu.topology.cores", 1),
		Data:    dataSourcesFind("instance_type.build", "instance_types", "6"),
	},
	{
		Type: "ovirt_mac_pool", Path: "/macpools/{id}",
		Created: fields{"ranges.range.#": "1"},
		Edits:   []string{"},", `}, { from = "02:00:00:bb:00:00", to = "02:00:00:bb:00:ff" },`},
		Updated: fields{"ranges.range.#": "2"},
		Drift:   put("ranges.range", []wire.Object{{"from": "02:00:00:cc:00:00", "to": "02:00:00:cc:00:01"}}),
		Data:    dataSourcesFind("mac_pool.lab", "mac_pools", "2"),
	},
	{
		Type: "ovirt_network", Path: "/networks/{id}?follow=network_labels",
		Created: fields{"vlan.id": "100", "mtu": "9000", "network_labels.network_label.0.id": "public"},
		Edits:   []string{"vlan_id", "# vlan_id", "public", "private", `"192.0.2.53"`, ""},
		Updated: fields{
			"vlan": "", "mtu": "9000", "network_labels.network_label.0.id": "private",
			"dns_resolver_configuration": "",
		},
		Drift: put("vlan.id", 7, "mtu", 1400),
		Data:  dataSourcesFind("network.web", "networks", "3"),
	},
	{
		Type: "ovirt_permission", Path: "/permissions/{id}",
		Created: fields{"cluster.id": "{cluster_id}", "user.id": "{user_id}", "role.id": "{role_id}"},
		Data:    dataSourcesFind("permission.operator", "permissions", "3"),
	},
	{
		Type: "ovirt_qos", Path: "/datacenters/{data_center_id}/qoss/{id}", ImportID: "{data_center_id}/{id}",
		Created: fields{"type": "network", "outbound_peak": "200"},
		Edits:   []string{"200", "300"},
		Updated: fields{"outbound_average": "100", "outbound_peak": "300"},
		Drift:   put("outbound_average", 1),
		Data:    dataSourcesFind("qos.modest", "qoss", "1"),
	},
	{
		Type: "ovirt_quota", Path: quota + "?follow=quota_cluster_limits,quota_storage_limits",
		ImportID: "{data_center_id}/{id}",
		Created: fields{
			"quota_cluster_limits.quota_cluster_limit.0.vcpu_limit": "32",
			"quota_storage_limits.quota_storage_limit.0.limit":      "2000",
		},
		Edits: []string{"cluster_id ", "# cluster_id ", "128", "64.5"},
		Updated: fields{
			"quota_cluster_limits.quota_cluster_limit.0.cluster":      "",
			"quota_cluster_limits.quota_cluster_limit.0.memory_limit": "64.5",
			"quota_storage_limits.quota_storage_limit.0.limit":        "2000",
		},
		Drift: calls{{Method: "POST", Path: quota + "/quotastoragelimits", Body: body("limit", 1)}},
		Data:  dataSourcesFind("quota.team", "quotas", "2"),
	},
	{
		Type: "ovirt_role", Path: "/roles/{id}/permits",
		Created: fields{"items.#": "3"},
		Edits:   []string{`"login", `, ""},
		Updated: fields{"items.#": "2", "items.0.name": "shut_down_vm", "items.1.name": "run_vm"},
		Drift:   calls{{Method: "POST", Body: body("name", "delete_vm")}},
		Remove:  calls{{Path: "/roles/{id}"}},
		Data: sources{
			"data.ovirt_role.starter": {"id": "{id}", "permits.#": "3"},
			"data.ovirt_roles.all":    {"roles.0.name": "SuperUser"},
		},
	},
	{
		Type: "ovirt_scheduling_policy", Path: "/schedulingpolicies/{id}?follow=filters,weights,balances",
		Created: fields{
			"filters.filter.#": "1", "weights.weight.0.factor": "2",
			"balances.balance.0.id": "{balance_unit_id}",
		},
		Edits:   []string{"= 2", "= 3", "balance_unit_id", "# balance_unit_id", `HighUtilization = "75"`, ""},
		Updated: fields{"filters.filter.#": "1", "weights.weight.0.factor": "3", "balances.balance": ""},
		Drift:   calls{{Method: "DELETE", Path: "/schedulingpolicies/{id}/filters/{filter.0.scheduling_policy_unit_id}"}},
		Data: sources{
			"data.ovirt_scheduling_policy.spread":   {"id": "{id}"},
			"data.ovirt_scheduling_policies.all":    {"scheduling_policies.#": "7"},
			"data.ovirt_scheduling_policy_unit.cpu": {"id": "6d636bf6-a35c-4f9d-b68d-0731f720cddc"},
		},
	},
	{
		Type: "ovirt_snapshot", Path: "/vms/{vm_id}/snapshots/{id}", ImportID: "{vm_id}/{id}",
		Created: fields{"description": "Freshly installed", "snapshot_status": "ok"},
		Data:    dataSourcesFind("snapshot.installed", "snapshots", "1"),
	},
	{
		Type: "ovirt_storage_connection", Path: "/storageconnections/{id}",
		Created: fields{"type": "iscsi", "port": "3260"},
		Edits:   []string{"3260", "3261"},
		Updated: fields{"port": "3261"},
		Drift:   put("port", 1),
		Data:    dataSourcesFind("storage_connection.san", "storage_connections", "2"),
	},
	{
		Type: "ovirt_storage_domain", Path: attachedDomain,
		Remove:  calls{{}, {Path: "/storagedomains/{id}?host=host1&format=true"}},
		Created: fields{"status": "active", "storage.path": "/exports/archive"},
		Edits: []string{
			"false", "true", `"archive"` + "\n", `"attic"` + "\n", "= 15",
			"= 15\nstorage_mount_options = \"soft\"",
		},
		Updated: fields{"status": "maintenance", "name": "attic", "storage.mount_options": "soft"},
		Drift:   calls{{Method: "POST", Path: attachedDomain + "/activate"}},
		Data: sources{
			"data.ovirt_storage_domain.fast": {
				"status": "active", "storage_type": "iscsi", "lun_ids.#": "1",
				"data_center_id": "{data_center_id}",
			},
			"data.ovirt_storage_domains.all": {"storage_domains.#": "3"},
		},
	},
	{
		Type: "ovirt_user", Path: "/users/{id}",
		Created: fields{"user_name": "developer@internal-authz"},
		Data:    dataSourcesFind("user.developer", "users", "2"),
	},
	{
		Type: "ovirt_vm_pool", Path: "/vmpools/{id}",
		Created: fields{"size": "2"},
		Edits:   []string{"= 2", "= 3"},
		Updated: fields{"size": "3", "max_user_vms": "1"},
		Drift:   put("max_user_vms", 2),
		Data:    dataSourcesFind("vm_pool.desktops", "vm_pools", "1"),
	},
	{
		Type: "ovirt_vnic_profile", Path: "/vnicprofiles/{id}",
		Created: fields{"network_filter.id": "{data.ovirt_network_filter.strict:id}"},
		Edits:   []string{"data.ovirt_network_filter.strict.id", `""` + "\nport_mirroring = true"},
		Updated: fields{"network_filter": "", "port_mirroring": "true"},
		Drift:   put("port_mirroring", false),
		Data: sources{
			"data.ovirt_vnic_profile.management": {"port_mirroring": "false"},
			"data.ovirt_vnic_profiles.all":       {"vnic_profiles.#": "3"},
			"data.ovirt_network_filter.clean":    {"id": "{network_filter_id}"},
		},
	},
}

func TestLifeCycle(t *testing.T) {
	t.Parallel()
	for _, row := range lifeCycles {
		t.Run(row.Type, func(t *testing.T) {
			t.Parallel()
			e := ovirttest.New(t)
			row.Run(e.Workspace(), e)
		})
	}
}
