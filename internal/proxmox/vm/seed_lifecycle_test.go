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

func withUserData(comment string, more ...string) string {
	return block("initialization", append(more, fmt.Sprintf(`user_data = "#cloud-config\n# %s\n"`, comment))...)
}

func (r *rig) imageIn(id int) string { return fileOf(r.Sim.MustGuest(id).Config["ide2"]) }

func (r *rig) expectImages(want ...string) {
	r.T.Helper()
	got := slices.Sorted(slices.Values(r.VolumeIDs("iso")))
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.T.Errorf("the engine has the images %q, want %q", got, want)
	}
}

// createImage stores an image by hand.
func (r *rig) createImage(name string) string {
	r.T.Helper()
	r.Sim.Send(http.MethodPost, "/nodes/pve/storage/local/download-url",
		wire.Object{"content": "iso", "filename": name, "url": "https://images.example/" + name})
	return "local:iso/" + name
}

func TestAnImageStaysWhileASnapshotNamesIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	another := r.createImage("vm-100-cidata-0123456789-0123456789abcdef0123.iso")
	r.Use(subjectWith("started = false", disk("scsi0", 1), withUserData("one"))).Apply()
	first := r.imageIn(subjectID)
	r.Post(subjectID, "/snapshot", wire.Object{"snapname": "before"})
	r.Edit("# one", "# two").Apply()
	second := r.imageIn(subjectID)
	r.expectImages(another, first, second)

	r.Post(subjectID, "/snapshot/before/rollback", nil)
	r.Update().ExpectWarning("first-boot")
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
	source := named("source", 200, "template = true", "started = false", disk("scsi0", 1), withUserData("one"))
	r.Use(source).Apply()
	first := r.imageIn(200)
	farClone := func(name string, id int, body string) string {
		clone := named(name, id, block("clone", "vm_id = 200", `node_name = "pve"`), body)
		return strings.Replace(clone, `"pve"`, `"pve2"`, 1)
	}
	near := subjectWith("started = false", cloneOf(200))
	r.Use(source + near + farClone("far", 201, withUserData("own")) + farClone("bare", 202, "")).Apply().
		ExpectWarning("source's cloud-init image").ExpectWarning("no cloud-init image on its new node")
	r.ExpectText(r.readSeed(201, "ide2")["user-data"], "# own")
	r.ExpectConfig(202, map[string]string{"ide2": "none"})

	r.Use(strings.Replace(source, "# one", "# two", 1) + near).Apply()
	r.expectImages(first, r.imageIn(200))
	r.Use(near).Apply().ExpectWarning(first, "was kept")
	r.expectImages(first)
	r.Post(subjectID, "/status/start", nil)
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestAnInterruptedUploadLeavesNoImage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/upload$", Fault: r.CtrlC(acctest.AfterEngineActs)})
	r.Use(subjectWith("started = false", withUserData("one"))).TryApply()
	r.expectImages()
	r.Apply()

	// A killed run records nothing, so the image that it uploaded is found by its name.
	r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/upload$", Fault: r.Kill(acctest.AfterEngineActs)})
	r.Edit("# one", "# two").TryApply()
	if images := r.VolumeIDs("iso"); len(images) != 2 {
		t.Fatalf("the killed run left %q", images)
	}
	r.Apply()
	r.expectImages(r.imageIn(subjectID))

	r.Plan("-destroy")
	r.Sim.Send(http.MethodDelete, r.GuestPath(subjectID, ""), nil)
	r.ApplyPlan()
	r.ExpectNothingLeft()
}

func TestAnImportedVMKeepsItsImage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	account := block("user_account", `username = "ops"`)
	r.Use(subjectWith("started = false", withUserData("one", account))).Apply()
	image := r.imageIn(subjectID)
	r.Reimport(map[string]string{subject: "pve/100"})
	r.Use(subjectWith("started = false", block("initialization", account))).ApplyWithoutWrites()

	r.Edit("user_account", "interface = \"ide0\"\nupgrade = false\nuser_account").Apply().ExpectWarning("do not reach")
	r.ExpectConfig(subjectID, map[string]string{"ide0": image, "ide2": ""})
	r.Use(subjectWith("started = false", withUserData("one", account, "upgrade = true")))
	r.Apply().ExpectNoWarning("first-boot")
	r.expectImages(image)

	r.Reimport(map[string]string{subject: "pve/100"})
	r.Edit("# one", "# two").Apply().ExpectWarning("first-boot")
	r.ExpectText(r.readSeed(subjectID, "ide0")["user-data"], "# two")
}

