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

// readSeed reads the NoCloud image in a VM's drive, as the guest would.
func (r *rig) readSeed(id int, slot string) map[string]string {
	r.T.Helper()
	g := r.Sim.MustGuest(id)
	data, found := r.Sim.File(g.Node, fileOf(g.Current[slot]))
	if !found {
		r.T.Fatalf("%s of VM %d holds no image: %q", slot, id, g.Current[slot])
	}
	image, err := iso9660.OpenImage(bytes.NewReader(data))
	r.Must(err)
	if label, _ := image.Label(); label != "cidata" {
		r.T.Errorf("the image is labelled %q", label)
	}
	root, err := image.RootDir()
	r.Must(err)
	children, err := root.GetChildren()
	r.Must(err)
	files := map[string]string{}
	for _, child := range children {
		text, err := io.ReadAll(child.Reader())
		r.Must(err)
		files[child.Name()] = string(text)
	}
	return files
}

func TestTheSeedImageFollowsItsVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	userData := `user_data = "#cloud-config\npackages: [nginx]\n"`
	r.Use(subjectWith(
		"migrate = true",
		disk("scsi0", 1),
		block("network_device", `mac_address = "02:00:00:00:00:AA"`),
		block("initialization",
			userData,
			block("dns", `servers = ["192.0.2.53"]`),
			block("ip_config", block("ipv4", `address = "192.0.2.7/24"`, `gateway = "192.0.2.1"`)),
			block("user_account", `username = "yes"`, `password = "it's: secret"`, `keys = ["`+sshKey+`"]`),
		),
	)).Apply()
	first := r.readSeed(subjectID, "ide2")
	r.ExpectText(first["meta-data"], "local-hostname: test")
	r.ExpectText(first["network-config"], "02:00:00:00:00:aa", "192.0.2.7/24", "192.0.2.1", "192.0.2.53")
	var account struct {
		User     struct{ Name string }
		Password string
		Keys     []string `yaml:"ssh_authorized_keys"`
	}
	r.Must(yaml.Unmarshal([]byte(first["vendor-data"]), &account))
	hasPassword := shacrypt.Matches(account.Password, "it's: secret")
	hasUser := account.User.Name == "yes" && account.Keys[0] == sshKey
	if !hasPassword || !hasUser || first["user-data"] != "#cloud-config\npackages: [nginx]\n" {
		t.Errorf("the image has %q", first)
	}

	r.Edit("nginx", "caddy").Update().ExpectWarning("first-boot set-up")
	second := r.readSeed(subjectID, "ide2")
	r.ExpectText(second["user-data"], "caddy")
	if second["meta-data"] == first["meta-data"] {
		t.Error("the instance id is the same")
	}
	image := r.Attr(subject, "initialization.0.iso_file_id")
	r.ExpectVolumes("iso", image)

	r.Sim.Send(http.MethodDelete, "/nodes/pve/storage/local/content/"+image, nil)
	r.SetConfig(subjectID, wire.Object{"name": "renamed"})
	r.Update().ExpectNoWarning("first-boot")
	r.Edit(`"pve"`, `"pve2"`).Update().ExpectNoWarning("first-boot")
	r.ExpectVolumes("iso", image)
	if r.readSeed(subjectID, "ide2")["meta-data"] != second["meta-data"] {
		t.Error("the instance id changed")
	}

	r.Edit(strings.Replace(userData, "nginx", "caddy", 1), "").Update()
	r.ExpectVolumes("iso")
	r.ExpectConfig(subjectID, map[string]string{"ide2": "local-lvm:vm-100-cloudinit"})
	r.Edit("dns {", "vendor_data = \"#!/bin/sh\\n\"\nuser_data = \"#cloud-config\\n\"\ndns {").Update()
	r.ExpectVolumes("images", "local-lvm:vm-100-disk-0")
	r.ExpectText(r.readSeed(subjectID, "ide2")["vendor-data"], "multipart/mixed", "IyEvYmluL3NoCg==")
	r.ExpectRestarts(subjectID, 0)
	r.ExpectPending(subjectID)

	r.Must(r.Sim.ManageWithHA(subjectID))
	r.Plan().ExpectEmpty().ExpectWarning("HA", "iso_datastore_id")
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestWriteOnlyValuesReachOnlyTheGuest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.createTemplate(templateID)
	r.WriteFile("terraform.tfvars", `planted = "planted-one"`)
	r.Use("variable \"planted\" { ephemeral = true }\n" + subjectWith(cloneOf(templateID), block("initialization",
		`user_data_wo = "#cloud-config\n# ${var.planted}\n"`, "user_data_wo_version = 1", `network_data = "version: 2\n"`,
		block("user_account", "password_wo = var.planted", "password_wo_version = 1")))).Apply()
	files := r.readSeed(subjectID, "scsi30")
	r.ExpectText(files["user-data"], "planted-one")
	r.ExpectText(files["vendor-data"], "name: ops")
	r.ExpectText(files["network-config"], "version: 2")
	r.ExpectAttrs(subject, map[string]string{"initialization.0.iso_datastore_id": "nas"})

	r.WriteFile("terraform.tfvars", `planted = "planted-two"`)
	r.Plan().ExpectEmpty()
	r.Edit("password_wo = var.planted", "", "version = 1", "version = 2").TryPlan().
		ExpectError("password_wo", "Give the value")
	r.Edit("password_wo_version", "password_wo = var.planted\npassword_wo_version").Plan()
	shown := r.Run("show", "-json", acctest.PlanFile).Output
	r.ApplyPlan()
	r.ExpectText(r.readSeed(subjectID, "scsi30")["user-data"], "planted-two")
	if !r.Sim.MustGuest(subjectID).HasPassword("planted-two") {
		t.Error("the VM does not have the new password")
	}
	_, changes, _ := strings.Cut(shown, `"planned_values"`)
	if strings.Contains(changes+r.ReadFile(acctest.StateFile), "planted-") {
		t.Error("a write-only value is in the plan or in state")
	}

	r.Reimport(map[string]string{subject: "pve/100"})
	r.Edit("version = 2", "version = 7").ApplyWithoutWrites()
}

func TestIgnoredCloudInitChangesAreNotSent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		block("initialization", `user_data = "#cloud-config\n# first\n"`),
		block("lifecycle", "ignore_changes = [initialization, ipv4_addresses]"),
	)).Apply()
	r.Edit("first", "second").Plan().ExpectEmpty()
	r.Edit(`name = "test"`, `name = "renamed"`).Update()
	files := r.readSeed(subjectID, "ide2")
	r.ExpectText(files["user-data"]+files["meta-data"], "first", "renamed")
}
