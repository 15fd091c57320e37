package disk_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	address = "proxmox_disk.data"
	// dataSize identifies the volume that has the data. The simulator stores no bytes, and no new disk has this size.
	dataSize  = 57 << 30
	otherDisk = "local-lvm:vm-999999999-other"
	vmConfig  = "/nodes/pve/qemu/100/config"
)

func diskConfig(node, storage string, more ...string) string {
	return fmt.Sprintf(`resource "proxmox_disk" "data" {
  node_name    = %q
  datastore_id = %q
  size         = 50
  %s
}
`, node, storage, strings.Join(more, "\n"))
}

func vmOn(node string) string {
	return fmt.Sprintf(`resource "proxmox_virtual_environment_vm" "db" {
  node_name = %q
  vm_id     = 100
  migrate   = true
  disk { interface = "scsi0" }
  disk {
    interface         = "scsi1"
    serial            = "data"
    datastore_id      = proxmox_disk.data.datastore_id
    path_in_datastore = proxmox_disk.data.path_in_datastore
  }
}
`, node)
}

// fixture is a cluster with a disk that holds data, and another standalone disk.
type fixture struct {
	*testing.T
	engine    *pvetest.Engine
	workspace *acctest.Workspace
}

// newFixture applies a configuration. If that has no VM, an administrator makes VM 100 with the disk.
func newFixture(t *testing.T, config string) fixture {
	t.Helper()
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/storage", wire.Object{
		"storage": "nas", "type": "nfs", "server": "nas.example", "export": "/vms", "content": "images",
	})
	e.Send(http.MethodPost, "/nodes/pve/storage/local-lvm/content", wire.Object{
		"vmid": engine.DiskOwner, "filename": "vm-999999999-other", "size": "1G",
	})
	w := e.Workspace().Configure(config)
	w.Apply()
	if _, exists := e.Guest(100); !exists {
		e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{
			"vmid": 100, "scsi0": "local-lvm:1", "scsi1": w.Attr(address, "id") + ",serial=data", "start": true,
		})
		e.WaitIdle()
	}
	e.Send(http.MethodPut, "/nodes/pve/qemu/100/resize", wire.Object{"disk": "scsi1", "size": "57G"})
	return fixture{t, e, w}
}

func (s fixture) detach() { s.engine.Send(http.MethodPut, vmConfig, wire.Object{"delete": "scsi1"}) }

// copies returns the volumes with the data that a node reaches.
func (s fixture) copies(node string) []string {
	var ids []string
	for _, storage := range []string{"local-lvm", "nas"} {
		for _, volume := range s.engine.List("/nodes/" + node + "/storage/" + storage + "/content") {
			if volume.Int("size") == dataSize {
				ids = append(ids, volume.String("volid"))
			}
		}
	}
	return ids
}

// expectData checks that the data is in one standalone volume, which state names, and that nothing is left over.
func (s fixture) expectData(node, storage string) string {
	s.Helper()
	id := s.workspace.Attr(address, "id")
	copies := s.copies(node)
	if len(copies) != 1 || copies[0] != id || !strings.HasPrefix(id, storage+":") ||
		!strings.Contains(id, "vm-999999999-") {
		s.Fatalf("state has %s, and the data on %s is in %v; want one standalone volume on %s",
			id, node, copies, storage)
	}
	if _, left := s.engine.Guest(int(engine.DiskOwner)); left {
		s.Error("the holder was left")
	}
	if s.engine.Get("/nodes/pve/storage/local-lvm/content/"+otherDisk) == nil {
		s.Error("another standalone disk was deleted")
	}
	return id
}

// expectAttached also checks that VM 100 runs on the node with the disk and its options.
func (s fixture) expectAttached(node, storage string) {
	s.Helper()
	id, vm := s.expectData(node, storage), s.engine.MustGuest(100)
	drive := vm.Current["scsi1"]
	if !vm.Running || vm.Node != node || engine.DriveVolume(drive) != id || !strings.Contains(drive, "serial=data") {
		s.Errorf("want the VM running on %s with %s: %+v", node, id, vm)
	}
}

func TestAttachedDiskMovesWithOneAnnouncedRestart(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm")+vmOn("pve"))
	w := s.workspace
	w.Configure(diskConfig("pve", "nas", `file_format = "qcow2"`) + vmOn("pve"))
	w.Plan().ExpectWarning("VM 100 will restart")
	w.ApplyPlan()
	s.expectAttached("pve", "nas")
	w.ExpectAttrs(address, map[string]string{"file_format": "qcow2", "planned_effects.restart.0.id": "100"})
	if restarts := s.engine.Restarts(100); restarts != 1 {
		t.Errorf("the VM restarted %d times", restarts)
	}
	w.Plan().ExpectEmpty()
}