func TestAnImageOfTheFirstReleaseStaysUntilItIsEdited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// The first release gave this name to the image of the configuration below.
	const instanceID = "vm-100-cidata-fe2bafefd2-645a5a"
	image := r.createImage(instanceID + ".iso")
	r.CreateGuest(subjectID, wire.Object{
		"name": "test", "ide2": image + ",media=cdrom", "net0": "virtio=02:00:00:00:00:AA,bridge=vmbr0",
		"ciuser": "ops", "ipconfig0": "ip=192.0.2.7/24,gw=192.0.2.1,ip6=auto", "nameserver": "192.0.2.53",
	})
	r.WriteFile("import.tf", acctest.ImportBlock(subject, "pve/100"))
	r.Use(subjectWith("started = false", "migrate = true", withUserData("one",
		block("user_account", `username = "ops"`), block("dns", `servers = ["192.0.2.53"]`),
		block("ip_config",
			block("ipv4", `address = "192.0.2.7/24"`, `gateway = "192.0.2.1"`), block("ipv6", `address = "auto"`)),
	))).ApplyWithoutWrites()

	r.Edit(`"pve"`, `"pve2"`).Apply().ExpectNoWarning("first-boot")
	r.ExpectText(r.readSeed(subjectID, "ide2")["meta-data"], "instance-id: "+instanceID+"\n")
	r.Edit("user_account", "type = \"configdrive2\"\nuser_account").Update().ExpectWarning("first-boot")
	data, _ := r.Sim.File("pve2", r.imageIn(subjectID))
	r.ExpectText(string(data), "config-2", "meta_data.json")
	// Later releases must give these inputs the same fingerprint.
	r.ExpectText(r.imageIn(subjectID), "vm-100-cidata-201c0dcd91-")
	r.expectImages(r.imageIn(subjectID))
}

func TestCloudInitNeverDisplacesADisk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.CreateGuest(200, wire.Object{"ide2": "local-lvm:1"})
	r.Use(subjectWith("started = false", cloneOf(200))).Apply()
	before := r.Sim.MustGuest(subjectID)
	for _, initialization := range []string{
		block("initialization", `interface = "ide2"`), withUserData("one", `interface = "ide2"`),
	} {
		r.Use(subjectWith("started = false", cloneOf(200), initialization)).TryPlan().ExpectError("ide2", "disk")
	}
	r.Edit(`interface = "ide2"`, "").Apply()
	r.ExpectConfigUnchanged(before, "ide0", "boot")

	r.Use(r.Config + named("new", 201, "started = false", cloneOf(200), withUserData("one", `interface = "ide2"`)))
	r.TryApply().ExpectError("ide2", "disk")
	if drive := r.Sim.MustGuest(201).Config["ide2"]; !strings.Contains(drive, "vm-201-disk") {
		t.Errorf("the new clone's ide2 is %q", drive)
	}
}

func TestAnImageTakesTheSlotOfARemovedDiskDuringOneRestart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(disk("scsi0", 1), disk("ide2", 1))).Apply()
	r.Use(subjectWith(disk("scsi0", 1), withUserData("one", `interface = "ide2"`))).Update()
	r.ExpectText(r.readSeed(subjectID, "ide2")["user-data"], "# one")
	r.ExpectRestarts(subjectID, 1)
	r.ExpectConfig(subjectID, map[string]string{"unused0": "local-lvm:vm-100-disk-0"})
}

func TestCloudInitInputsAsUsersWriteThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.Send(http.MethodPut, "/nodes/pve/dns", wire.Object{"dns1": "192.0.2.77", "search": "node.example"})
	account := block("user_account", `password = "guess-me"`, fmt.Sprintf(`keys = ["\ufeff# ops\r\n%s\r\n"]`, sshKey))
	static := block("ip_config", block("ipv4", `address = "192.0.2.7/24"`))
	r.Use(subjectWith("started = false", block("network_device"),
		block("initialization", `user_data = "packages: [vim]"`, account, static)) +
		named("drive", 201, "started = false",
			block("initialization", account, block("dns", `domain = " "`, `servers = ["192.0.2.53"]`))))
	r.Plan().ExpectWarning("will ignore initialization.user_data")
	r.ApplyPlan()
	r.Plan().ExpectEmpty()
	for _, id := range []int{subjectID, 201} {
		vm := r.Sim.MustGuest(id)
		if keys, _ := url.PathUnescape(vm.Config["sshkeys"]); keys != sshKey {
			t.Errorf("VM %d has the keys %q", id, keys)
		}
		if !vm.HasPassword("guess-me") || vm.Config["cipassword"] == "guess-me" {
			t.Errorf("VM %d stores the password as %q", id, vm.Config["cipassword"])
		}
	}
	files := r.readSeed(subjectID, "ide2")
	r.ExpectText(files["network-config"], "192.0.2.77", "node.example")
	r.ExpectText(files["vendor-data"], "package_upgrade: true")
	r.ExpectAttrs(subject, map[string]string{"initialization.0.upgrade": "true"})

	first := r.imageIn(subjectID)
	r.Apply("-replace=" + subject)
	if again := r.imageIn(subjectID); again[len(again)-16:] == first[len(first)-16:] {
		t.Errorf("the same secrets give the names %s and %s, so a guess could be checked", first, again)
	}

	valid := r.Config
	r.Edit("ssh-ed25519 ", "").TryPlan().ExpectError("user_account.keys", "not a public SSH key")
	windows := block("operating_system", `type = "win11"`)
	r.Use(valid).Edit("initialization {", windows+"\ninitialization {\ntype = \"nocloud\"")
	r.TryPlan().ExpectError("user_account", "Cloudbase-Init")
}
