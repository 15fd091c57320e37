package vm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

// newUserRig returns a rig whose provider logs in as a user who is no administrator.
func newUserRig(t *testing.T) *rig {
	t.Helper()
	e := ovirttest.New(t)
	provider := e.Provider()
	provider.Env = e.AddUser("dana")
	return newRigWith(t, e, provider)
}

// createBlankVM makes a VM by hand.
func (r *rig) createBlankVM(name string) guest {
	r.T.Helper()
	return guest{rig: r, name: name, id: r.engine.AddBlankVM(name)}
}

// moveDiskTo detaches a key's disk and attaches it to another VM.
func (g guest) moveDiskTo(key string, to guest) {
	g.T.Helper()
	g.request("DELETE", "/diskattachments/"+g.disk(key), "")
	to.request("POST", "/diskattachments", `{"interface": "virtio", "disk": {"id": "`+g.disk(key)+`"}}`)
}

func TestDiskThatAnotherVMHasIsNeverDeleted(t *testing.T) {
	t.Parallel()
	for name, newRig := range map[string]func(*testing.T) *rig{
		"administrator": func(t *testing.T) *rig { return newRig(t) },
		"user":          newUserRig,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			const removed = `removed = { size = "1GiB", delete_on_remove = true }`
			disks := `disks = { ` + removed + `, early = { size = "1GiB" }, late = { size = "1GiB" } }`
			r.useWeb(disks).Apply()
			g := r.guest("web")
			other := r.createBlankVM("other")

			// The disk moves to another VM after the plan has said that it will be deleted.
			r.useWeb(strings.Replace(disks, removed+",", "", 1)).Plan().ExpectWarning(`will delete disk "web_removed"`)
			g.moveDiskTo("removed", other)
			r.ApplyPlan().ExpectWarning(`does not delete its disk "web_removed"`, "another VM has it")

			g.moveDiskTo("early", other)
			r.Plan("-destroy").ExpectWarning("Destroying", `"web_early" is not deleted`)
			g.moveDiskTo("late", other)
			r.ApplyPlan().ExpectWarning(`does not delete its disk "web_late"`)
			other.expectEngine(fields{"disk.#": 3})
			r.engine.ExpectCount("/vms", 1)
		})
	}
}

func TestDiskThatABackupApplianceHasIsNeverDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running + `disks = { data = { size = "1GiB", delete_on_remove = true } }`).Apply()
	g := r.guest("web")
	snapshot := g.request("POST", "/snapshots", `{"description": "backup"}`).String("id")
	r.createBlankVM("appliance").request("POST", "/diskattachments",
		fmt.Sprintf(`{"interface": "virtio", "disk": {"id": %q, "snapshot": {"id": %q}}}`, g.disk("data"), snapshot))

	r.TryApply("-destroy").ExpectError("web_data", `snapshot "backup"`)
	r.useWeb(running+"disks = {}").TryApply().ExpectError("web_data", "another VM has it")
	g.expectEngine(fields{"status": "up", "disk.web_data.active": true})
}

func TestNewDiskIsMadeOnceAndOwned(t *testing.T) {
	t.Parallel()
	// Engines of this version accept a disk's id twice.
	r := newRig(t, server.Options{EngineVersion: "4.4"})
	r.useWeb("disks = {}").Apply()
	g := r.guest("web")
	var entries string
	for i, c := range []struct {
		path  string
		fault server.Fault
	}{
		{"/disks$", r.engine.CarryOutLate(200 * time.Millisecond)},
		{"/disks$", r.Outage(acctest.AfterEngineActs)},
		{"/disks$", r.Outage(acctest.BeforeEngineActs)},
		{"/disks$", r.Kill(acctest.AfterEngineActs)},
		{"/diskattachments$", r.Kill(acctest.AfterEngineActs)},
	} {
		entries += fmt.Sprintf("d%d = { size = \"1GiB\" }\n", i)
		r.engine.Inject(server.Rule{Method: "POST", Path: c.path, Fault: c.fault})
		r.useWeb("disks = {\n" + entries + "}").TryApply()
		r.engine.WaitIdle()
		r.Apply().ExpectNoWarning("has lost")
		g.expectEngine(fields{"disk.#": i + 2})
		r.engine.ExpectCount("/disks", i+3)
	}

	// A key that comes back gets a new disk, not the one that it had before.
	last := r.guest("web").disk("d4")
	r.useWeb("disks = {\n" + strings.Replace(entries, "d4 =", "# d4 =", 1) + "}").Apply()
	r.useWeb("disks = {\n" + entries + "}").Apply()
	if r.guest("web").disk("d4") == last {
		t.Error("the key got its old disk back")
	}
	r.Destroy()
	r.engine.ExpectCount("/disks", 2)
}

