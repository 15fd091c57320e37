package provider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestSystemLifeCycles(t *testing.T) {
	t.Parallel()
	pvetest.RunLifeCycles(t, []acctest.LifeCycle{{
		Type: "proxmox_hardware_mapping_dir", Path: "/cluster/mapping/dir/{id}",
		Created: fieldValues{"description": "Films and music", "map.#": "2"},
		Edits:   []string{`comment = "Films and music"`, ""}, Updated: fieldValues{"description": "", "map.#": "2"},
		Drift: put(wire.Object{"map": "node=pve,path=/srv/media"}),
		Data:  data{"data.proxmox_hardware_mapping_dir.media": {"id": "media", "map.#": "2", "comment": "{comment}"}},
	}, {
		Type: "proxmox_hardware_mapping_pci", Path: "/cluster/mapping/pci/{id}",
		Created: fieldValues{
			"map.0": "id=10de:1eb8,node=pve,path=0000:02:00.0," +
				"description=Upper slot,iommugroup=12,subsystem-id=10de:12a2",
		},
		Edits: []string{"Upper slot", "Süd, node=pve2", "= 12", "= 0"},
		Updated: fieldValues{"mdev": "", "map.0": "id=10de:1eb8,node=pve,path=0000:02:00.0," +
			"description=S%C3%BCd%2C node%3Dpve2,iommugroup=0,subsystem-id=10de:12a2"},
		Drift: put(wire.Object{
			"mdev": 1,
			"map": "id=10de:1eb8,node=pve,path=0000:02:00.0," +
				"description=S%C3%BCd%2C node%3Dpve2,subsystem-id=10de:12a2",
		}),
		Data: data{
			"data.proxmox_hardware_mapping_pci.gpu": {"map.0.iommu_group": "12", "mediated_devices": "false"},
			"data.proxmox_hardware_mappings.pci": {
				"ids": `["gpu"]`, "checks.0.mapping_id": "gpu", "checks.0.severity": "warning",
			},
			"data.proxmox_hardware_pci.graphics": {
				"devices.#": "1", "devices.0.id": "0000:02:00.0", "devices.0.iommu_group": "12",
			},
		},
	}, {
		Type: "proxmox_hardware_mapping_usb", Path: "/cluster/mapping/usb/{id}",
		Created: fieldValues{"map.0": "id=0403:6001,node=pve"},
		Edits:   []string{`node = "pve"`, `node = "pve", path = "1-2"`},
		Updated: fieldValues{"map.0": "id=0403:6001,node=pve,path=1-2"},
		Drift:   put(wire.Object{"map": "id=0403:6001,node=pve2"}),
		Data:    data{"data.proxmox_hardware_mapping_usb.serial": {"map.0.id": "0403:6001"}},
	}, {
		Type: "proxmox_metrics_server", Path: "/cluster/metrics/server/{id}",
		Created: fieldValues{"type": "influxdb", "port": "8086", "influxdbproto": "https", "organization": "ops"},
		Edits:   []string{`influx_organization     = "ops"`, "influx_verify = false"},
		Updated: fieldValues{"organization": "", "verify-certificate": "0", "port": "8086"},
		Drift:   put(wire.Object{"server": "metrics.example.com", "port": 80, "delete": "verify-certificate"}),
		Data:    data{"data.proxmox_metrics_server.influx": {"id": "influx", "port": "8086", "disable": "false"}},
	}, {
		Type: "proxmox_cluster_options", Path: "/cluster/options", Permanent: true,
		Created: fieldValues{
			"keyboard": "de", "migration.network": "10.10.0.0/24", "bwlimit": "migration=512000",
			"next-id.lower": "1000",
		},
		Edits: []string{
			"bandwidth_limit_migration", "crs_ha_rebalance_on_start = true\nbandwidth_limit_clone", "upper = 2000", "",
		},
		Updated: fieldValues{
			"bwlimit": "clone=512000", "next-id": `{"lower":"1000"}`, "crs.ha-rebalance-on-start": "1",
			"language": "", "migration.type": "secure",
		},
		Drift: put(wire.Object{"language": "fr", "migration": "insecure"}),
	}, {
		Type: "proxmox_node_config", Path: "/nodes/pve/config", Permanent: true,
		Created: fieldValues{"description": "Rack 4, units 10 and 11\n"},
		Edits:   []string{"Rack 4", "Rack 5"}, Updated: fieldValues{"description": "Rack 5, units 10 and 11\n"},
		Drift: put(wire.Object{"delete": "description"}),
		Data:  data{"data.proxmox_node_config.pve": {"id": "pve", "description": "{description}"}},
	}, {
		Type: "proxmox_virtual_environment_dns", Path: "/nodes/pve/dns", Permanent: true, ImportID: "pve",
		Created: fieldValues{"search": "lab.example.com", "dns1": "192.0.2.1", "dns2": "192.0.2.2"},
		Edits:   []string{`"192.0.2.1", `, ""},
		Updated: fieldValues{"search": "lab.example.com", "dns1": "192.0.2.2", "dns2": ""},
		Drift:   put(wire.Object{"search": "other.example.com", "dns1": "192.0.2.2"}),
		Data:    data{"data.proxmox_virtual_environment_dns.pve": {"id": "pve_dns", "servers": "{servers}"}},
	}, {
		Type: "proxmox_virtual_environment_hosts", Path: "/nodes/pve/hosts", Permanent: true, ImportID: "pve",
		Created: fieldValues{"data": "127.0.0.1 localhost\n192.0.2.10 pve.example.com pve\n"},
		Edits:   []string{"192.0.2.10", "2001:db8::10"},
		Updated: fieldValues{"data": "127.0.0.1 localhost\n2001:db8::10 pve.example.com pve\n"},
		Drift:   []acctest.Call{{Method: http.MethodPost, Body: wire.Object{"data": "127.0.0.1 localhost\n"}}},
		Data: data{"data.proxmox_virtual_environment_hosts.pve": {
			"id": "pve_hosts", "hostnames": `[["localhost"],["pve.example.com","pve"]]`,
			"entries.1.address": "192.0.2.10", "digest": "{digest}",
		}},
	}, {
		Type: "proxmox_virtual_environment_time", Path: "/nodes/pve/time", Permanent: true, ImportID: "pve",
		Created: fieldValues{"timezone": "Asia/Tokyo"}, Edits: []string{"Asia/Tokyo", "Europe/Vienna"},
		Updated: fieldValues{"timezone": "Europe/Vienna"},
		Drift:   put(wire.Object{"timezone": "UTC"}),
		Data:    data{"data.proxmox_virtual_environment_time.pve": {"id": "pve_time", "time_zone": "Asia/Tokyo"}},
	}})
}

