package disk_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
)

func TestMoveRestartsNoMemberOfAGroupWhileAnotherIsDown(t *testing.T) {
	guests := acctest.Edit(t, vmOn("pve"), "migrate   = true", `restart_group = "db"`) + `
resource "proxmox_virtual_environment_vm" "peer" {
  node_name     = "pve"
  vm_id         = 101
  name          = "peer"
  restart_group = "db"
}`
	s := newFixture(t, diskConfig("pve", "local-lvm")+guests)
	s.engine.Send(http.MethodPost, "/nodes/pve/qemu/101/status/stop", nil)
	s.engine.WaitIdle()

	s.workspace.Configure(diskConfig("pve", "nas") + guests)
	s.workspace.TryApply("-target="+address).ExpectError("should run and do not", `"peer" (101)`)
	s.expectAttached("pve", "local-lvm")
	if restarts := s.engine.Restarts(100); restarts != 0 {
		t.Fatalf("the VM restarted %d times while its peer was down", restarts)
	}

	s.workspace.Apply()
	s.expectAttached("pve", "nas")
	if restarts := s.engine.Restarts(100); restarts != 1 || !s.engine.MustGuest(101).Running {
		t.Errorf("the VM restarted %d times, and its peer is %+v", restarts, s.engine.MustGuest(101))
	}
}