func TestProtectionFromATemplateComesLast(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.send("PUT", "/templates/$template", `{"delete_protected": true}`)
	r.engine.FailNext(ovirt.StartVM, "no room")
	r.useWeb(running).TryApply().ExpectError("no room", "untaint")
	r.guest("web").expectEngine(fields{"delete_protected": false})
	r.Apply().ExpectOnly("ovirt_vm.web", "replace")
	r.guest("web").expectEngine(fields{"status": "up", "delete_protected": true})
}

func TestImportCommandServesOutputsAndOwnsOnlyWhatIsDeclared(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const output = `output "ids" { value = [ovirt_vm.web.disks["data"].id, ovirt_vm.web.nics["nic1"].id] }`
	r.useWeb(withData+withNIC, output).Apply()
	g := r.guest("web")
	undeclared := g.attachByHand("undeclared")
	r.Forget(g.address())
	r.engine.ResetRequests()

	r.Import(g.address(), g.id)
	g.expectState(fields{"disks.data.id": g.disk("data"), "owned_disk_ids.#": 1})
	r.Apply().ExpectOnly(g.address(), "update").ExpectNoWarning()
	r.engine.ExpectNoWrites()
	g.expectState(fields{"disks.#": 2, "owned_disk_ids.#": 2})
	r.Destroy()
	r.engine.ExpectCount("/disks", 2)
	g.expectFields("the undeclared disk", r.engine.Get("/disks/"+undeclared), fields{"status": "ok"})
}

func TestUserCannotSeeTheTemplatesDisks(t *testing.T) {
	t.Parallel()
	r := newUserRig(t)
	r.engine.Inject(server.Rule{
		Path: "/templates/.*/diskattachments$", Times: server.Always, Fault: server.Respond(200, "application/json", "{}"),
	})
	r.useWeb("clone = true\n"+`disks = { root = { bootable = true, format = "raw" } }`).TryPlan().
		ExpectError(`cannot choose the format of disk "root"`, "template_disk_attachment_override")
	r.Converge(r.resource("web", `clone = true
		disks = { root = { bootable = true }, data = { size = "1GiB" } }
		template_disk_attachment_override {
			disk_id = "$template_disk"
			format  = "raw"
		}`))
	r.guest("web").expectEngine(fields{"disk.#": 2, "disk.debian-12.format": "raw"})
}

func TestImportWithGeneratedOrIgnoredDevices(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Configure(r.resource("generated", withData) + r.resource("ignored", withData)).Apply()
	r.Forget("ovirt_vm.generated", "ovirt_vm.ignored")
	r.engine.ResetRequests()

	r.Configure(r.resource("ignored", withData+"lifecycle { ignore_changes = [disks, nics] }") + `
		import {
			to = ovirt_vm.generated
			id = "generated"
		}
		import {
			to = ovirt_vm.ignored
			id = "ignored"
		}`).Plan("-generate-config-out=generated.tf")
	r.Apply()
	r.Plan().ExpectEmpty()
	r.engine.ExpectNoWrites()
	r.guest("generated").expectState(fields{"disks.data.alias": "generated_data"})
}
