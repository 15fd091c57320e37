package vm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

const rebuilds = "on_origin_change = \"rebuild\"\n"

// createImage makes a template with a boot disk and a second disk, and stores its ID under this name.
func (r *rig) createImage(name string) {
	r.T.Helper()
	source := guest{rig: r, name: "source", id: r.send("POST", "/vms?clone=true",
		`{"name": "source", "cluster": {"id": "$cluster"}, "template": {"id": "$template"}}`).String("id")}
	source.attachByHand("scratch")
	r.ids[name] = r.send("POST", "/templates",
		fmt.Sprintf(`{"name": %q, "delete_protected": true, "vm": {"id": %q}}`, name, source.id)).String("id")
	source.request("DELETE", "", "")
}

// expectInitialized checks whether the guest's last boot ran its first-boot set-up.
func (g guest) expectInitialized(want bool) {
	g.T.Helper()
	boots := g.engine.History(g.id).Boots
	if got := boots[len(boots)-1].Initialized != ""; got != want {
		g.T.Errorf("%s: its last boot initialized it: %t, want %t", g.name, got, want)
	}
}

func TestRebuildKeepsAllButTheBootDisk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createImage("second")
	const common = rebuilds + "initialization_hostname = \"host\"\ntemplate_id = terraform_data.image.output\n"
	config := func(image, trigger string) string {
		return r.expand(fmt.Sprintf("resource \"terraform_data\" \"image\" {\ninput = %q\ntriggers_replace = %q\n}\n",
			image, trigger)) +
			r.resource("web", common+running+withNIC+`rollback_on_failure = true
				disks = {
					root = { bootable = true, alias = "os", size = "40GiB", interface = "sata", storage_domain_id = "$fast" }
					data = { size = "1GiB" }
				}
				clone = true`) +
			r.resource("bare", common+running) +
			r.resource("off", common+`power_state = "stopped"`)
	}
	r.Configure(config("$template", "a")).Apply()
	web, bare, off := r.guest("web"), r.guest("bare"), r.guest("off")

	r.Configure(config("$template", "b")).Apply().ExpectWarning("may get a rebuild", web.disk("root")).
		ExpectWarning(`"off" may get a rebuild`, "never booted").ExpectWarning(`"off" is not started`)
	web.expectRestarts(0)

	r.Converge(config("$second", "b"))
	web.expectEngine(fields{
		"disk_attachments.disk_attachment.#": 2, "disk.web_data.id": web.disk("data"), "status": "up",
		"disk.os.id": r.guest("web").disk("root"), "disk.os.provisioned_size": 40 * gib, "disk.os.interface": "sata",
		"disk.os.bootable": true, "disk.os.storage_domains.storage_domain.0.id": "$fast",
		"nic.nic1.mac.address": web.attributes.String("nics.nic1.mac"),
	})
	for _, g := range []guest{web, bare} {
		g.expectRestarts(1)
		g.expectInitialized(true)
	}
	if r.engine.Get("/disks/"+web.disk("root")) != nil {
		t.Error("the old boot disk is still there")
	}
	off.expectEngine(fields{"status": "down", "disk_attachments.disk_attachment.#": 1})
	r.engine.ExpectCount("/vms", 3)
	r.engine.ExpectCount("/disks", 3+4)

	// An import knows where the new disk came from.
	r.Forget(off.address())
	r.Import(off.address(), off.id)
	off.expectState(fields{"template_id": "$second", "effective_template_id": "$template"})
	r.Converge(config("$second", "b"))
	r.Destroy()
	r.engine.ExpectCount("/disks", 3)
}

func TestARebuildThatCannotWorkLeavesTheGuestAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createImage("second")
	r.ids["floating"] = r.createFloatingDisk("floating", "")
	r.send("POST", "/vmpools", `{"name": "pool", "cluster": {"id": "$cluster"}, "template": {"id": "$template"}}`)
	r.ids["diskless"] = r.send("POST", "/templates", `{"name": "diskless", "vm": {"name": "`+r.send("POST", "/vms",
		`{"name": "empty", "cluster": {"id": "$cluster"}, "template": {"id": "$blank"}}`).String("name")+`"}}`).String("id")
	config := func(web, borrowed, stateless string) string {
		return r.resource("web", rebuilds+running+"template_id = \""+web+"\"") +
			r.resource("borrowed", rebuilds+"template_id = \""+borrowed+"\"\n"+
				`disks = { root = { disk_id = "$floating", bootable = true } }`) +
			r.resource("stateless", rebuilds+"stateless = true\ntemplate_id = \""+stateless+"\"")
	}
	r.Configure(config("$template", "$blank", "$template")).Apply()
	r.Configure(config("$diskless", "$second", "$second")).TryPlan().
		ExpectError("no boot disk").ExpectError("is not its own").ExpectError("It is stateless")

	pooled := r.engine.List("/vms?search=name%3Dpool*")[0]
	r.Configure(config("$blank", "$blank", "$template") + acctest.ImportBlock("ovirt_vm.pooled", pooled.String("id")) +
		r.resource("pooled", rebuilds+`template_id = "$second"`)).TryPlan().
		ExpectError("Blank has no boot disk").ExpectError("belongs to a pool")
	r.Configure(strings.Replace(config("$second", "$blank", "$template"), running,
		running+"use_latest_template_version = true\n", 1)).TryPlan().ExpectError("the engine itself decides")

	disks := len(r.engine.List("/disks"))
	r.engine.FailNext(ovirt.CreateVM, "No space left on device")
	r.Configure(config("$second", "$blank", "$template")).TryApply().ExpectError("No space left on device")
	r.send("PUT", "/storagedomains/$data", `{"critical_space_action_blocker": 1000000}`)
	r.TryApply().ExpectError("Low disk space")
	r.guest("web").expectRestarts(0)
	r.engine.ExpectCount("/disks", disks)
	r.Configure(config("$template", "$blank", "$template")).Plan().ExpectEmpty()
}

