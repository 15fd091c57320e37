package container_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	containerType = "proxmox_virtual_environment_container"
	// subject is the container of most tests, and subjectID its id.
	subject   = containerType + ".test"
	subjectID = 100
	archive   = "local:vztmpl/debian-13.tar.zst"
	sshKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com"
	// fromArchive is all that a container needs beside its node.
	fromArchive = "unprivileged = true\noperating_system {\ntemplate_file_id = \"" + archive + "\"\n}\ndisk {\ndatastore_id = \"local-lvm\"\nsize = 4\n}"
	dhcp        = "ip_config {\nipv4 { address = \"dhcp\" }\n}"
)

// rig is a simulator with a template archive and the shared storage "nas", and a
// workspace with an administrator's token.
type rig struct {
	*acctest.Workspace
	sim *pvetest.Engine
	// config is the last configuration.
	config string
}

func newRig(t *testing.T, options ...server.Options) *rig {
	t.Helper()
	sim := pvetest.New(t, append(options, server.Options{TaskTime: 5 * time.Millisecond})...)
	for _, node := range []string{"pve", "pve2"} {
		sim.Must(sim.PutFile(node, archive, []byte("files")))
	}
	sim.Must(sim.AddSharedStorage("nas"))
	return &rig{Workspace: sim.Workspace(), sim: sim}
}

// named writes a container on the first node.
func named(name string, id int, body ...string) string {
	return block(fmt.Sprintf("resource %q %q", containerType, name), append([]string{fmt.Sprintf("node_name = \"pve\"\nvm_id = %d", id)}, body...)...)
}

func subjectWith(body ...string) string {
	return named("test", subjectID, append([]string{fromArchive}, body...)...)
}

func block(name string, arguments ...string) string {
	return name + " {\n" + strings.Join(arguments, "\n") + "\n}\n"
}

func mountPoint(path, volume, size string, more ...string) string {
	return block("mount_point", append([]string{fmt.Sprintf("path = %q\nvolume = %q\nsize = %q", path, volume, size)}, more...)...)
}

func nic(name string, more ...string) string {
	return block("network_interface", append([]string{fmt.Sprintf("name = %q", name)}, more...)...)
}

func (r *rig) use(config string) *rig {
	r.config = config
	r.Configure(config)
	return r
}

// edit replaces text in the configuration, by pairs of old and new.
func (r *rig) edit(pairs ...string) *rig {
	r.T.Helper()
	return r.use(acctest.Edit(r.T, r.config, pairs...))
}

// update applies, and expects an update of the subject alone and then an empty plan.
func (r *rig) update() *acctest.Result {
	r.T.Helper()
	return r.Converge(r.config).ExpectOnly(subject, "update")
}

// applyQuietly applies, and expects no write and then an empty plan.
func (r *rig) applyQuietly() *acctest.Result {
	r.T.Helper()
	r.sim.ResetRequests()
	defer r.sim.ExpectNoWrites()
	return r.Converge(r.config)
}

func (r *rig) path(id int, suffix string) string {
	return fmt.Sprintf("/nodes/%s/lxc/%d%s", r.sim.MustGuest(id).Node, id, suffix)
}

// set changes a container's configuration by hand.
func (r *rig) set(id int, params wire.Object) {
	r.T.Helper()
	r.sim.Send(http.MethodPut, r.path(id, "/config"), params)
}

func (r *rig) post(id int, suffix string) {
	r.T.Helper()
	r.sim.Send(http.MethodPost, r.path(id, suffix), nil)
	r.sim.WaitIdle()
}

// makeContainer makes one by hand.
func (r *rig) makeContainer(id int, params wire.Object) {
	r.T.Helper()
	params["vmid"], params["ostemplate"], params["storage"] = id, archive, "local-lvm"
	r.sim.Send(http.MethodPost, "/nodes/pve/lxc", params)
}

// expect checks the configuration of a container's next start. Each wanted value
// lists members that the key must have; "" is an absent key.
func (r *rig) expect(id int, want map[string]string) {
	r.T.Helper()
	for key, members := range want {
		text := r.sim.MustGuest(id).Config[key]
		if slices.ContainsFunc(strings.Split(members, ","), func(member string) bool { return !slices.Contains(strings.Split(text, ","), member) }) {
			r.T.Errorf("%s of container %d is %q, want %q", key, id, text, members)
		}
	}
}

func (r *rig) expectRestarts(id, want int, pending ...string) {
	r.T.Helper()
	if g := r.sim.MustGuest(id); g.Boots-1 != want || !g.Running || !slices.Equal(g.Pending, pending) {
		r.T.Errorf("container %d has started %d times, runs: %t, and has %q pending; want it running after %d restarts, with %q", id, g.Boots, g.Running, g.Pending, want, pending)
	}
}

// volumes gives the guests' volumes by id.
func (r *rig) volumes() map[string]proxmox.Volume {
	byID := map[string]proxmox.Volume{}
	for _, volume := range r.sim.Volumes() {
		if volume.Owner != 0 {
			byID[volume.ID] = volume
		}
	}
	return byID
}

// expectKept checks that these volumes are still there, and not new ones of their names.
func (r *rig) expectKept(before map[string]proxmox.Volume) {
	r.T.Helper()
	for id, volume := range before {
		if !r.volumes()[id].Created.Equal(volume.Created) {
			r.T.Errorf("%s has lost its data", id)
		}
	}
}

func (r *rig) expectCounts(guests, volumes int) {
	r.T.Helper()
	if len(r.sim.Guests()) != guests || len(r.volumes()) != volumes {
		r.T.Errorf("want %d guests and %d volumes, got %v and %v", guests, volumes, r.sim.Guests(), r.volumes())
	}
}
