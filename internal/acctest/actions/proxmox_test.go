package actions

import (
	"context"
	"maps"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// pve is a cluster with the running guest 300.
type pve struct {
	*pvetest.Rig
	caller
}

func newPVE(t *testing.T, kind string, config wire.Object) pve {
	t.Helper()
	t.Parallel()
	r := pvetest.NewRig(t, kind, "")
	r.Must(r.Sim.PutFile("pve", "local:vztmpl/os.tar.zst", []byte("template")))
	r.Sim.Send(http.MethodPost, "/storage", wire.Object{"storage": "tank", "type": "zfspool", "pool": "tank"})
	r.CreateGuest(300, config)
	r.Post(300, "/status/start", nil)
	return pve{r, caller{t, r.Provider}}
}

func (p pve) run(action string, config arguments) outcome {
	all := arguments{"vm_id": 300}
	maps.Copy(all, config)
	return p.invoke("proxmox_guest_"+action, all)
}

func (p pve) loseResponse(path string) {
	p.Sim.Inject(server.Rule{Method: http.MethodPost, Path: path + "$", Fault: server.LoseResponse()})
}

func TestProxmoxPower(t *testing.T) {
	p := newPVE(t, "qemu", wire.Object{"scsi0": "local-lvm:1"})
	p.run("power", arguments{"operation": "start"}).succeeds("running already").did()
	p.run("power", arguments{"operation": "start", "vm_id": 999}).fails("no VM or container", "999")
	p.run("power", arguments{"operation": "start", "timeout": "soon"}).fails("Invalid timeout")
	p.loseResponse("/shutdown")
	p.run("power", arguments{"operation": "restart", "node_name": "pve2"}).succeeds("is down").did(stopped, started)

	p.Sim.SetBehaviour(300, proxmox.Behaviour{IgnoresACPI: true})
	p.run("power", arguments{"operation": "restart", "shutdown_timeout": "1s"}).fails("force_stop").did()
	p.run("power", arguments{"operation": "power_off"}).succeeds().did(poweredOff)
	p.run("power", arguments{"operation": "restart"}).succeeds("was not restarted").did()
	p.Sim.FailTask("qmstart", "no memory")
	p.run("power", arguments{"operation": "start"}).fails("no memory")
}

func TestProxmoxRollbackNamesWhatItWouldLose(t *testing.T) {
	p := newPVE(t, "qemu", wire.Object{"scsi0": "tank:1"})
	standalone := p.CreateVolume(999999999, "vm-999999999-data", "1G")
	p.SetConfig(300, wire.Object{"scsi1": standalone})
	p.loseResponse("/snapshot")
	p.run("snapshot", arguments{"name": "good"}).succeeds(`"good"`).did(tookSnapshot)
	p.run("snapshot", arguments{"name": "good"}).fails("already exists").did()
	p.run("snapshot", nil).succeeds("auto_").did(tookSnapshot)
	p.SetConfig(300, wire.Object{"scsi2": "local-lvm:1"})

	p.run("rollback", arguments{"snapshot_name": "bad"}).fails("no complete snapshot", "good").did()
	config := arguments{"snapshot_name": "good"}
	p.run("rollback", config).fails("auto_", "delete_later_snapshots", standalone, "revert_standalone_disks").did()
	config["delete_later_snapshots"], config["revert_standalone_disks"] = true, true
	p.loseResponse("/rollback")
	p.run("rollback", config).succeeds("scsi2", "keeps its data").
		did(stopped, lostSnapshot, revertedDisk, revertedDisk, revertedGuest, "detached disk", started)

	p.Sim.FailTask("qmrollback", "the pool is busy")
	p.run("rollback", config).fails("the pool is busy", "It is running").did(stopped, started)

	ctx, interrupt := context.WithCancel(t.Context())
	p.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/shutdown$", Fault: server.After(interrupt)})
	config["vm_id"] = 300
	p.invokeUntil(ctx, "proxmox_guest_rollback", config).fails("It is running").did(stopped, started)

	p.Sim.Send(http.MethodDelete, "/nodes/pve/storage/local-lvm/content/"+standalone, nil)
	p.run("rollback", config).fails(standalone, "no longer exists").did()
}

func TestProxmoxContainerSnapshotsAndBackups(t *testing.T) {
	p := newPVE(t, "lxc", wire.Object{"ostemplate": "local:vztmpl/os.tar.zst", "rootfs": "local-lvm:1", "unprivileged": 1})
	p.run("snapshot", arguments{"name": "first", "include_memory": true}).fails("include_memory").did()
	p.run("snapshot", arguments{"name": "first"}).succeeds()
	p.run("snapshot", arguments{"name": "second"}).succeeds()
	p.run("rollback", arguments{"snapshot_name": "first"}).succeeds().did(stopped, revertedDisk, revertedGuest, started)

	p.Sim.Send(http.MethodPut, "/storage/local", wire.Object{"prune-backups": "keep-last=2"})
	config := arguments{"datastore_id": "local", "notes": "two\nlines of {{vmid}}"}
	p.loseResponse("/vzdump")
	p.run("backup", config).succeeds("local:backup/vzdump-lxc-300-").did("created disk")
	notes := p.Sim.List("/nodes/pve/storage/local/content?content=backup")[0].String("notes")
	if notes != "two\nlines of 300" {
		t.Errorf("the backup has the notes %q", notes)
	}
	config["mode"] = "stop"
	p.run("backup", config).succeeds().did(stopped, "created disk", started)
	delete(config, "mode")
	p.run("backup", config).fails("prune = true").did()
	config["prune"] = true
	p.run("backup", config).succeeds().did("created disk", "deleted disk")
	p.run("backup", arguments{"datastore_id": "local-lvm"}).fails("wrong content type").did()
}

func TestProxmoxActionsNeedOnlyTheirOwnPrivileges(t *testing.T) {
	p := newPVE(t, "qemu", wire.Object{"scsi0": "local-lvm:1"})
	token, err := p.Sim.AddUser("operator@pve", "a password", "VM.Audit", "VM.PowerMgmt", "VM.Snapshot")
	p.Must(err)
	p.provider.Env["PROXMOX_VE_API_TOKEN"] = token
	p.run("snapshot", arguments{"name": "good"}).succeeds().did(tookSnapshot)
	p.loseResponse("/rollback")
	p.run("rollback", arguments{"snapshot_name": "good"}).succeeds().did(stopped, revertedDisk, revertedGuest, started)
	p.run("backup", arguments{"datastore_id": "local"}).fails("Datastore.AllocateSpace").did()
}
