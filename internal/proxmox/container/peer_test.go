package container_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The files in testdata/bpg are the state that bpg/proxmox wrote for main.tf on
// the simulator, and the configurations that it left there.
func peerFile(t *testing.T, name string) string {
	t.Helper()
	return acctest.File(t, "internal", "proxmox", "container", "testdata", "bpg", name)
}

var ownVolume = regexp.MustCompile(`^local-lvm:(vm-\d+-disk-\d+),(?:.*,)?size=(\w+)`)

// restore recreates the containers that a release of bpg/proxmox made, and installs that release's state.
func (r *rig) restore(t *testing.T, release string) {
	t.Helper()
	var guests map[int]map[string]string
	r.Must(json.Unmarshal([]byte(peerFile(t, release+".engine.json")), &guests))
	for id, config := range guests {
		params := wire.Object{"unprivileged": false, "start": config["template"] != "1"}
		for key, text := range config {
			if match := ownVolume.FindStringSubmatch(text); match != nil {
				r.CreateVolume(id, match[1], match[2])
			}
			params[key] = text
		}
		r.createContainer(id, params)
	}
	r.WriteFile(acctest.StateFile, peerFile(t, release+".state.json"))
	r.Use(peerFile(t, "main.tf"))
	r.Run("state", "replace-provider", "-auto-approve", "bpg/proxmox", "registry.local/virtform/proxmox")
}

func TestThePeersStateOpensWithNoWrite(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"0.76", "0.111"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.restore(t, release)
			before := r.GuestVolumes()
			r.Plan("-refresh=false").ExpectNoWarning("restart")
			r.ApplyWithoutWrites().ExpectEmpty().ExpectNoWarning()

			// The defaults of bpg/proxmox apply to a container that it made, and its volumes grow in place.
			r.SetConfig(201, wire.Object{"onboot": false})
			r.Edit(`"10G"`, `"11G"`).ApplyAndConverge().ExpectOnly(containerType+".full", "update")
			r.ExpectConfig(201, map[string]string{"onboot": "1", "mp0": "size=11G"})
			r.expectRestartsAndPending(201, 0)
			r.ExpectVolumesKept(before)
		})
	}
}