func TestAKilledRebuildIsFoundOnTheEngine(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createImage("second")
	r.createImage("third")
	use := func(image string) *acctest.Rig {
		return r.useWeb(rebuilds + running + withData + "template_id = " + image)
	}
	killAt := func(image, method, path string, nth int) {
		t.Helper()
		r.engine.Inject(server.Rule{Method: method, Path: path, Nth: nth, Fault: r.Kill(acctest.AfterEngineActs)})
		use(image).TryApply()
		r.engine.ClearFaults()
		r.engine.WaitIdle()
	}
	use(`"$template"`).Apply()
	g := r.guest("web")
	const others = 5 + 1 // The templates' disks, and the data disk.

	// The new disk has left the temporary VM and is attached to none. Then the change is given up.
	killAt(`"$second"`, http.MethodDelete, "/diskattachments/", 1)
	use(`"$template"`).ApplyAndConverge()
	g.expectRestarts(0)
	r.engine.ExpectCount("/disks", others+1)
	r.engine.ExpectCount("/vms", 1)

	// No disk has the boot flag. Then another image is asked for, and that run is killed after its start.
	killAt(`"$second"`, http.MethodPut, "/diskattachments/", 2)
	killAt(`"$third"`, http.MethodPost, "/start", 1)
	r.engine.ExpectCount("/disks", others+3)
	use(`"$template"`).ApplyAndConverge()
	g.expectState(fields{"disks.root.id": g.disk("root"), "disks.data.id": g.disk("data")})
	g.expectInitialized(false)
	r.engine.ExpectCount("/disks", others+1)

	killAt(`"$second"`, http.MethodPost, "/vms$", 1)
	r.Destroy().ExpectWarning("temporary VM")
	r.engine.ExpectCount("/disks", others-1)
	r.engine.ExpectCount("/vms", 0)
}

func TestRollbackPutsSettingsAndDevicesBack(t *testing.T) {
	t.Parallel()
	r := newUserRig(t)
	r.createImage("second")
	r.send("POST", "/templates/$second/permissions", fmt.Sprintf(`{"role": {"name": "UserTemplateBasedVm"},
		"user": {"id": %q}}`, r.engine.List("/users?search=name%3Ddana*")[0].String("id")))
	const common = rebuilds + running + "rollback_on_failure = true\n"
	const before = common + `
		initialization_hostname = "old"
		disks = {
			root = { bootable = true }
			kept = { size = "1GiB" }
			gone = { size = "1GiB", delete_on_remove = true }
			data = { size = "1GiB", interface = "virtio" }
		}
		nics = { nic1 = { vnic_profile_id = "$mgmt" }, nic2 = { vnic_profile_id = "$mgmt" } }`
	const after = common + `
		template_id = "$second"
		cpu_cores = 2
		comment = "new"
		custom_cpu_model = "broken"
		initialization_hostname = "new"
		disks = {
			root = { bootable = true }
			more = { size = "1GiB" }
			data = { size = "1GiB", interface = "virtio_scsi", alias = "renamed" }
		}
		nics = { nic1 = { vnic_profile_id = "$backend" }, nic3 = { vnic_profile_id = "$mgmt" } }`
	r.useWeb(before).Apply()
	g, disks := r.guest("web"), len(r.engine.List("/disks"))

	r.engine.FailNext(ovirt.StartVM, "no such CPU")
	r.useWeb(after).TryApply().ExpectError("rolled back")
	g.expectEngine(fields{
		"status": "up", "cpu.topology.cores": 1, "comment": "", "custom_cpu_model": "", "initialization.host_name": "old",
		"disk_attachments.disk_attachment.#": 4, "disk.web_gone.active": true, "disk.web_data.interface": "virtio",
		"nics.nic.#": 2, "nic.nic2.mac.address": g.attributes.String("nics.nic2.mac"), "nic.nic1.vnic_profile.id": "$mgmt",
	})
	g.expectState(fields{"template_id": "$template", "disks.root.id": g.disk("root")})
	r.engine.ExpectCount("/disks", disks)
	r.useWeb(before).Plan().ExpectEmpty()

	r.useWeb(after).ApplyAndConverge().ExpectWarning("will get a rebuild", g.disk("root"))
	r.engine.ExpectCount("/disks", disks)
}
