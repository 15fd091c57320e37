package contract

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// onNode renders a Proxmox VE guest whose node_names has one node.
type onNode struct {
	platform
	node string
}

func (p onNode) render(s spec) string {
	return strings.Replace(p.platform.render(s), `node_name = "pve"`, `node_names = ["`+p.node+`"]`, 1)
}

func (p proxmoxGuest) simulator() *pvetest.Engine { return p.sim }

// evacuate moves a running guest off its node, with its own disks, a standalone disk and a cloud-init image that
// are all on that node's local storage.
func evacuate(r *rig) ([]string, func()) {
	plain := r.platform
	sim := plain.(interface{ simulator() *pvetest.Engine }).simulator()
	_, isVM := plain.(proxmoxVM)
	r.spec.More = when(isVM, "%s", block("initialization", `user_data = "#cloud-config"`, `iso_datastore_id = "local"`))
	r.addStandaloneDisk()
	r.platform = onNode{plain, "pve"}
	r.create()
	before := sim.Volumes()
	for _, volume := range before {
		sim.WriteDisk("pve", volume.ID, "data of "+volume.ID)
	}
	r.platform = onNode{plain, "pve2"}
	r.configure()
	return nil, func() {
		r.expectConverged()
		if attached := r.guest().Disks; len(attached) != 3 || len(sim.Volumes()) != len(before) {
			r.t.Errorf("the guest has the disks %q, and the engine has %+v", attached, sim.Volumes())
		}
		config := sim.Guests()[0].Config
		hasImage := false
		for _, volume := range sim.Volumes() {
			lostData := volume.Owner != 0 && volume.Data != "data of "+volume.ID
			if volume.ID != archive && volume.Node != "pve2" || lostData {
				r.t.Errorf("a volume was left behind, or has lost its data: %+v", volume)
			}
			hasImage = hasImage || volume.ID == volumeIn(config["ide2"])
		}
		if node := sim.Guests()[0].Node; node != "pve2" || hasImage != isVM {
			r.t.Errorf("the guest is on %s, with %v", node, config)
		}
	}
}

func TestSweepOfEvacuation(t *testing.T) {
	t.Parallel()
	sweep := newSweep(t)
	for _, kind := range []string{"proxmox_vm", "container"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			trials := chooseTrials(t, pointsOf(newRig(t, kind), evacuate))
			if os.Getenv("VIRTFORM_SWEEP") == "" {
				trials = trials[:1] // Each trial is costly.
			}
			sweep.run(t, kind, evacuate, false, trials)
		})
	}
}

func TestEvacuationCarriesOnWhileAContainerListsItsDiskAsUnused(t *testing.T) {
	t.Parallel()
	r := newRig(t, "container")
	_, check := evacuate(r)
	kill := r.engine.Inject(server.Rule{
		Method: http.MethodPut, Path: "/lxc/.*/config$", Body: "unused0", Fault: r.Kill(acctest.BeforeEngineActs),
	})
	r.TryApply()
	if kill.Fired() == 0 {
		t.Fatal("the fault never fired")
	}
	r.Apply().ExpectWarning("was interrupted")
	check()
}
