package vm_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

func (r *rig) expectNode(id int, want string) {
	r.t.Helper()
	if got := r.sim.MustGuest(id).Node; got != want {
		r.t.Errorf("VM %d is on %q, want %q", id, got, want)
	}
}

func TestS03AVMThatMovedIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith("migrate = false", `description = "one"`, disk("scsi0", 4))).Apply()
	r.edit(`"pve"`, `"pve2"`).TryPlan().ExpectError("node_name", "migrate = true")

	r.must(r.sim.MoveGuest(subjectID, "pve2"))
	r.Plan().ExpectOnly(subject, "update").ExpectNoWarning()
	r.edit(`"pve2"`, `"pve"`).Plan().ExpectEmpty().ExpectWarning("has moved", "pve2")
	r.edit(`"one"`, `"two"`).update()
	r.expectNode(subjectID, "pve2")

	r.edit("migrate = false", "migrate = true").update()
	r.expectNode(subjectID, "pve")
	r.must(r.sim.MoveGuest(subjectID, "pve2"))
	r.update()
	r.expectNode(subjectID, "pve")
	r.expectRestarts(subjectID, 0)
}

func TestS02S04SnippetsReplaceNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.sim.RootWorkspace()
	r.must(r.sim.PutFile("pve", "local:iso/debian.img", []byte("image")))
	initialization := block("initialization", "user_data_file_id = proxmox_virtual_environment_file.user.id")
	r.use(`resource "proxmox_virtual_environment_file" "user" {
		node_name    = "pve"
		datastore_id = "local"
		content_type = "snippets"
		source_raw {
			file_name = "user.yaml"
			data      = "#cloud-config\nhostname: one\n"
		}
	}
	` + subjectWith("migrate = true", disk("scsi0", 4, `file_id = "local:iso/debian.img"`), initialization)).Apply()
	r.expect(subjectID, map[string]string{"scsi0": "size=4G", "boot": "order=scsi0", "cicustom": "user=local:snippets/user.yaml"})

	r.edit("hostname: one", "hostname: two").Apply().ExpectOnly("proxmox_virtual_environment_file.user", "update")
	r.edit(`"pve"`, `"pve2"`).Apply().ExpectActions(map[string]string{"proxmox_virtual_environment_file.user": "replace", subject: "update"})
	r.expectNode(subjectID, "pve2")
	r.expectRestarts(subjectID, 0)

	r.edit(initialization, "").update()
	r.expect(subjectID, map[string]string{"cicustom": "", "ide2": ""})
	r.expectVolumes("images", "local-lvm:vm-100-disk-0")
}

func TestAnImageOfISOContentGoesBySSH(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile("provider.tf", r.sim.SSHProvider("username = \"root\"\npassword = \""+proxmox.RootPassword+`"`))
	r.must(r.sim.PutFile("pve", "local:iso/debian.img", []byte("image")))
	r.use(subjectWith(disk("virtio0", 20, `file_id = "local:iso/debian.img"`, `discard = "on"`), block("network_device"))).Apply()
	r.expect(subjectID, map[string]string{"virtio0": "size=20G,discard=on", "boot": "order=virtio0;net0"})
	if commands := r.sim.SSHCommands(); len(commands) != 1 {
		t.Errorf("want one command, got %v", commands)
	}
	r.edit("debian.img", "newer.img").applyQuietly().ExpectWarning("keeps the data")
}

func TestHAGuestsReachTheirRealStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.must(r.sim.AddSharedStorage("nas"))
	r.use(subjectWith("migrate = true", "started = true", block("cpu", "cores = 1"), disk("scsi0", 4, `datastore_id = "nas"`))).Apply()
	r.must(r.sim.ManageWithHA(subjectID))

	r.edit(`"pve"`, `"pve2"`, "cores = 1", "cores = 2").Apply()
	r.expectNode(subjectID, "pve2")
	r.expectRestarts(subjectID, 1)
	r.expectPending(subjectID)
	if r.edit("started = true", "started = false").Apply(); r.sim.MustGuest(subjectID).Running {
		t.Error("apply ended before the VM was down")
	}
	r.edit("started = false", "started = true").Apply()
	r.expectRestarts(subjectID, 2)
	r.Destroy()
	r.expectNothingLeft()
}

func TestTheFleetPlansWithANodeDown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`description = "one"`) + `resource "` + vmType + `" "far" { node_name = "pve2" }`).Apply()
	r.sim.SetNodeDown("pve2", true)
	r.edit(`"one"`, `"two"`).update().ExpectWarning(`node "pve2" does not answer`)
	r.ExpectAttrs(vmType+".far", map[string]string{"started": "true"})
}

func TestPoolsAreFollowedOnlyWhenDeclared(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, pool := range []string{"red", "blue"} {
		r.sim.Send(http.MethodPost, "/pools", wire.Object{"poolid": pool})
	}
	expectPool := func(want string) {
		t.Helper()
		if got := r.sim.MustGuest(subjectID).Pool; got != want {
			t.Errorf("the VM is in pool %q, want %q", got, want)
		}
	}
	join := func(pool string) {
		r.sim.Send(http.MethodPut, "/pools", wire.Object{"poolid": pool, "vms": "100", "allow-move": true})
	}
	r.use(subjectWith("started = false", `pool_id = "red"`)).Apply()
	expectPool("red")
	join("blue")
	r.update()
	expectPool("red")
	r.edit(`"red"`, `""`).Apply()
	expectPool("")
	join("blue")
	r.edit(`pool_id = ""`, "").Plan().ExpectEmpty()
}
