package provider_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/transport/wire"
)

type (
	fields = map[string]string
	calls  = []acctest.Call
)

const (
	tenGiB    = "10737418240"
	twentyGiB = "21474836480"
	thirtyGiB = "32212254720"
)

func hasItems(list wire.Object) bool { return list.Has("items") }

var lifeCycles = []acctest.LifeCycle{
	{
		Type: "ovirt_tag", Path: "/tags/{id}",
		Created: fields{"name": "production", "description": "Serves customers"},
		Edits:   []string{`"production"` + "\n", `"live"` + "\n", `description = "Serves customers"`, ""},
		Updated: fields{"name": "live", "description": ""},
		Drift:   calls{{Body: wire.Object{"name": "other", "description": "By hand"}}},
		Data:    map[string]fields{"data.ovirt_tag.production": {"id": "{id}"}, "data.ovirt_tags.all": {"tags.#": "3"}},
	},
	{
		Type: "ovirt_affinity_group", Path: "/clusters/{cluster_id}/affinitygroups/{id}", ImportID: "{cluster_id}/{id}",
		Created: fields{
			"vms_rule.enabled": "true", "vms_rule.positive": "false", "vms_rule.enforcing": "true",
			"hosts_rule.enabled": "false",
		},
		Edits: []string{"vms_rule", "hosts_rule", "negative", "positive", "= 2", "= 2.5"},
		Updated: fields{
			"vms_rule.enabled": "false", "hosts_rule.enabled": "true", "hosts_rule.positive": "true",
			"priority": "2.5",
		},
		Drift: calls{{Body: wire.Object{
			"vms_rule":   wire.Object{"enabled": true, "positive": true},
			"hosts_rule": wire.Object{"enabled": false},
		}}},
		Data: map[string]fields{
			"data.ovirt_affinity_group.spread": {"id": "{id}", "vms_rule.0.affinity": "negative", "hosts_rule.#": "0"},
			"data.ovirt_affinity_groups.all":   {"affinity_groups.0.id": "{id}"},
		},
	},
	{
		Type: "ovirt_template", Path: "/templates/{id}",
		Created: fields{"name": "golden", "status": "ok"},
		Edits:   []string{"Web server image", "Hardened", `= "golden"`, `= "silver"`},
		Updated: fields{"name": "silver", "description": "Hardened"},
		Drift:   calls{{Body: wire.Object{"description": "By hand"}}},
		Data: map[string]fields{
			"data.ovirt_templates.debian":                 {"id": "debian-12", "templates.0.id": "{ovirt_vm.web:template_id}"},
			"data.ovirt_template.newest":                  {"id": "{ovirt_vm.web:template_id}"},
			"data.ovirt_template_disk_attachments.debian": {"disk_attachments.#": "1"},
			"data.ovirt_blank_template.blank":             {"id": engine.BlankTemplateID},
			"data.ovirt_cluster_hosts.default":            {"hosts.#": "2", "hosts.0.status": "up"},
		},
	},
	{
		Type: "ovirt_disk", Path: "/disks/{id}",
		Created: fields{"alias": "database", "provisioned_size": tenGiB, "status": "ok"},
		Edits:   []string{"10GiB", "20GiB", `= "database"`, `= "archive"`, `name = "data"`, `name = "fast"`},
		Updated: fields{
			"alias": "archive", "provisioned_size": twentyGiB,
			"storage_domains.storage_domain.0.id": "{data.ovirt_storage_domain.data:id}",
		},
		Drift: calls{{Body: wire.Object{"alias": "renamed"}}},
		Data: map[string]fields{
			"data.ovirt_disk.database": {"id": "{id}", "size": tenGiB},
			"data.ovirt_disks.on_data": {"disks.#": "2"},
		},
	},
	{
		Type: "ovirt_disk_from_image", Path: "/disks/{id}",
		Created: fields{"alias": "appliance", "provisioned_size": "1048576", "status": "ok"},
		Edits:   []string{`= "appliance"`, `= "router"`},
		Updated: fields{"alias": "router"},
	},
	{
		Type: "ovirt_disk_resize", Path: "/disks/{disk_id}", Permanent: true,
		Created: fields{"provisioned_size": twentyGiB},
		Edits:   []string{"20GiB", "30GiB"},
		Updated: fields{"provisioned_size": thirtyGiB},
	},
	{
		Type: "ovirt_vm_disks_resize", Path: "/vms/{vm_id}/diskattachments?follow=disk", Permanent: true,
		Created: fields{"items.0.disk.provisioned_size": twentyGiB},
		Edits:   []string{"20GiB", "30GiB"},
		Updated: fields{"items.0.disk.provisioned_size": thirtyGiB},
	},
	{
		Type: "ovirt_disk_attachment", Path: "/vms/{vm_id}/diskattachments/{id}", ImportID: "{vm_id}/{id}",
		Created: fields{"interface": "virtio_scsi", "active": "true"},
		Edits:   []string{"virtio_scsi", "virtio"},
		Updated: fields{"interface": "virtio", "active": "true"},
		Drift:   calls{{Body: wire.Object{"active": false}}},
		Data:    map[string]fields{"data.ovirt_disk_attachments.web": {"attachments.#": "2"}},
	},
	{
		Type: "ovirt_disk_attachments", Path: "/vms/{vm_id}/diskattachments/{ovirt_disk.uploads:id}", Permanent: true,
		Created: fields{"interface": "virtio_scsi", "active": "true"},
		Edits:   []string{"virtio_scsi", "sata"},
		Updated: fields{"interface": "sata", "active": "true"},
		Drift:   calls{{Method: "DELETE"}},
	},
	{
		Type: "ovirt_nic", Path: "/vms/{vm_id}/nics/{id}", ImportID: "{vm_id}/{id}",
		Created: fields{"name": "nic2", "vnic_profile.id": "{vnic_profile_id}", "mac.address": "{mac}"},
		Edits:   []string{`name = "backend"`, `name = "ovirtmgmt"`, `"nic2"`, `"lan"` + "\n" + `mac = "02:00:00:AA:00:01"`},
		Updated: fields{
			"name": "lan", "vnic_profile.id": "{data.ovirt_vnic_profile.backend:id}",
			"mac.address": "02:00:00:aa:00:01", "linked": "true",
		},
		Drift: calls{{Body: wire.Object{"linked": false, "vnic_profile": wire.Object{}}}},
	},
	{
		Type: "ovirt_vm_start", Path: "/vms/{id}", Permanent: true,
		Created: fields{"status": "up"},
		Drift:   calls{{Method: "POST", Path: "/vms/{id}/stop"}},
		Data: map[string]fields{
			"data.ovirt_wait_for_ip.web": {"interfaces.0.ipv4_addresses.#": "1"},
			"data.ovirt_vm.web":          {"id": "{id}", "status": "up"},
			"data.ovirt_vms.running":     {"vms.0.name": "web"},
		},
	},
	{
		Type: "ovirt_vm_graphics_consoles", Path: "/vms/{id}/graphicsconsoles", Permanent: true,
		Created: fields{"items.#": "0"},
		Drift:   calls{{Method: "POST", Body: wire.Object{"protocol": "vnc"}}},
	},
	{
		Type: "ovirt_vm_optimize_cpu_settings", Path: "/vms/{id}",
		Exists:  func(vm wire.Object) bool { return vm.String("cpu_pinning_policy") != "none" },
		Created: fields{"cpu_pinning_policy": "resize_and_pin_numa"},
		Remove:  calls{{Body: wire.Object{"cpu_pinning_policy": "none"}, Method: "PUT"}},
	},
	{
		Type: "ovirt_vm_tag", Path: "/vms/{vm_id}/tags", Exists: hasItems,
		Created: fields{"items.0.name": "production"},
		Remove:  calls{{Path: "/vms/{vm_id}/tags/{tag_id}"}},
	},
	{
		Type: "ovirt_vm_affinity_group",
		Path: "/clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms", Exists: hasItems,
		ImportID: "{cluster_id}/{affinity_group_id}/{vm_id}",
		Created:  fields{"items.0.id": "{vm_id}"},
		Remove:   calls{{Path: "/clusters/{cluster_id}/affinitygroups/{affinity_group_id}/vms/{vm_id}"}},
	},
}

func TestLifeCycle(t *testing.T) {
	t.Parallel()
	for _, row := range lifeCycles {
		t.Run(row.Type, func(t *testing.T) {
			t.Parallel()
			e := ovirttest.New(t)
			w := e.Workspace()
			if row.Type == "ovirt_disk_from_image" {
				w = workspaceWithFile(t, e, "appliance.img", "a tiny raw image")
			}
			row.Run(w, e)
		})
	}
}
