package network_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

type fields = map[string]string

const interfacePath = "/nodes/pve/network/{name}"

var reload = acctest.Call{Method: http.MethodPut, Path: "/nodes/pve/network"}

var lifeCycles = []acctest.LifeCycle{{
	Type: "proxmox_network_linux_bridge", Path: interfacePath,
	Created: fields{
		"active": "1", "bridge_ports": "eno2", "bridge_vids": "2-4094", "cidr": "198.51.100.2/24",
		"comments": "Guests\n", "autostart": "1",
	},
	Edits: []string{"vlan_aware = true", "vlan_aware = false", `["eno2"]`, `["eno3", "eno2"]`, `"Guests"`, "null"},
	Updated: fields{
		"bridge_vlan_aware": "", "bridge_ports": "eno2 eno3", "comments": "", "cidr6": "fd00::2/64",
		"autostart": "1", "mtu": "",
	},
	Drift:  []acctest.Call{{Body: wire.Object{"type": "bridge", "autostart": 0, "mtu": 1400}}, reload},
	Remove: []acctest.Call{{}, reload},
}, {
	Type: "proxmox_network_linux_vlan", Path: interfacePath,
	Created: fields{"active": "1", "vlan-id": "{vlan}", "vlan-raw-device": "eno2", "cidr": "203.0.113.2/24"},
	Edits:   []string{`"203.0.113.2/24"`, "null"}, Updated: fields{"cidr": "", "comments": "Storage\n"},
	Drift:  []acctest.Call{{Body: wire.Object{"type": "vlan", "comments": "edited"}}, reload},
	Remove: []acctest.Call{{}, reload},
}, {
	Type: "proxmox_network_linux_bond", Path: interfacePath,
	Created: fields{"active": "1", "slaves": "eno2 eno3", "bond_mode": "802.3ad", "bond_xmit_hash_policy": "layer3+4"},
	Edits:   []string{"802.3ad", "active-backup", `bond_xmit_hash_policy = "layer3+4"`, `bond_primary = "eno3"`},
	Updated: fields{"bond_mode": "active-backup", "bond-primary": "eno3", "slaves": "eno2 eno3"},
	Drift:   []acctest.Call{{Body: wire.Object{"type": "bond", "slaves": "eno3"}}, reload},
	Remove:  []acctest.Call{{}, reload},
}}

func TestLifeCycles(t *testing.T) {
	t.Parallel()
	for _, row := range lifeCycles {
		t.Run(row.Type, func(t *testing.T) {
			t.Parallel()
			e := pvetest.New(t)
			row.Run(e.Workspace(), e)
			response, err := engine.Envelope(t.Context(), e.Connect(), api.GetNodeNetwork("pve").Call)
			if err != nil || response.Has("changes") {
				t.Errorf("left staged: %s (%v)", response.String("changes"), err)
			}
		})
	}
}

func TestReloadAppliesNothingElseAndReportsItsFailure(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace().Configure(acctest.File(t, "examples", "resources", "proxmox_network_linux_vlan", "resource.tf"))
	if err := e.StageNetworkChange("pve"); err != nil {
		t.Fatal(err)
	}
	w.TryApply().ExpectError("staged on node", "plan again")
	e.ExpectNoWrites()
	e.Send(http.MethodDelete, "/nodes/pve/network", nil)
	e.FailTask("srvreload", "eno2.30: interface does not exist")
	w.TryApply().ExpectError("reloading the network", "interface does not exist")
	w.Apply()
	if !e.Get("/nodes/pve/network/eno2.30").Bool("active") {
		t.Error("the next apply did not bring the interface up")
	}
}

func TestSettingsWithoutEffectAreRefused(t *testing.T) {
	t.Parallel()
	pvetest.New(t).Workspace().Configure(`
resource "proxmox_network_linux_bridge" "plain" {
  node_name = "pve"
  name      = "vmbr1"
  vids      = "10 20"
}
resource "proxmox_network_linux_bond" "plain" {
  node_name    = "pve"
  name         = "bond0"
  slaves       = ["eno2"]
  bond_primary = "eno2"
}`).TryPlan().ExpectError("vids", "vlan_aware").ExpectError("bond_primary", "active-backup")
}

func TestDocumentationAddressIsRefused(t *testing.T) {
	t.Parallel()
	example := acctest.File(t, "examples", "resources", "proxmox_network_linux_bridge", "resource.tf")
	pvetest.New(t).Workspace().Configure(acctest.Edit(t, example, "fd00::", "2001:db8::")).TryPlan().
		ExpectError("address6", "documentation")
}
