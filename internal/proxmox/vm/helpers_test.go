package vm_test

import (
	"fmt"
	"maps"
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
	vmType = "proxmox_virtual_environment_vm"
	// subject is the VM of most tests, and subjectID its id.
	subject   = vmType + ".test"
	subjectID = 100
	sshKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops@example.com"
)

// rig is a simulator and a workspace with an administrator's token.
type rig struct {
	*acctest.Workspace
	sim *pvetest.Engine
	t   *testing.T
	// config is the last configuration.
	config string
}

func newRig(t *testing.T, options ...server.Options) *rig {
	t.Helper()
	sim := pvetest.New(t, append(options, server.Options{TaskTime: 5 * time.Millisecond})...)
	return &rig{Workspace: sim.Workspace(), sim: sim, t: t}
}

// named writes a VM on the first node.
func named(name string, id int, body ...string) string {
	return fmt.Sprintf("resource %q %q {\nnode_name = \"pve\"\nvm_id = %d\nname = %[2]q\n%[4]s\n}\n", vmType, name, id, strings.Join(body, "\n"))
}

func subjectWith(body ...string) string { return named("test", subjectID, body...) }

// block writes a block with one argument a line.
func block(name string, arguments ...string) string {
	return name + " {\n" + strings.Join(arguments, "\n") + "\n}"
}

func disk(slot string, size int, more ...string) string {
	return block("disk", append([]string{fmt.Sprintf("interface = %q\nsize = %d", slot, size)}, more...)...)
}

func (r *rig) use(config string) *rig {
	r.config = config
	r.Configure(config)
	return r
}

// edit replaces text in the configuration, by pairs of old and new.
func (r *rig) edit(pairs ...string) *rig {
	r.t.Helper()
	return r.use(acctest.Edit(r.t, r.config, pairs...))
}

// update applies, and expects an update of the subject alone and then an empty plan.
func (r *rig) update() *acctest.Result {
	r.t.Helper()
	result := r.Apply().ExpectOnly(subject, "update")
	r.Plan().ExpectEmpty()
	return result
}

func (r *rig) path(id int, suffix string) string {
	return fmt.Sprintf("/nodes/%s/qemu/%d%s", r.sim.MustGuest(id).Node, id, suffix)
}

// set changes a VM's configuration by hand.
func (r *rig) set(id int, params wire.Object) {
	r.t.Helper()
	r.sim.Send(http.MethodPut, r.path(id, "/config"), params)
}

func (r *rig) post(id int, suffix string, params wire.Object) {
	r.t.Helper()
	r.sim.Send(http.MethodPost, r.path(id, suffix), params)
}

// makeVM makes a VM by hand.
func (r *rig) makeVM(id int, params wire.Object) {
	r.t.Helper()
	params["vmid"] = id
	r.sim.Send(http.MethodPost, "/nodes/pve/qemu", params)
}

// makeVolume makes a 1 GiB volume by hand.
func (r *rig) makeVolume(owner int, name string) string {
	r.t.Helper()
	r.sim.Send(http.MethodPost, "/nodes/pve/storage/local-lvm/content", wire.Object{"vmid": owner, "filename": name, "size": "1G"})
	return "local-lvm:" + name
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// expect checks a VM's next-boot configuration. Each wanted value lists members
// that the key must have, or with "!" a prefix that none may have; "" is an absent key.
func (r *rig) expect(id int, want map[string]string) {
	r.t.Helper()
	config := r.sim.MustGuest(id).Config
	for key, members := range want {
		if key == "cipassword" && members != "" {
			if !r.sim.MustGuest(id).HasPassword(members) {
				r.t.Errorf("VM %d does not have the password %q", id, members)
			}
			continue
		}
		text := strings.TrimSpace(config[key])
		has := strings.Split(text, ",")
		for member := range strings.SplitSeq(members, ",") {
			prefix, refused := strings.CutPrefix(member, "!")
			if refused && slices.ContainsFunc(has, func(m string) bool { return strings.HasPrefix(m, prefix) }) || !refused && !slices.Contains(has, member) {
				r.t.Errorf("%s of VM %d is %q, want %q", key, id, text, members)
			}
		}
	}
}

// expectSame checks that a VM's configuration is as it was, but for some keys.
func (r *rig) expectSame(before proxmox.Guest, except ...string) {
	r.t.Helper()
	was, is := maps.Clone(before.Config), r.sim.MustGuest(before.ID).Config
	for _, key := range except {
		delete(was, key)
		delete(is, key)
	}
	if !maps.Equal(was, is) {
		r.t.Errorf("VM %d changed:\n was %v\n is  %v", before.ID, was, is)
	}
}

func (r *rig) expectRestarts(id, want int) {
	r.t.Helper()
	if g := r.sim.MustGuest(id); g.Boots-1 != want || !g.Running {
		r.t.Errorf("VM %d has booted %d times and runs: %t; want it running after %d restarts", id, g.Boots, g.Running, want)
	}
}

func (r *rig) expectPending(id int, want ...string) {
	r.t.Helper()
	if got := r.sim.MustGuest(id).Pending; !slices.Equal(got, want) {
		r.t.Errorf("VM %d has %q pending, want %q", id, got, want)
	}
}

// volumes lists the ids of all volumes with some content.
func (r *rig) volumes(content string) []string {
	var ids []string
	for _, volume := range r.sim.Volumes() {
		if volume.Content == content {
			ids = append(ids, volume.ID)
		}
	}
	return ids
}

func (r *rig) expectVolumes(content string, want ...string) {
	r.t.Helper()
	if got := r.volumes(content); !slices.Equal(got, want) {
		r.t.Errorf("the engine has the %s volumes %q, want %q", content, got, want)
	}
}

// expectNothingLeft checks that there is no guest, and no disk or ISO image.
func (r *rig) expectNothingLeft() {
	r.t.Helper()
	if guests := r.sim.Guests(); len(guests) > 0 {
		r.t.Errorf("the engine still has %v", guests)
	}
	r.expectVolumes("images")
	r.expectVolumes("iso")
}

// applyQuietly applies, and expects no write and then an empty plan.
func (r *rig) applyQuietly() *acctest.Result {
	r.t.Helper()
	r.sim.ResetRequests()
	result := r.Apply()
	r.sim.ExpectNoWrites()
	r.Plan().ExpectEmpty()
	return result
}

// reimport drops VMs from state, and has the next apply import them.
func (r *rig) reimport(ids map[string]string) {
	r.t.Helper()
	r.Forget(slices.Collect(maps.Keys(ids))...)
	var blocks strings.Builder
	for address, id := range ids {
		fmt.Fprintf(&blocks, "import {\nto = %s\nid = %q\n}\n", address, id)
	}
	r.WriteFile("import.tf", blocks.String())
}

func fileOf(drive string) string {
	file, _, _ := strings.Cut(drive, ",")
	return file
}
