package actions

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// manager is an oVirt engine with one running VM.
type manager struct {
	*ovirttest.Engine
	caller
	id string
}

func newManager(t *testing.T) manager {
	t.Helper()
	t.Parallel()
	e := ovirttest.New(t, server.Options{TaskTime: 5 * time.Millisecond})
	id := e.Write(http.MethodPost, "/vms", wire.Object{
		"name": "db", "cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"id": e.IDs.Template},
	}).String("id")
	e.Send(http.MethodPost, "/vms/"+id+"/start", nil)
	return manager{e, caller{t, e.Provider()}, id}
}

func (m manager) run(action string, config arguments) outcome {
	all := arguments{"vm_id": m.id}
	maps.Copy(all, config)
	return m.invoke("ovirt_vm_"+action, all)
}

func (m manager) loseResponse(path string) {
	m.Inject(server.Rule{Method: http.MethodPost, Path: path + "$", Fault: server.LoseResponse()})
}

func (m manager) addDisk(alias string) {
	m.Send(http.MethodPost, "/vms/"+m.id+"/diskattachments", wire.Object{"interface": "virtio", "disk": wire.Object{
		"alias": alias, "format": "cow", "provisioned_size": 1 << 30,
		"storage_domains": wire.Object{"storage_domain": []wire.Object{{"id": m.IDs.DataDomain}}},
	}})
}

func TestOVirtPower(t *testing.T) {
	m := newManager(t)
	m.run("power", arguments{"operation": "start", "vm_id": "nobody"}).fails("no VM")
	m.loseResponse("/shutdown")
	m.run("power", arguments{"operation": "restart"}).succeeds(`VM "db" is running`).did(stopped, started)
	m.SetGuest(m.id, ovirt.Guest{IgnoresACPI: true})
	config := arguments{"operation": "shutdown", "shutdown_timeout": "100ms"}
	m.run("power", config).fails("force_stop").did()
	config["force_stop"] = true
	m.run("power", config).succeeds().did(poweredOff)
	m.run("power", arguments{"operation": "start"}).succeeds().did(started)
	m.run("power", arguments{"operation": "power_off"}).succeeds().did(poweredOff)
}

func TestOVirtRollbackNamesWhatItWouldLose(t *testing.T) {
	m := newManager(t)
	m.addDisk("db_records")
	m.loseResponse("/snapshots")
	m.run("snapshot", arguments{"description": "good", "include_memory": true}).succeeds().did(tookSnapshot)
	m.addDisk("newer")
	m.run("snapshot", nil).succeeds("Taken at").did(tookSnapshot)

	config := arguments{"snapshot_description": "good"}
	m.run("rollback", config).fails("Taken at", "delete_later_snapshots", `delete disk "newer"`, "delete_later_disks",
		`standalone disk "db_records"`, "revert_standalone_disks").did()
	config["delete_later_snapshots"], config["delete_later_disks"], config["revert_standalone_disks"] = true, true, true
	m.FailNext(ovirt.PreviewSnapshot, "the domain is full")
	m.run("rollback", config).fails("the domain is full", "It is running").did(stopped, started)

	m.loseResponse("/previewsnapshot")
	m.loseResponse("/commitsnapshot")
	m.run("rollback", config).succeeds("was rolled back").
		did(stopped, "detached disk", revertedGuest, revertedDisk, revertedDisk, "deleted disk", lostSnapshot, started)

	m.FailNext(ovirt.CommitSnapshot, "")
	m.run("rollback", config).fails("failed to commit")
}

func TestOVirtRollbackFinishesAPreview(t *testing.T) {
	m := newManager(t)
	m.run("power", arguments{"operation": "shutdown"}).succeeds()
	snapshot := m.Write(http.MethodPost, "/vms/"+m.id+"/snapshots", wire.Object{"description": "good"}).String("id")
	m.addDisk("newer")
	m.Send(http.MethodPost, "/vms/"+m.id+"/previewsnapshot", wire.Object{"snapshot": wire.Object{"id": snapshot}})

	m.run("rollback", arguments{"snapshot_id": snapshot}).fails(`delete disk "newer"`).did()
	m.run("rollback", arguments{"snapshot_id": snapshot, "delete_later_disks": true}).succeeds().
		did("detached disk", revertedGuest, revertedDisk, "deleted disk")
}

func TestOVirtActionsWorkWithoutAnAdministrator(t *testing.T) {
	m := newManager(t)
	m.provider.Env = m.AddUser("operator2")
	m.run("power", arguments{"operation": "restart"}).fails("sees no VM")
	m.Send(http.MethodPost, "/vms/"+m.id+"/permissions", wire.Object{
		"role": wire.Object{"name": "UserVmManager"},
		"user": wire.Object{"id": m.List("/users?search=usrname%3Doperator2*")[0].String("id")},
	})
	m.run("snapshot", arguments{"description": "good"}).succeeds().did(tookSnapshot)
	m.run("rollback", arguments{"snapshot_description": "good"}).succeeds().
		did(stopped, revertedGuest, revertedDisk, started)
}
