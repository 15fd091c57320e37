package pvetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Rig is an [acctest.Rig] for VMs or for containers. Its provider has an administrator's token.
// Its methods change the engine by hand, as an administrator would, and check what the engine holds.
type Rig struct {
	*acctest.Rig
	Sim *Engine
	// kind is "qemu" or "lxc".
	kind string
}

// NewRig starts a simulator for guests of the kind "qemu" or "lxc". The subject is the address of the
// test's main guest. Unless options are given, the engine's tasks take only a few milliseconds.
func NewRig(t testing.TB, kind, subject string, options ...server.Options) *Rig {
	t.Helper()
	sim := New(t, append(options, server.Options{TaskTime: 5 * time.Millisecond})...)
	return &Rig{Rig: &acctest.Rig{Workspace: sim.Workspace(), Subject: subject}, Sim: sim, kind: kind}
}

// GuestPath returns the API path of a guest on its current node, followed by a suffix.
func (r *Rig) GuestPath(id int, suffix string) string {
	r.T.Helper()
	return fmt.Sprintf("/nodes/%s/%s/%d%s", r.Sim.MustGuest(id).Node, r.kind, id, suffix)
}

// SetConfig changes a guest's configuration by hand.
func (r *Rig) SetConfig(id int, params wire.Object) {
	r.T.Helper()
	r.Sim.Send(http.MethodPut, r.GuestPath(id, "/config"), params)
}

// Post sends a POST request to a path below a guest.
func (r *Rig) Post(id int, suffix string, params wire.Object) {
	r.T.Helper()
	r.Sim.Send(http.MethodPost, r.GuestPath(id, suffix), params)
}

// CreateGuest creates a guest on the first node by hand. It adds the ID to params.
func (r *Rig) CreateGuest(id int, params wire.Object) {
	r.T.Helper()
	params["vmid"] = id
	r.Sim.Send(http.MethodPost, "/nodes/pve/"+r.kind, params)
}

// CreateVolume creates a volume on local-lvm by hand, and returns its ID. A size is written like "1G".
func (r *Rig) CreateVolume(owner int, name, size string) string {
	r.T.Helper()
	params := wire.Object{"vmid": owner, "filename": name, "size": size}
	r.Sim.Send(http.MethodPost, "/nodes/pve/storage/local-lvm/content", params)
	return "local-lvm:" + name
}

// VolumeIDs returns the IDs of all volumes with a type of content, such as "images" or "iso".
func (r *Rig) VolumeIDs(content string) []string {
	var ids []string
	for _, volume := range r.Sim.Volumes() {
		if volume.Content == content {
			ids = append(ids, volume.ID)
		}
	}
	return ids
}

// GuestVolumes returns the volumes that are named after a guest, by ID.
func (r *Rig) GuestVolumes() map[string]proxmox.Volume {
	byID := map[string]proxmox.Volume{}
	for _, volume := range r.Sim.Volumes() {
		if volume.Owner != 0 {
			byID[volume.ID] = volume
		}
	}
	return byID
}

// CountRequests returns the number of logged requests whose path contains the text.
func (r *Rig) CountRequests(text string) int {
	count := 0
	for _, request := range r.Sim.Requests() {
		if strings.Contains(request.Path, text) {
			count++
		}
	}
	return count
}
