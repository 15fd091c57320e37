package system_test

import (
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

func TestHAGroupLeavesTheStateAfterTheUpgrade(t *testing.T) {
	t.Parallel()
	const config = `resource "proxmox_hagroup" "front" {
  group = "front"
  nodes = { pve = 2 }
}`
	before := pvetest.New(t, server.Options{EngineVersion: "8.4"}).Workspace().Configure(config)
	before.Apply()
	after := pvetest.New(t).Workspace().Configure(config)
	after.WriteFile("terraform.tfstate", before.ReadFile("terraform.tfstate"))
	after.Plan().ExpectEmpty().ExpectWarning("proxmox_harule")
	after.Configure(acctest.Edit(t, config, "= 2", "= 3")).TryPlan().ExpectError("proxmox_harule")
	after.Configure("").Apply().ExpectOnly("proxmox_hagroup.front", "delete")
}

func TestMigrationNetworkNeedsItsType(t *testing.T) {
	t.Parallel()
	pvetest.New(t).
		Workspace().
		Configure(`resource "proxmox_cluster_options" "all" { migration_cidr = "10.10.0.0/24" }`).
		TryPlan().
		ExpectError("migration_type")
}
