package provider_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const ruleOfStoppedVM = `
resource "proxmox_virtual_environment_vm" "v" {
  node_name = "pve"
  vm_id     = 100
  started   = false
}
resource "proxmox_haresource" "v" { resource_id = "vm:${proxmox_virtual_environment_vm.v.vm_id}" }
resource "proxmox_harule" "r" {
  rule      = "near"
  type      = "node-affinity"
  resources = [proxmox_haresource.v.resource_id]
  nodes     = { pve = 2 }
}
`

const attributesOfVersion92 = `
resource "proxmox_virtual_environment_vm" "v" {
  node_name = "pve"
  vm_id     = 101
  started   = false
  cpu_level = 30
  cpu { type = "host" }
  network_device { host_tunnel = true }
}
resource "proxmox_node_config" "n" {
  node_name          = "pve"
  location_latitude  = 48.2
  location_longitude = 16.37
}
`

func TestHARulesWorkWithoutAWarningOnEachVersionThatHasThem(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"9.1", "9.2"} {
		e := pvetest.New(t, server.Options{EngineVersion: version})
		e.Workspace().Configure(ruleOfStoppedVM).Apply().ExpectNoWarning("version")
		if nodes := e.Get("/cluster/ha/rules/near").String("nodes"); nodes != "pve:2" {
			t.Errorf("on %s the rule has the nodes %q", version, nodes)
		}
	}
}

func TestNewAttributesNeedTheirVersion(t *testing.T) {
	t.Parallel()
	old := pvetest.New(t, server.Options{EngineVersion: "9.1"})
	old.Workspace().Configure(attributesOfVersion92).TryPlan().
		ExpectError("cpu_level", "9.2").ExpectError("host_tunnel", "9.2").ExpectError("location_latitude", "9.2")

	e := pvetest.New(t, server.Options{EngineVersion: "9.2"})
	e.Workspace(pvetest.RootLogin).Converge(attributesOfVersion92)
	if cpu := e.Get("/nodes/pve/qemu/101/config").String("cpu"); cpu != "host,level=30" {
		t.Errorf("cpu is %q", cpu)
	}
	if location := e.Get("/nodes/pve/config").String("location"); location != "latitude=48.2,longitude=16.37" {
		t.Errorf("location is %q", location)
	}
}

func TestAttributeThatAnUpgradeDroppedBlocksNeitherRepairNorDestroy(t *testing.T) {
	t.Parallel()
	w := pvetest.New(t, server.Options{EngineVersion: "8.4"}).Workspace()
	w.Configure(`resource "proxmox_backup_job" "b" {
  id       = "nightly"
  schedule = "02:00"
  storage  = "local"
  all      = true
  maxfiles = 3
}`).Apply()

	upgraded := pvetest.New(t, server.Options{EngineVersion: "9.2"})
	upgraded.Send(http.MethodPost, "/cluster/backup",
		wire.Object{"id": "nightly", "schedule": "03:00", "storage": "local", "all": 1})
	after := upgraded.Workspace().Configure(w.ReadFile("main.tf"))
	after.WriteFile(acctest.StateFile, w.ReadFile(acctest.StateFile))
	after.Apply().ExpectWarning("no longer has maxfiles").ExpectNoWarning("holds another")
	if schedule := upgraded.Get("/cluster/backup/nightly").String("schedule"); schedule != "02:00" {
		t.Errorf("the schedule is %q", schedule)
	}
	after.Destroy()
	if jobs := upgraded.List("/cluster/backup"); len(jobs) > 0 {
		t.Errorf("destroy left %v", jobs)
	}
}
