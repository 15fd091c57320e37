package provider_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestHALifeCycles(t *testing.T) {
	t.Parallel()
	type members = map[string]string
	// Groups exist before version 9, and rules since.
	versions := members{"proxmox_hagroup": "8.4"}
	for _, row := range []acctest.LifeCycle{{
		Type: "proxmox_hagroup", Path: "/cluster/ha/groups/{id}",
		Created: members{"nodes": "pve2,pve:2", "restricted": "1"},
		Edits:   []string{"pve2 = null", "pve2 = 5", `"Prefers the first node"`, "null"},
		Updated: members{"nodes": "pve2:5,pve:2", "comment": "", "nofailback": "0"},
		Drift:   []acctest.Call{{Body: wire.Object{"nodes": "pve", "nofailback": 1}}},
		Data: map[string]members{
			"data.proxmox_hagroup.primary": {"nodes": `{"pve":2,"pve2":null}`, "restricted": "true"},
			"data.proxmox_hagroups.all":    {"group_ids": `["primary"]`},
		},
	}, {
		Type: "proxmox_haresource", Path: "/cluster/ha/resources/{id}",
		Created: members{"state": "stopped", "max_restart": "3", "comment": "Database"},
		Edits:   []string{"= 3", "= 0", `"Database"`, "null"},
		Updated: members{"max_restart": "0", "comment": "", "state": "stopped"},
		Drift:   []acctest.Call{{Body: wire.Object{"state": "ignored", "failback": 0}}},
		Data: map[string]members{
			"data.proxmox_haresource.db":   {"type": "vm", "max_restart": "3"},
			"data.proxmox_haresources.vms": {"resource_ids": `["vm:100"]`},
		},
	}, {
		Type: "proxmox_harule", Path: "/cluster/ha/rules/{id}",
		Created: members{"resources": "vm:100", "nodes": "pve2:1,pve:2", "strict": "1"},
		Edits:   []string{"true", "false"}, Updated: members{"strict": "", "disable": ""},
		Drift: []acctest.Call{{Body: wire.Object{"type": "node-affinity", "disable": 1}}},
	}} {
		t.Run(row.Type, func(t *testing.T) {
			t.Parallel()
			e := pvetest.New(t, server.Options{EngineVersion: versions[row.Type]})
			row.Run(e.Workspace(), e)
		})
	}
}
