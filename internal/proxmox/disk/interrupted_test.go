package disk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/disk"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

var faults = []struct {
	name string
	make func(*acctest.Workspace) server.Fault
}{
	{"kill", func(w *acctest.Workspace) server.Fault { return w.Kill(acctest.AfterEngineActs) }},
	{"lost response", func(*acctest.Workspace) server.Fault { return server.LoseResponse() }},
	{"Ctrl-C", func(w *acctest.Workspace) server.Fault { return w.CtrlC(acctest.AfterEngineActs) }},
	{"outage", func(w *acctest.Workspace) server.Fault { return w.Outage(acctest.BeforeEngineActs) }},
}

var moves = []struct {
	node, storage string
	attached      bool
	writes        int
}{{"pve", "nas", true, 9}, {"pve", "nas", false, 6}, {"pve2", "local-lvm", false, 6}}

// Unless $VIRTFORM_SWEEP is "all", only a sample of the combinations runs.
func TestMoveSurvivesAFaultAtEachWrite(t *testing.T) {
	t.Parallel()
	count := 0
	for _, move := range moves {
		for nth := 1; nth <= move.writes; nth++ {
			for _, fault := range faults {
				count++
				if count%19 != 11 && os.Getenv("VIRTFORM_SWEEP") != "all" {
					continue
				}
				t.Run(fmt.Sprintf("%v %s at write %d", move, fault.name, nth), func(t *testing.T) {
					s := newFixture(t, diskConfig("pve", "local-lvm"))
					if !move.attached {
						s.detach()
					}
					w := s.workspace.Configure(diskConfig(move.node, move.storage))
					injection := s.engine.Inject(server.Rule{WritesOnly: true, Nth: nth, Fault: fault.make(w)})
					first := w.TryApply()
					s.engine.WaitIdle()
					if injection.Fired() != 1 {
						t.Fatal("the fault did not fire")
					}
					if fault.name == "lost response" {
						first.ExpectSuccess()
					}
					if fault.name == "Ctrl-C" && !s.engine.MustGuest(100).Running {
						t.Error("the interrupted apply left the VM off")
					}
					w.Apply()
					s.expectData(move.node, move.storage)
					if move.attached {
						s.expectAttached(move.node, move.storage)
					}
				})
			}
		}
	}
}

func TestAdministratorDeletesTheHolderOfAKilledRun(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	w, holder := s.workspace.Configure(diskConfig("pve", "nas")), "/nodes/pve/qemu/999999999"
	s.engine.Inject(server.Rule{Method: http.MethodPut, Path: vmConfig, Fault: w.Kill(acctest.AfterEngineActs)})
	w.TryApply()
	if _, err := s.engine.Admin(http.MethodDelete, holder, nil); err == nil {
		t.Fatal("the holder is not protected")
	}
	s.engine.Send(http.MethodPut, holder+"/config", wire.Object{"protection": false})
	s.engine.Send(http.MethodDelete, holder, nil)
	w.Apply()
	if id, drive := w.Attr(address, "id"), s.engine.MustGuest(100).Config["scsi1"]; engine.DriveVolume(drive) != id {
		t.Errorf("state has %s, and the VM has %s", id, drive)
	}
	w.ExpectAttrs(address, map[string]string{"actual_size": "57", "datastore_id": "nas"})
}

func TestNamedDiskIsNotAdoptedAfterALostResponse(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	s.engine.Inject(server.Rule{Method: http.MethodPost, Path: "/content$", Fault: server.LoseResponse()})
	named := acctest.Edit(t, diskConfig("pve", "local-lvm", `name = "logs"`), `"data"`, `"logs"`)
	s.workspace.Configure(diskConfig("pve", "local-lvm")+named).TryApply().
		ExpectError("nothing proves", "pve/local-lvm:vm-999999999-logs")
}

func TestCarryLeavesTheDiskWithItsVM(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	e, id := s.engine, s.workspace.Attr(address, "id")
	e.Send(http.MethodPut, vmConfig, wire.Object{"boot": "order=scsi1;scsi0"})
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/status/stop", nil)
	ctx := effect.Allow(t.Context(), effect.Effect{Kind: effect.Migrate, ID: "100"})
	refused := errors.New("the migration failed")
	for _, outcome := range []error{refused, nil} {
		guest := engine.Guest{ID: 100, Kind: engine.QEMU, Node: "pve"}
		err := disk.Carry(ctx, e.Connect(), guest, "pve2", func(context.Context) error {
			if outcome == nil {
				e.Send(http.MethodPost, "/nodes/pve/qemu/100/migrate", wire.Object{"target": "pve2"})
			}
			return outcome
		})
		vm := e.MustGuest(100)
		if !errors.Is(err, outcome) || engine.DriveVolume(vm.Config["scsi1"]) != id ||
			vm.Config["boot"] != "order=scsi1;scsi0" {
			t.Fatalf("got %v and %+v", err, vm)
		}
		s.expectData(vm.Node, "local-lvm")
	}
	s.workspace.Configure(diskConfig("pve2", "local-lvm")).Apply()
	s.workspace.ExpectAttrs(address, map[string]string{"id": id, "actual_node_name": "pve2"})
}

func TestDestroyFinishesAnInterruptedMove(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	w := s.workspace.Configure(diskConfig("pve", "nas"))
	s.engine.Inject(server.Rule{Body: "media=cdrom", Fault: w.Kill(acctest.AfterEngineActs)})
	w.TryApply()
	w.Destroy()
	_, holderLeft := s.engine.Guest(int(engine.DiskOwner))
	vm := s.engine.MustGuest(100)
	if holderLeft || len(s.copies("pve")) > 0 || !vm.Running || vm.Config["scsi1"] != "" {
		t.Errorf("holder left: %t, copies: %v, VM: %+v", holderLeft, s.copies("pve"), vm)
	}
}

func TestDisksOfOneApplyMoveInTurn(t *testing.T) {
	config := func(storage string) string {
		return diskConfig("pve", storage) + acctest.Edit(t, diskConfig("pve", storage, "count = 2"), `"data"`, `"more"`)
	}
	s := newFixture(t, config("local-lvm"))
	s.workspace.Converge(config("nas"))
	s.expectAttached("pve", "nas")
	if moved := s.engine.List("/nodes/pve/storage/nas/content"); len(moved) != 3 {
		t.Errorf("want three disks on the new storage: %v", moved)
	}
}
