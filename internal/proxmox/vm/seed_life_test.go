package vm_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func seeded(comment string, more ...string) string {
	return block("initialization", append(more, fmt.Sprintf(`user_data = "#cloud-config\n# %s\n"`, comment))...)
}

func (r *rig) imageIn(id int) string { return fileOf(r.sim.MustGuest(id).Config["ide2"]) }

func (r *rig) expectImages(want ...string) {
	r.t.Helper()
	if got := slices.Sorted(slices.Values(r.volumes("iso"))); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("the engine has the images %q, want %q", got, want)
	}
}

// makeImage stores an image by hand.
func (r *rig) makeImage(name string) string {
	r.t.Helper()
	r.sim.Send(http.MethodPost, "/nodes/pve/storage/local/download-url",
		wire.Object{"content": "iso", "filename": name, "url": "https://images.example/" + name})
	return "local:iso/" + name
}

func TestAnImageStaysWhileASnapshotNamesIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	another := r.makeImage("vm-100-cidata-0123456789-0123456789abcdef0123.iso")
	r.use(subjectWith("started = false", disk("scsi0", 1), seeded("one"))).Apply()
	first := r.imageIn(subjectID)
	r.post(subjectID, "/snapshot", wire.Object{"snapname": "before"})
	r.edit("# one", "# two").Apply()
	second := r.imageIn(subjectID)
	r.expectImages(another, first, second)

	r.post(subjectID, "/snapshot/before/rollback", nil)
	r.update().ExpectWarning("first-boot")
	if got := r.imageIn(subjectID); got != second {
		t.Errorf("after the rollback was repaired, the drive holds %s, want %s", got, second)
	}
	r.expectImages(another, first, second)
	r.Destroy()
	r.expectImages(another)
}

func TestTheLastGuestThatNamesAnImageDeletesIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source := named("source", 200, "template = true", "started = false", disk("scsi0", 1), seeded("one"))
	r.use(source).Apply()
	first := r.imageIn(200)
	farClone := func(name string, id int, body string) string {
		clone := named(name, id, block("clone", "vm_id = 200", `node_name = "pve"`), body)
		return strings.Replace(clone, `"pve"`, `"pve2"`, 1)
	}
	near := subjectWith("started = false", cloneOf(200))
	r.use(source + near + farClone("far", 201, seeded("own")) + farClone("bare", 202, "")).Apply().
		ExpectWarning("source's cloud-init image").ExpectWarning("no cloud-init image on its new node")
	r.expectText(r.seed(201, "ide2")["user-data"], "# own")
	r.expect(202, map[string]string{"ide2": "none"})

	r.use(strings.Replace(source, "# one", "# two", 1) + near).Apply()
	r.expectImages(first, r.imageIn(200))
	r.use(near).Apply().ExpectWarning(first, "was kept")
	r.expectImages(first)
	r.post(subjectID, "/status/start", nil)
	r.Destroy()
	r.expectNothingLeft()
}

func TestAnInterruptedUploadLeavesNoImage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.Inject(server.Rule{Method: http.MethodPost, Path: "/upload$", Fault: r.CtrlC(acctest.AfterEngineActs)})
	r.use(subjectWith("started = false", seeded("one"))).TryApply()
	r.expectImages()
	r.Apply()

	// A killed run records nothing, so the image that it uploaded is found by its name.
	r.sim.Inject(server.Rule{Method: http.MethodPost, Path: "/upload$", Fault: r.Kill(acctest.AfterEngineActs)})
	r.edit("# one", "# two").TryApply()
	if images := r.volumes("iso"); len(images) != 2 {
		t.Fatalf("the killed run left %q", images)
	}
	r.Apply()
	r.expectImages(r.imageIn(subjectID))

	r.Plan("-destroy")
	r.sim.Send(http.MethodDelete, r.path(subjectID, ""), nil)
	r.ApplyPlan()
	r.expectNothingLeft()
}

func TestAnImportedVMKeepsItsImage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	account := block("user_account", `username = "ops"`)
	r.use(subjectWith("started = false", seeded("one", account))).Apply()
	image := r.imageIn(subjectID)
	r.reimport(map[string]string{subject: "pve/100"})
	r.use(subjectWith("started = false", block("initialization", account))).applyQuietly()

	r.edit("user_account", "interface = \"ide0\"\nupgrade = false\nuser_account").Apply().ExpectWarning("do not reach")
	r.expect(subjectID, map[string]string{"ide0": image, "ide2": ""})
	r.use(subjectWith("started = false", seeded("one", account, "upgrade = true")))
	r.Apply().ExpectNoWarning("first-boot")
	r.expectImages(image)

	r.reimport(map[string]string{subject: "pve/100"})
	r.edit("# one", "# two").Apply().ExpectWarning("first-boot")
	r.expectText(r.seed(subjectID, "ide0")["user-data"], "# two")
}

