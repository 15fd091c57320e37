package provider_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

type (
	fieldValues = map[string]string
	data        = map[string]map[string]string
)

// zone returns the test case for a zone whose example has an MTU. It reads the running configuration, so each
// step also proves that the change was applied.
func zone(kind, name, mtu string, created fieldValues) acctest.LifeCycle {
	created["type"], created["mtu"] = kind, mtu
	return acctest.LifeCycle{
		Type: "proxmox_sdn_zone_" + kind, Path: "/cluster/sdn/zones/{id}?running=1",
		Created: created, Edits: []string{"= " + mtu, "= 1400"}, Updated: fieldValues{"mtu": "1400"},
		Drift:  stagedAndApplied(http.MethodPut, "/cluster/sdn/zones/{id}", wire.Object{"mtu": 1300}),
		Remove: stagedAndApplied(http.MethodDelete, "/cluster/sdn/zones/{id}", nil),
		Data:   data{"data.proxmox_sdn_zone_" + kind + "." + name: {"mtu": mtu, "pending": "false"}},
	}
}

func stagedAndApplied(method, path string, body wire.Object) []acctest.Call {
	return []acctest.Call{{Method: method, Path: path, Body: body}, {Method: http.MethodPut, Path: "/cluster/sdn"}}
}

func lifeCycles() []acctest.LifeCycle {
	simple := zone("simple", "lab", "1500", fieldValues{"ipam": "pve", "dhcp": "dnsmasq"})
	simple.Edits, simple.Updated["dhcp"] = append(simple.Edits, `dhcp  = "dnsmasq"`, ""), ""
	simple.Data["data.proxmox_sdn_zones.simple"] = fieldValues{"zones.0.id": "lab", "zones.0.ipam": "pve"}
	const repositories = "/nodes/pve/apt/repositories"
	return []acctest.LifeCycle{
		simple,
		zone("vlan", "office", "1500", fieldValues{"bridge": "vmbr0"}),
		zone("qinq", "tenant", "1496", fieldValues{"tag": "200", "vlan-protocol": "802.1ad"}),
		zone("vxlan", "overlay", "1450", fieldValues{"peers": "192.0.2.10,192.0.2.11"}),
		zone("evpn", "routed", "1450", fieldValues{
			"controller": "bgp", "vrf-vxlan": "4000", "exitnodes": "pve", "advertise-subnets": "1",
		}),
		{
			Type: "proxmox_sdn_vnet", Path: "/cluster/sdn/vnets/{id}?running=1",
			Created: fieldValues{"zone": "office", "tag": "30", "alias": "Printers and scanners"},
			Edits:   []string{`alias = "Printers and scanners"`, "isolate_ports = true"},
			Updated: fieldValues{"alias": "", "isolate-ports": "1", "tag": "30"},
			Drift:   stagedAndApplied(http.MethodPut, "/cluster/sdn/vnets/{id}", wire.Object{"tag": 31}),
			Remove:  stagedAndApplied(http.MethodDelete, "/cluster/sdn/vnets/{id}", nil),
			Data: data{
				"data.proxmox_sdn_vnet.printers": {"tag": "30", "zone": "office"},
				"data.proxmox_sdn_vnets.all":     {"vnets.0.id": "printers"},
			},
		},
		{
			Type: "proxmox_sdn_subnet", Path: "/cluster/sdn/vnets/{vnet}/subnets/{id}?running=1",
			ImportID: "{vnet}/{id}",
			Created:  fieldValues{"id": "lab-10.20.0.0-24", "snat": "1", "dhcp-range.0.end-address": "10.20.0.199"},
			Edits:    []string{"10.20.0.199", "10.20.0.150", "snat       = true", ""},
			Updated:  fieldValues{"snat": "", "dhcp-range.0.end-address": "10.20.0.150", "gateway": "10.20.0.1"},
			Drift: stagedAndApplied(http.MethodPut, "/cluster/sdn/vnets/{vnet}/subnets/{id}",
				wire.Object{"delete": "dhcp-range"}),
			Remove: stagedAndApplied(http.MethodDelete, "/cluster/sdn/vnets/{vnet}/subnets/{id}", nil),
			Data:   data{"data.proxmox_sdn_subnet.apps": {"id": "{id}", "dhcp_range.start_address": "10.20.0.100"}},
		},
		{
			Type: "proxmox_sdn_applier", Path: "/cluster/sdn/zones/lab?running=1",
			Created: fieldValues{"type": "simple"}, ImportID: "-", Permanent: true,
		},
		{
			Type: "proxmox_apt_standard_repository", Path: repositories, ImportID: "{node},{handle}", Permanent: true,
			Exists: func(all wire.Object) bool {
				return slices.ContainsFunc(all.Objects("standard-repos"), func(r wire.Object) bool {
					return r.String("handle") == "no-subscription" && r.Bool("status")
				})
			},
			Data: data{"data.proxmox_apt_standard_repository.free": {
				"id": "apt_standard_repository_pve_no_subscription", "status": "1",
				"file_path": "/etc/apt/sources.list.d/proxmox.sources", "index": "0",
			}},
		},
		{
			Type: "proxmox_apt_repository", Path: repositories, ImportID: "{node},{file_path},{index}", Permanent: true,
			Exists: func(all wire.Object) bool {
				return slices.ContainsFunc(all.Objects("standard-repos"), func(r wire.Object) bool {
					return r.String("handle") == "enterprise" && r.Has("status") && !r.Bool("status")
				})
			},
			Drift: []acctest.Call{{Method: http.MethodPut, Body: wire.Object{"handle": "enterprise"}}},
			Data: data{"data.proxmox_apt_repository.first": {
				"id": "apt_repository_pve_etc_apt_sources_list_d_pve_enterprise_sources_0", "enabled": "false",
				"components.0": "pve-enterprise",
			}},
		},
		{
			Type: "proxmox_download_file", Path: "/nodes/pve/storage/local/content", ImportID: "{node_name}/{id}",
			Exists: listsBy("volid", "local:import/debian-13.qcow2"),
			Edits:  []string{"  url ", "  upload_timeout = 60\n  url "},
			Remove: []acctest.Call{{Path: "/nodes/pve/storage/local/content/{id}"}},
			Data: data{
				"data.proxmox_file.debian":  {"id": "{id}", "file_size": "{size}", "file_format": "qcow2"},
				"data.proxmox_files.debian": {"files.0.file_name": "debian-13.qcow2"},
			},
		},
		{
			Type: "proxmox_disk", Path: "/nodes/pve/storage/local-lvm/content?vmid=999999999",
			ImportID: "{node_name}/{id}",
			Exists:   listsBy("volid", "local-lvm:vm-999999999-database"),
			Created:  fieldValues{"items.0.size": "53687091200"}, Edits: []string{"= 50", "= 60"},
			Updated: fieldValues{"items.0.size": "64424509440"},
			Remove: []acctest.Call{
				{Method: http.MethodPut, Path: "/nodes/pve/qemu/100/config", Body: wire.Object{"delete": "scsi1"}},
				{Path: "/nodes/pve/storage/local-lvm/content/{id}"},
			},
		},
		{
			Type: "proxmox_file", Path: "/nodes/pve/storage/local/content?content=snippets",
			ImportID: "{node_name}/{id}",
			Exists:   listsBy("volid", "local:snippets/vendor.yaml"),
			Created:  fieldValues{"items.0.size": "43"}, Edits: []string{"[qemu-guest-agent]", "[vim]"},
			Updated: fieldValues{"items.0.size": "30"},
			Remove:  []acctest.Call{{Path: "/nodes/pve/storage/local/content/{id}"}},
		},
	}
}

