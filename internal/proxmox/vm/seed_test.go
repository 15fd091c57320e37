package vm_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/kdomanski/iso9660"
	"go.yaml.in/yaml/v3"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/attr/shacrypt"
	"github.com/virtform/virtform/internal/transport/wire"
)

// seed reads the NoCloud image in a VM's drive, as the guest would.
func (r *rig) seed(id int, slot string) map[string]string {
	r.t.Helper()
	g := r.sim.MustGuest(id)
	data, found := r.sim.File(g.Node, fileOf(g.Current[slot]))
	if !found {
		r.t.Fatalf("%s of VM %d holds no image: %q", slot, id, g.Current[slot])
	}
	image, err := iso9660.OpenImage(bytes.NewReader(data))
	r.must(err)
	if label, _ := image.Label(); label != "cidata" {
		r.t.Errorf("the image is labelled %q", label)
	}
	root, err := image.RootDir()
	r.must(err)
	children, err := root.GetChildren()
	r.must(err)
	files := map[string]string{}
	for _, child := range children {
		text, err := io.ReadAll(child.Reader())
		r.must(err)
		files[child.Name()] = string(text)
	}
	return files
}

func (r *rig) expectText(text string, words ...string) {
	r.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.t.Errorf("there is no %q in:\n%s", word, text)
		}
	}
}

func TestTheSeedImageFollowsItsVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	userData := `user_data = "#cloud-config\npackages: [nginx]\n"`
	r.use(subjectWith("migrate = true", disk("scsi0", 1), block("network_device", `mac_address = "02:00:00:00:00:AA"`), block("initialization", userData,
		block("dns", `servers = ["192.0.2.53"]`), block("ip_config", block("ipv4", `address = "192.0.2.7/24"`, `gateway = "192.0.2.1"`)),
		block("user_account", `username = "yes"`, `password = "it's: secret"`, `keys = ["`+sshKey+`"]`)))).Apply()
	first := r.seed(subjectID, "ide2")
	r.expectText(first["meta-data"], "local-hostname: test")
	r.expectText(first["network-config"], "02:00:00:00:00:aa", "192.0.2.7/24", "192.0.2.1", "192.0.2.53")
	var account struct {
		User     struct{ Name string }
		Password string
		Keys     []string `yaml:"ssh_authorized_keys"`
	}
	r.must(yaml.Unmarshal([]byte(first["vendor-data"]), &account))
	if !shacrypt.Matches(account.Password, "it's: secret") || first["user-data"] != "#cloud-config\npackages: [nginx]\n" || account.User.Name != "yes" || account.Keys[0] != sshKey {
		t.Errorf("the image has %q", first)
	}

	r.edit("nginx", "caddy").update().ExpectWarning("first-boot set-up")
	second := r.seed(subjectID, "ide2")
	if r.expectText(second["user-data"], "caddy"); second["meta-data"] == first["meta-data"] {
		t.Error("the instance id is the same")
	}
	image := r.Attr(subject, "initialization.0.iso_file_id")
	r.expectVolumes("iso", image)

	r.sim.Send(http.MethodDelete, "/nodes/pve/storage/local/content/"+image, nil)
	r.set(subjectID, wire.Object{"name": "renamed"})
	r.update().ExpectNoWarning("first-boot")
	r.edit(`"pve"`, `"pve2"`).update().ExpectNoWarning("first-boot")
	if r.expectVolumes("iso", image); r.seed(subjectID, "ide2")["meta-data"] != second["meta-data"] {
		t.Error("the instance id changed")
	}

	r.edit(strings.Replace(userData, "nginx", "caddy", 1), "").update()
	r.expectVolumes("iso")
	r.expect(subjectID, map[string]string{"ide2": "local-lvm:vm-100-cloudinit"})
	r.edit("dns {", "vendor_data = \"#!/bin/sh\\n\"\nuser_data = \"#cloud-config\\n\"\ndns {").update()
	r.expectVolumes("images", "local-lvm:vm-100-disk-0")
	r.expectText(r.seed(subjectID, "ide2")["vendor-data"], "multipart/mixed", "IyEvYmluL3NoCg==")
	r.expectRestarts(subjectID, 0)
	r.expectPending(subjectID)

	r.must(r.sim.ManageWithHA(subjectID))
	r.Plan().ExpectEmpty().ExpectWarning("HA", "iso_datastore_id")
	r.Destroy()
	r.expectNothingLeft()
}

func TestWriteOnlyValuesReachOnlyTheGuest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.must(r.sim.AddSharedStorage("nas"))
	r.makeTemplate(templateID)
	r.WriteFile("terraform.tfvars", `planted = "planted-one"`)
	r.use("variable \"planted\" { ephemeral = true }\n" + subjectWith(cloneOf(templateID), block("initialization",
		`user_data_wo = "#cloud-config\n# ${var.planted}\n"`, "user_data_wo_version = 1", `network_data = "version: 2\n"`,
		block("user_account", "password_wo = var.planted", "password_wo_version = 1")))).Apply()
	files := r.seed(subjectID, "scsi30")
	r.expectText(files["user-data"], "planted-one")
	r.expectText(files["vendor-data"], "name: ops")
	r.expectText(files["network-config"], "version: 2")
	r.ExpectAttrs(subject, map[string]string{"initialization.0.iso_datastore_id": "nas"})

	r.WriteFile("terraform.tfvars", `planted = "planted-two"`)
	r.Plan().ExpectEmpty()
	r.edit("password_wo = var.planted", "", "version = 1", "version = 2").TryPlan().ExpectError("password_wo", "Give the value")
	r.edit("password_wo_version", "password_wo = var.planted\npassword_wo_version").Plan()
	shown := r.Run("show", "-json", acctest.PlanFile).Output
	r.ApplyPlan()
	r.expectText(r.seed(subjectID, "scsi30")["user-data"], "planted-two")
	if !r.sim.MustGuest(subjectID).HasPassword("planted-two") {
		t.Error("the VM does not have the new password")
	}
	if _, changes, _ := strings.Cut(shown, `"planned_values"`); strings.Contains(changes+r.ReadFile(acctest.StateFile), "planted-") {
		t.Error("a write-only value is in the plan or in state")
	}

	r.reimport(map[string]string{subject: "pve/100"})
	r.edit("version = 2", "version = 7").applyQuietly()
}

func TestIgnoredCloudInitChangesAreNotSent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(block("initialization", `user_data = "#cloud-config\n# first\n"`), block("lifecycle", "ignore_changes = [initialization, ipv4_addresses]"))).Apply()
	r.edit("first", "second").Plan().ExpectEmpty()
	r.edit(`name = "test"`, `name = "renamed"`).update()
	files := r.seed(subjectID, "ide2")
	r.expectText(files["user-data"]+files["meta-data"], "first", "renamed")
}