func TestAnImageOfTheFirstReleaseStaysUntilItIsEdited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// The first release gave this name to the image of the configuration below.
	const instanceID = "vm-100-cidata-fe2bafefd2-645a5a"
	image := r.makeImage(instanceID + ".iso")
	r.makeVM(subjectID, wire.Object{
		"name": "test", "ide2": image + ",media=cdrom", "net0": "virtio=02:00:00:00:00:AA,bridge=vmbr0",
		"ciuser": "ops", "ipconfig0": "ip=192.0.2.7/24,gw=192.0.2.1,ip6=auto", "nameserver": "192.0.2.53",
	})
	r.WriteFile("import.tf", "import {\nto = "+subject+"\nid = \"pve/100\"\n}\n")
	r.use(subjectWith("started = false", "migrate = true", seeded("one",
		block("user_account", `username = "ops"`), block("dns", `servers = ["192.0.2.53"]`),
		block("ip_config",
			block("ipv4", `address = "192.0.2.7/24"`, `gateway = "192.0.2.1"`), block("ipv6", `address = "auto"`)),
	))).applyQuietly()

	r.edit(`"pve"`, `"pve2"`).Apply().ExpectNoWarning("first-boot")
	r.expectText(r.seed(subjectID, "ide2")["meta-data"], "instance-id: "+instanceID+"\n")
	r.edit("user_account", "type = \"configdrive2\"\nuser_account").update().ExpectWarning("first-boot")
	data, _ := r.sim.File("pve2", r.imageIn(subjectID))
	r.expectText(string(data), "config-2", "meta_data.json")
	// Later releases must give these inputs the same fingerprint.
	r.expectText(r.imageIn(subjectID), "vm-100-cidata-201c0dcd91-")
	r.expectImages(r.imageIn(subjectID))
}

func TestCloudInitNeverDisplacesADisk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.makeVM(200, wire.Object{"ide2": "local-lvm:1"})
	r.use(subjectWith("started = false", cloneOf(200))).Apply()
	before := r.sim.MustGuest(subjectID)
	for _, initialization := range []string{
		block("initialization", `interface = "ide2"`), seeded("one", `interface = "ide2"`),
	} {
		r.use(subjectWith("started = false", cloneOf(200), initialization)).TryPlan().ExpectError("ide2", "disk")
	}
	r.edit(`interface = "ide2"`, "").Apply()
	r.expectSame(before, "ide0", "boot")

	r.use(r.config + named("new", 201, "started = false", cloneOf(200), seeded("one", `interface = "ide2"`)))
	r.TryApply().ExpectError("ide2", "disk")
	if drive := r.sim.MustGuest(201).Config["ide2"]; !strings.Contains(drive, "vm-201-disk") {
		t.Errorf("the new clone's ide2 is %q", drive)
	}
}

func TestAnImageTakesTheSlotOfARemovedDiskDuringOneRestart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(disk("scsi0", 1), disk("ide2", 1))).Apply()
	r.use(subjectWith(disk("scsi0", 1), seeded("one", `interface = "ide2"`))).update()
	r.expectText(r.seed(subjectID, "ide2")["user-data"], "# one")
	r.expectRestarts(subjectID, 1)
	r.expect(subjectID, map[string]string{"unused0": "local-lvm:vm-100-disk-0"})
}

func TestCloudInitInputsAsUsersWriteThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.Send(http.MethodPut, "/nodes/pve/dns", wire.Object{"dns1": "192.0.2.77", "search": "node.example"})
	account := block("user_account", `password = "guess-me"`, fmt.Sprintf(`keys = ["\ufeff# ops\r\n%s\r\n"]`, sshKey))
	static := block("ip_config", block("ipv4", `address = "192.0.2.7/24"`))
	r.use(subjectWith("started = false", block("network_device"),
		block("initialization", `user_data = "packages: [vim]"`, account, static)) +
		named("drive", 201, "started = false",
			block("initialization", account, block("dns", `domain = " "`, `servers = ["192.0.2.53"]`))))
	r.Plan().ExpectWarning("will ignore initialization.user_data")
	r.ApplyPlan()
	r.Plan().ExpectEmpty()
	for _, id := range []int{subjectID, 201} {
		vm := r.sim.MustGuest(id)
		if keys, _ := url.PathUnescape(vm.Config["sshkeys"]); keys != sshKey {
			t.Errorf("VM %d has the keys %q", id, keys)
		}
		if !vm.HasPassword("guess-me") || vm.Config["cipassword"] == "guess-me" {
			t.Errorf("VM %d stores the password as %q", id, vm.Config["cipassword"])
		}
	}
	files := r.seed(subjectID, "ide2")
	r.expectText(files["network-config"], "192.0.2.77", "node.example")
	r.expectText(files["vendor-data"], "package_upgrade: true")
	r.ExpectAttrs(subject, map[string]string{"initialization.0.upgrade": "true"})

	first := r.imageIn(subjectID)
	r.Apply("-replace=" + subject)
	if again := r.imageIn(subjectID); again[len(again)-16:] == first[len(first)-16:] {
		t.Errorf("the same secrets give the names %s and %s, so a guess could be checked", first, again)
	}

	valid := r.config
	r.edit("ssh-ed25519 ", "").TryPlan().ExpectError("user_account.keys", "not a public SSH key")
	windows := block("operating_system", `type = "win11"`)
	r.use(valid).edit("initialization {", windows+"\ninitialization {\ntype = \"nocloud\"")
	r.TryPlan().ExpectError("user_account", "Cloudbase-Init")
}