func TestUnattachedDiskMovesAndGrows(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	s.detach()
	for _, to := range [][2]string{{"pve2", "local-lvm"}, {"pve", "nas"}, {"pve2", "local-lvm"}} {
		s.workspace.Configure(diskConfig(to[0], to[1])).Apply().ExpectOnly(address, "update")
		s.expectData(to[0], to[1])
	}
	s.workspace.Converge(acctest.Edit(t, diskConfig("pve2", "local-lvm", `name = "renamed"`), "= 50", "= 60")).
		ExpectOnly(address, "update")
	s.workspace.ExpectAttrs(address, map[string]string{"actual_size": "60", "actual_node_name": "pve2"})
}

func TestAdministratorsMoveIsFollowed(t *testing.T) {
	for _, deletesSource := range []bool{true, false} {
		t.Run(fmt.Sprint("deleting the source: ", deletesSource), func(t *testing.T) {
			s := newFixture(t, diskConfig("pve", "local-lvm"))
			source := s.workspace.Attr(address, "id")
			s.engine.Send(http.MethodPost, "/nodes/pve/qemu/100/move_disk",
				wire.Object{"disk": "scsi1", "storage": "nas", "delete": deletesSource})
			s.workspace.Configure(diskConfig("pve", "nas")).Apply().ExpectOnly(address, "update")
			if !deletesSource {
				s.engine.Send(http.MethodDelete, "/nodes/pve/storage/local-lvm/content/"+source, nil)
			}
			s.expectAttached("pve", "nas")
		})
	}
}

func TestUnsafeEditsFailThePlan(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	w := s.workspace
	s.engine.Send(http.MethodPost, "/nodes/pve/qemu/100/snapshot", wire.Object{"snapname": "before"})
	w.Configure(diskConfig("pve", "nas")).TryPlan().ExpectError(`snapshot "before"`, "-replace")
	w.Configure(diskConfig("pve", "local-lvm", `file_format = "qcow2"`)).TryPlan().ExpectError("only raw", "-replace")
	w.Configure(diskConfig("pve", "typo")).TryPlan().ExpectError(`no storage "typo"`, "local-lvm, nas")
	w.Configure(diskConfig("pve2", "local-lvm")).Apply().ExpectWarning("only with VM 100")
	w.Configure("").TryApply().ExpectError(`snapshot "before"`, "nothing was deleted")
	s.expectAttached("pve", "local-lvm")
}

func TestDiskIsNotTakenFromAGuestThatThePlanDidNotName(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm"))
	w := s.workspace
	w.Configure("").Plan().ExpectWarning("detached from VM 100")
	s.engine.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 101, "scsi0": w.Attr(address, "id")})
	w.ApplyStalePlan().ExpectError("101/scsi0", "plan again")
	s.expectAttached("pve", "local-lvm")
}

func TestDiskOnAStorageThatIsAwayStaysInState(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "nas"))
	s.engine.SetStorageOffline("nas", true)
	s.workspace.Plan().ExpectEmpty().ExpectWarning("Could not refresh", "not online")
	s.engine.SetStorageOffline("nas", false)
	s.engine.Send(http.MethodPut, "/storage/nas", wire.Object{"content": "iso"})
	s.detach()
	s.workspace.Plan().ExpectEmpty()
}

func TestMoveThroughAContainerNeverMakesAnEmptyDisk(t *testing.T) {
	for _, refreshed := range []bool{true, false} {
		t.Run(fmt.Sprint("refreshed before the move: ", refreshed), func(t *testing.T) {
			s := newFixture(t, diskConfig("pve", "local-lvm"))
			e, w := s.engine, s.workspace
			s.detach()
			e.Send(http.MethodPut, "/storage/nas", wire.Object{"content": "images,rootdir"})
			e.Must(e.PutFile("pve", "local:vztmpl/os.tar.zst", []byte("os")))
			e.Send(http.MethodPost, "/nodes/pve/lxc", wire.Object{
				"vmid": 101, "ostemplate": "local:vztmpl/os.tar.zst", "rootfs": "local-lvm:1",
				"mp0": w.Attr(address, "id") + ",mp=/data",
			})
			if refreshed {
				w.Apply("-refresh-only")
			}
			e.Send(http.MethodPost, "/nodes/pve/lxc/101/move_volume",
				wire.Object{"volume": "mp0", "storage": "nas", "delete": true})
			w.Plan().ExpectEmpty().ExpectWarning("moved", "nas:101/")
		})
	}
}

func TestDiskArrivesOnAnotherNodeWithItsVM(t *testing.T) {
	s := newFixture(t, diskConfig("pve", "local-lvm")+vmOn("pve"))
	w := s.workspace
	w.Converge(diskConfig("pve2", "local-lvm") + vmOn("pve2")).ExpectWarning("restart")
	s.expectAttached("pve2", "local-lvm")

	// The run is killed while the VM is on its way back, and lacks the disk.
	w.Configure(diskConfig("pve", "local-lvm") + vmOn("pve"))
	s.engine.Inject(server.Rule{Path: "/999999999/migrate$", Fault: w.Kill(acctest.AfterEngineActs)})
	w.TryApply()
	s.engine.WaitIdle()
	w.Apply()
	s.expectAttached("pve", "local-lvm")
	w.Plan().ExpectEmpty()
}