func fabricNode(protocol, fabric, network string) acctest.LifeCycle {
	const item = "/cluster/sdn/fabrics/node/{id}"
	return acctest.LifeCycle{
		Type: "proxmox_sdn_fabric_node_" + protocol, Path: "/cluster/sdn/fabrics/node?running=1",
		Exists:  listsBy("node_id", "pve"),
		Created: fieldValues{"items.0.protocol": protocol, "items.0.interfaces": `["name=eno2","name=eno3"]`},
		Edits:   []string{`"eno2", `, ""},
		Updated: fieldValues{"items.0.interfaces": `["name=eno3"]`, "items.0.ip": network + ".1"},
		Drift:   stagedAndApplied(http.MethodPut, item, wire.Object{"protocol": protocol, "ip": network + ".9"}),
		Remove:  stagedAndApplied(http.MethodDelete, item, nil),
		Data: data{
			"data.proxmox_sdn_fabric_node_" + protocol + ".pve": {
				"id": fabric + "/pve", "interface_names": `["eno2","eno3"]`,
			},
		},
	}
}

func TestRoutingLifeCycles(t *testing.T) {
	t.Parallel()
	const (
		controller = "/cluster/sdn/controllers/{id}"
		fabric     = "/cluster/sdn/fabrics/fabric/{id}"
		fabrics    = "/cluster/sdn/fabrics/fabric?running=1"
	)
	pvetest.RunLifeCycles(t, []acctest.LifeCycle{{
		Type: "proxmox_sdn_controller_evpn", Path: controller + "?running=1",
		Created: fieldValues{"type": "evpn", "asn": "65000", "peers": "192.0.2.10,192.0.2.11"},
		Edits:   []string{`"192.0.2.10", `, ""}, Updated: fieldValues{"peers": "192.0.2.11", "asn": "65000"},
		Drift:  stagedAndApplied(http.MethodPut, controller, wire.Object{"asn": 65001}),
		Remove: stagedAndApplied(http.MethodDelete, controller, nil),
		Data:   data{"data.proxmox_sdn_controller_evpn.core": {"asn": "65000", "digest": "{digest}"}},
	}, {
		Type: "proxmox_sdn_fabric_openfabric", Path: fabrics, Exists: listsBy("id", "mesh"),
		Created: fieldValues{"items.0.protocol": "openfabric", "items.0.hello_interval": "1"},
		Edits:   []string{"hello_interval = 1", "csnp_interval = 5"},
		Updated: fieldValues{"items.0.hello_interval": "", "items.0.csnp_interval": "5"},
		Drift:   stagedAndApplied(http.MethodPut, fabric, wire.Object{"protocol": "openfabric", "csnp_interval": 9}),
		Remove:  stagedAndApplied(http.MethodDelete, fabric, nil),
		Data:    data{"data.proxmox_sdn_fabric_openfabric.mesh": {"ip_prefix": "10.255.0.0/24"}},
	}, {
		Type: "proxmox_sdn_fabric_ospf", Path: fabrics, Exists: listsBy("id", "spine"),
		Created: fieldValues{"items.0.protocol": "ospf", "items.0.area": "0"},
		Edits:   []string{`"0"`, `"0.0.0.1"`}, Updated: fieldValues{"items.0.area": "0.0.0.1"},
		Drift:  stagedAndApplied(http.MethodPut, fabric, wire.Object{"protocol": "ospf", "area": "7"}),
		Remove: stagedAndApplied(http.MethodDelete, fabric, nil),
		Data:   data{"data.proxmox_sdn_fabric_ospf.spine": {"area": "0"}},
	}, fabricNode("openfabric", "mesh", "10.255.0"), fabricNode("ospf", "spine", "10.254.0")})
}

