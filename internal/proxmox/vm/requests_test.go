package vm_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const agentDisksAndNICs = `
	node_name = "pve"
	agent { enabled = true }
	dynamic "disk" {
		for_each = range(3)
		content {
			interface = "scsi${disk.value}"
			size      = 1
		}
	}
	network_device {}
	network_device {}
`

func TestARefreshTakesTwoRequestsForEachVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, pool := range []string{"pool0", "pool1", "pool2"} {
		r.Sim.Send(http.MethodPost, "/pools", wire.Object{"poolid": pool})
	}
	r.Use(`resource "` + vmType + `" "test" {
		count   = 20
		pool_id = "pool${count.index % 3}"` + agentDisksAndNICs + "}").Apply()
	r.Sim.ResetRequests()
	r.Plan().ExpectEmpty()
	r.ExpectRequests(map[string]int{"/pending": 20, "/agent/": 20, "/pools": 1, "/cluster/resources": 1, "": 42})

	// A response from the agent proves that the VM runs. If there is none, the provider reads the status.
	r.Post(100, "/status/stop", nil)
	r.Post(101, "/status/suspend", nil)
	if repairs := r.Apply().Actions; len(repairs) != 2 || !r.Sim.MustGuest(100).Running {
		t.Errorf("want the stopped and the paused VM repaired, got %v", repairs)
	}
}

func TestACreateReadsItsVMTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.CreateGuest(900, wire.Object{"scsi0": "local-lvm:1"})
	r.Sim.ResetRequests()
	r.Use(subjectWith(
		disk("scsi0", 2, `import_from = "local-lvm:vm-900-disk-0"`),
		"network_device {}",
		"initialization {}",
	)).Apply()
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "size=2G"})
	r.ExpectRequests(map[string]int{"/pending": 2, "/config": 0, "/resize": 1, "/status/start": 1, "/status/current": 1})
}

func TestAPlanOfOneVMListsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, server.Options{VMs: 1000})
	r.Sim.Send(http.MethodPost, "/pools", wire.Object{"poolid": "own"})
	r.Use(`resource "` + vmType + `" "test" {
		pool_id = "own"` + agentDisksAndNICs + "}").Apply()
	r.Sim.ResetRequests()
	r.Plan().ExpectEmpty()
	r.ExpectRequests(map[string]int{"/pending": 1, "/agent/": 1, "/pools": 1, "": 3})
}