func TestLifeCycle(t *testing.T) {
	t.Parallel()
	for _, row := range lifeCycles() {
		t.Run(row.Type, func(t *testing.T) {
			t.Parallel()
			e := pvetest.New(t)
			if row.Type == "proxmox_file" {
				row.Run(e.RootWorkspace(), e)
			} else {
				row.Run(e.Workspace(), e)
			}
		})
	}
}

func TestInventoryDataSources(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	for id, vm := range map[int]wire.Object{
		100: {"name": "gateway", "tags": "net;debian"},
		101: {"name": "base-13", "tags": "debian;stable", "template": 1},
		102: {"name": "base-alpine", "tags": "alpine", "template": 1},
		103: {"name": "old", "tags": "debian", "template": 1},
	} {
		vm["vmid"] = id
		e.Send(http.MethodPost, "/nodes/pve/qemu", vm)
	}
	e.SetNodeDown("pve2", true)
	config := ""
	names := []string{"version", "node", "nodes", "datastores", "virtual_environment_vm", "virtual_environment_vms"}
	for _, name := range names {
		config += acctest.File(t, "examples", "data-sources", "proxmox_"+name, "data-source.tf")
	}
	w := e.Workspace()
	w.Configure(config).Apply().ExpectWarning(`node "pve2"`, "missing")
	for address, want := range (data{
		"data.proxmox_version.cluster": {
			"version": e.Get("/version").String("version"), "id": "version",
		},
		"data.proxmox_node.pve": {
			"id": "pve", "memory_total": e.Get("/nodes/pve/status").String("memory.total"),
		},
		"data.proxmox_nodes.all": {
			"names.0": "pve", "names.1": "pve2", "online.0": "true", "online.1": "false",
		},
		"data.proxmox_datastores.for_disks": {
			"datastores.0.id": "local-lvm", "datastores.0.node_name": "pve", "datastores.1.id": "",
		},
		"data.proxmox_virtual_environment_vm.gateway": {
			"id": "100", "name": "gateway", "status": "stopped", "tags.0": "debian", "template": "false",
		},
		"data.proxmox_virtual_environment_vms.debian_templates": {
			"vms.0.vm_id": "101", "vms.0.node_name": "pve", "vms.1.vm_id": "",
		},
	}) {
		w.ExpectAttrs(address, want)
	}
}