func TestSettingsLoseNothingThatThePlanDidNotShow(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPut, "/cluster/options", wire.Object{
		"language": "fr", "bwlimit": "move=9", "fencing": "watchdog",
	})
	w := e.Workspace().Configure(example(t, "proxmox_cluster_options") +
		example(t, "proxmox_virtual_environment_time") +
		acctest.Edit(t, example(t, "proxmox_virtual_environment_dns"), "  servers ", "  # servers "))
	w.Apply().ExpectWarning("holds another", "language")
	options := e.Get("/cluster/options")
	if options.String("language") != "fr" || options.String("bwlimit") != "migration=512000,move=9" {
		t.Errorf("the first apply left %v", options)
	}
	if dns := e.Get("/nodes/pve/dns"); dns.String("dns1") != "192.0.2.53" || dns.String("search") != "lab.example.com" {
		t.Errorf("the resolver is %v", dns)
	}
	if local := w.Attr("proxmox_virtual_environment_time.pve", "local_time"); !strings.HasSuffix(local, "+09:00") {
		t.Errorf("the time in Tokyo is %s", local)
	}
	w.Plan().ExpectOnly("proxmox_cluster_options.cluster", "update")
	w.Destroy()
	options = e.Get("/cluster/options")
	if options.Has("keyboard") || options.Has("migration") || options.Has("next-id") || !options.Has("fencing") {
		t.Errorf("destroy left %v", options)
	}
}

func TestBadInfrastructureIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	edited := func(typ string, pairs ...string) string { return acctest.Edit(t, example(t, typ), pairs...) }
	result := e.Workspace().Configure(
		edited("proxmox_virtual_environment_hosts", `"localhost"`, `"a\n192.0.2.66 b"`, "192.0.2.10", "pve") +
			edited("proxmox_virtual_environment_dns", `"192.0.2.2"`, `"192.0.2.2", "192.0.2.3", "192.0.2.4"`) +
			edited("proxmox_storage_directory", "/srv/backups", "/srv/backups/") +
			edited("proxmox_storage_pbs", "  server ", "encryption_key = \"{}\"\n  server "),
	).TryApply()
	for _, words := range [][]string{
		{"hostnames", "not one name"}, {"address", "not an IP address"}, {"servers", "at most 3"},
		{"path", "/srv/backups/"}, {"generate_encryption_key", "conflicts"},
	} {
		result.ExpectError(words...)
	}
	e.ExpectNoWrites()
}
