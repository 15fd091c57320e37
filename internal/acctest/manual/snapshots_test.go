package manual

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/sim/server"
)

// rollBackByHand takes a VM back to its oldest snapshot, as an administrator would.
func (r reader) rollBackByHand(vm machine) {
	switch e := r.engine.(type) {
	case ovirtEngine:
		path := "/vms/" + vm.ID
		e.Send(http.MethodPost, path+"/stop", nil)
		e.Send(http.MethodPost, path+"/snapshots/"+e.List(path + "/snapshots")[1].String("id")+"/restore", nil)
	case proxmoxEngine:
		path := "/nodes/pve/qemu/" + vm.ID + "/snapshot"
		for _, snapshot := range e.List(path) {
			if !snapshot.Has("parent") {
				e.Send(http.MethodPost, path+"/"+snapshot.String("name")+"/rollback", nil)
			}
		}
	}
}

// invoke runs the commands of a block, each of which invokes an action.
func (r reader) invoke(block string, effects ...effect.Effect) {
	r.T.Helper()
	for line := range strings.Lines(block) {
		r.Announce(effects...)
		r.Apply(strings.Fields(line)[2:]...)
	}
}

func (r reader) expectEvents(kind server.EventKind, object string, want int) {
	r.T.Helper()
	events := slices.DeleteFunc(r.Provider.Simulator.Events.All(), func(event server.Event) bool {
		return event.Kind != kind || event.Object != object
	})
	if len(events) != want {
		r.T.Fatalf("the engine has %s a %s %d times, want %d", kind, object, len(events), want)
	}
}

func TestSnapshotsAndRestores(t *testing.T) {
	follow(t, "snapshots-and-restores.md", func(t *testing.T, r reader) {
		r.Apply()
		r.Provider.Simulator.Events.Reset()
		r.setCores("4")
		r.Apply()
		r.expectEvents(server.Created, "snapshot", 1)
		before := r.expectRunning("db", 1)

		r.rollBackByHand(before)
		if vm := r.engine.machines()["db"]; vm.Cores != "2" {
			t.Errorf("the snapshot has %s cores, want the old 2", vm.Cores)
		}
		r.WriteFile("snapshot.tf", r.Block(`resource "`+r.Provider.Name+`_snapshot"`))
		r.Apply()
		vm := r.expectRunning("db", 2)
		if vm.Cores != "4" || vm.BootDisk != before.BootDisk || vm.DataDisk != before.DataDisk {
			t.Errorf("the VM went from %+v to %+v", before, vm)
		}
		r.expectEvents(server.Created, "snapshot", 2)

		r.UseTerraform()
		r.WriteFile("actions.tf", r.Block(`action "`+r.Provider.Name))
		r.invoke(r.Block("-invoke=action."+r.Provider.Name),
			effect.Effect{Kind: effect.Restart, ID: before.ID}, effect.Effect{Kind: effect.Overwrite, ID: before.ID})
		r.expectEvents(server.Overwritten, "guest", 2)
		r.expectRunning("db", 3)

		if r.Provider.Name == "ovirt" {
			r.WriteFile("copy.tf", r.Block(`"ovirt_vm" "copy"`))
		} else {
			r.invoke(r.Block("proxmox_guest_backup.now"))
			r.WriteFile("copy.tf", r.Block("backup_file_id")+r.Block("action_trigger"))
			r.Apply("-var=release=0.9")
		}
		r.Apply()
		if vm := r.engine.machines()["db-copy"]; vm.Running || vm.DataDisk == "" || vm.DataDisk == before.DataDisk {
			t.Errorf("want a stopped copy with disks of its own, got %+v", vm)
		}
		r.expectEvents(server.Created, "snapshot", map[string]int{"ovirt": 3, "proxmox": 4}[r.Provider.Name])
		r.Destroy()
		r.expectNoMachines()
	})
}
