package snapshot_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	address = "proxmox_snapshot.test"
	config  = `
resource "proxmox_snapshot" "test" {
  node_name   = "pve"
  vm_id       = 300
  name        = "before"
  description = "first\nnote: ü\n"
}
`
)

func newRig(t *testing.T) *pvetest.Rig {
	t.Helper()
	t.Parallel()
	r := pvetest.NewRig(t, "qemu", address)
	r.CreateGuest(300, wire.Object{"scsi0": "local-lvm:1", "name": "web"})
	r.Use(config)
	return r
}

// expectSnapshots compares the descriptions of guest 300's snapshots, by name.
func expectSnapshots(r *pvetest.Rig, want map[string]string) {
	r.T.Helper()
	got := map[string]string{}
	for _, snapshot := range r.Sim.List(r.GuestPath(300, "/snapshot")) {
		got[snapshot.String("name")] = snapshot.String("description")
	}
	if delete(got, "current"); !maps.Equal(got, want) {
		r.T.Fatalf("the guest has the snapshots %q, want %q", got, want)
	}
}

func TestSnapshotFollowsItsGuestAndSurvivesLostResponses(t *testing.T) {
	r := newRig(t)
	lost := r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: `/snapshot$`, Fault: server.LoseResponse()})
	r.ApplyAndConverge()
	expectSnapshots(r, map[string]string{"before": "first\nnote: ü"})

	r.Must(r.Sim.MoveGuest(300, "pve2"))
	r.Plan().ExpectEmpty()
	r.Edit(`"pve"`, `"pve2"`, `description = "first\nnote: ü\n"`, "").Update()
	expectSnapshots(r, map[string]string{"before": ""})

	r.Reimport(map[string]string{address: "300/before"})
	r.ApplyWithoutWrites()
	r.Sim.Inject(server.Rule{Method: http.MethodDelete, Path: `/snapshot/`, Fault: server.LoseResponse()})
	r.Destroy()
	expectSnapshots(r, map[string]string{})
	if lost.Fired() != 1 {
		t.Error("no response was lost")
	}
}

func TestAnotherSnapshotOfTheNameIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.Apply()
	r.Plan("-destroy")
	r.Sim.Send(http.MethodDelete, r.GuestPath(300, "/snapshot/before"), nil)
	r.Post(300, "/snapshot", wire.Object{"snapname": "before", "description": "theirs"})
	r.ApplyPlan().ExpectWarning("someone else's")
	r.TryApply().ExpectError("already has", `id = "300/before"`)
	expectSnapshots(r, map[string]string{"before": "theirs"})

	r.Import(address, "pve/300/before")
	r.Sim.Send(http.MethodDelete, r.GuestPath(300, ""), nil)
	r.CreateGuest(300, wire.Object{"scsi0": "local-lvm:1", "name": "other"})
	r.Plan().ExpectOnly(address, "create").ExpectWarning("id reused", "300")
}

func TestInterruptedSnapshotStaysInState(t *testing.T) {
	r := newRig(t)
	r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: `/snapshot$`, Fault: r.Outage(acctest.AfterEngineActs)})
	r.TryApply().ExpectError("before")
	r.Apply().ExpectOnly(address, "replace")
	expectSnapshots(r, map[string]string{"before": "first\nnote: ü"})
}

func TestPlanRefusesWhatCannotWork(t *testing.T) {
	r := newRig(t)
	r.Sim.Send(http.MethodPost, "/storage", wire.Object{
		"storage": "files", "type": "dir", "path": "/files", "content": "images",
	})
	r.CreateGuest(301, wire.Object{"scsi0": "files:1,format=raw"})
	r.Use(acctest.Edit(t, config, `"before"`, `"v1.2"`) +
		acctest.Edit(t, config, `"test"`, `"b"`, `"before"`, `"Current"`))
	r.TryPlan().ExpectError("Invalid name", "v1.2").ExpectError("reserves")
	r.Use(acctest.Edit(t, config, "300", "301") + acctest.Edit(t, config, `"test"`, `"b"`, `"pve"`, `"pve9"`))
	r.TryPlan().ExpectError("cannot take a snapshot", "qcow2").ExpectError("no node", "pve2")
	r.Destroy()
}

func TestListingsAreNewestFirst(t *testing.T) {
	r := newRig(t)
	r.Must(r.Sim.PutFile("pve", "local:vztmpl/os.tar.zst", []byte("template")))
	r.Sim.Send(http.MethodPost, "/nodes/pve/lxc", wire.Object{
		"vmid": 301, "ostemplate": "local:vztmpl/os.tar.zst", "rootfs": "local-lvm:1", "unprivileged": 1,
	})
	for _, name := range []string{"aa", "cc", "bb", "other"} {
		r.Post(300, "/snapshot", wire.Object{"snapname": name})
		r.Sim.Send(http.MethodPost, "/nodes/pve/vzdump", wire.Object{"vmid": 300, "storage": "local", "notes-template": name})
	}
	r.Sim.Send(http.MethodPost, "/nodes/pve/vzdump", wire.Object{"vmid": 301, "storage": "local", "protected": 1})
	r.Use(`
resource "proxmox_snapshot" "container" {
  vm_id       = 301
  name        = "made"
  description = "note"
}
data "proxmox_snapshots" "vm" {
  vm_id      = 300
  name_regex = "^..$"
}
data "proxmox_backups" "vm" {
  vm_id       = 300
  notes_regex = "^..$"
}
data "proxmox_backups" "protected" { protected = true }
output "all" {
  value = join(" ", concat(data.proxmox_snapshots.vm.names, data.proxmox_backups.vm.backups[*].notes,
    data.proxmox_backups.protected.backups[*].guest_type, [proxmox_snapshot.container.node_name]))
}`).ApplyAndConverge()
	if got, want := r.Output("all"), "bb cc aa bb cc aa lxc pve"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
