package vm_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestAVMThatMovedIsFound(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("migrate = false", `description = "one"`, disk("scsi0", 4))).Apply()
	r.Edit(`"pve"`, `"pve2"`).TryPlan().ExpectError("node_name", "migrate = true")

	r.Must(r.Sim.MoveGuest(subjectID, "pve2"))
	r.Plan().ExpectOnly(subject, "update").ExpectNoWarning()
	r.Edit(`"pve2"`, `"pve"`).Plan().ExpectEmpty().ExpectWarning("has moved", "pve2")
	r.Edit(`"one"`, `"two"`).Update()
	r.ExpectNode(subjectID, "pve2")

	r.Edit("migrate = false", "migrate = true").Update()
	r.ExpectNode(subjectID, "pve")
	r.Must(r.Sim.MoveGuest(subjectID, "pve2"))
	r.Update()
	r.ExpectNode(subjectID, "pve")
	r.ExpectRestarts(subjectID, 0)
}

func TestSnippetsReplaceNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Workspace = r.Sim.RootWorkspace()
	r.Must(r.Sim.PutFile("pve", "local:iso/debian.img", []byte("image")))
	initialization := block("initialization", "user_data_file_id = proxmox_virtual_environment_file.user.id")
	r.Use(`resource "proxmox_virtual_environment_file" "user" {
		node_name    = "pve"
		datastore_id = "local"
		content_type = "snippets"
		source_raw {
			file_name = "user.yaml"
			data      = "#cloud-config\nhostname: one\n"
		}
	}
	` + subjectWith("migrate = true", disk("scsi0", 4, `file_id = "local:iso/debian.img"`), initialization)).Apply()
	r.ExpectConfig(subjectID, map[string]string{
		"scsi0":    "size=4G",
		"boot":     "order=scsi0",
		"cicustom": "user=local:snippets/user.yaml",
	})

	r.Edit("hostname: one", "hostname: two").Apply().ExpectOnly("proxmox_virtual_environment_file.user", "update")
	r.Edit(`"pve"`, `"pve2"`).Apply().
		ExpectActions(map[string]string{"proxmox_virtual_environment_file.user": "replace", subject: "update"})
	r.ExpectNode(subjectID, "pve2")
	r.ExpectRestarts(subjectID, 0)

	r.Edit(initialization, "").Update()
	r.ExpectConfig(subjectID, map[string]string{"cicustom": "", "ide2": ""})
	r.ExpectVolumes("images", "local-lvm:vm-100-disk-0")
}

func TestAnImageOfISOContentGoesBySSH(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile("provider.tf", r.Sim.SSHProvider("username = \"root\"\npassword = \""+proxmox.RootPassword+`"`))
	r.Must(r.Sim.PutFile("pve", "local:iso/debian.img", []byte("image")))
	r.Use(subjectWith(
		disk("virtio0", 20, `file_id = "local:iso/debian.img"`, `discard = "on"`),
		block("network_device"),
	)).Apply()
	r.ExpectConfig(subjectID, map[string]string{"virtio0": "size=20G,discard=on", "boot": "order=virtio0;net0"})
	if commands := r.Sim.SSHCommands(); len(commands) != 1 {
		t.Errorf("want one command, got %v", commands)
	}
	r.Edit("debian.img", "newer.img").ApplyWithoutWrites().ExpectWarning("keeps the data")
}

func TestHAGuestsReachTheirRealStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.Use(subjectWith(
		"migrate = true",
		"started = true",
		block("cpu", "cores = 1"),
		disk("scsi0", 4, `datastore_id = "nas"`),
	)).Apply()
	r.Must(r.Sim.ManageWithHA(subjectID))

	r.Edit(`"pve"`, `"pve2"`, "cores = 1", "cores = 2").Apply()
	r.ExpectNode(subjectID, "pve2")
	r.ExpectRestarts(subjectID, 1)
	r.ExpectPending(subjectID)
	r.Edit("started = true", "started = false").Apply()
	if r.Sim.MustGuest(subjectID).Running {
		t.Error("apply ended before the VM was down")
	}
	r.Edit("started = false", "started = true").Apply()
	r.ExpectRestarts(subjectID, 2)
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestTheFleetPlansWithANodeDown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(`description = "one"`) + onSecondNode(named("far", 101))).Apply()
	r.Sim.SetNodeDown("pve2", true)
	r.Edit(`"one"`, `"two"`).Update().ExpectWarning(`node "pve2" does not answer`)
	r.ExpectAttrs(vmType+".far", map[string]string{"started": "true"})
}

func TestPoolsAreFollowedOnlyWhenDeclared(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, pool := range []string{"red", "blue"} {
		r.Sim.Send(http.MethodPost, "/pools", wire.Object{"poolid": pool})
	}
	expectPool := func(want string) {
		t.Helper()
		if got := r.Sim.MustGuest(subjectID).Pool; got != want {
			t.Errorf("the VM is in pool %q, want %q", got, want)
		}
	}
	join := func(pool string) {
		r.Sim.Send(http.MethodPut, "/pools", wire.Object{"poolid": pool, "vms": "100", "allow-move": true})
	}
	r.Use(subjectWith("started = false", `pool_id = "red"`)).Apply()
	expectPool("red")
	join("blue")
	r.Update()
	expectPool("red")
	r.Edit(`"red"`, `""`).Apply()
	expectPool("")
	join("blue")
	r.Edit(`pool_id = ""`, "").Plan().ExpectEmpty()
}
