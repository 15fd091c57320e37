package vm_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const templateID = 9000

func (r *rig) createTemplate(id int) {
	r.T.Helper()
	r.CreateGuest(id, wire.Object{
		"name":     "base",
		"bios":     "ovmf",
		"machine":  "q35",
		"cpu":      "host",
		"cores":    2,
		"keyboard": "fr",
		"memory":   2048,
		"balloon":  1024,
		"tags":     "base",
		"efidisk0": "local-lvm:1,efitype=4m",
		"scsi0":    "local-lvm:4,discard=on",
		"scsi1":    "local-lvm:1",
		"scsi30":   "local-lvm:cloudinit",
		"ciuser":   "ops",
		"net0":     "virtio,bridge=vmbr0,tag=7",
		"net1":     "virtio,bridge=vmbr0",
	})
	r.Post(id, "/template", nil)
}

func cloneOf(id int, more ...string) string {
	return block("clone", append(more, fmt.Sprint("vm_id = ", id))...)
}

func TestACloneKeepsWhatItInheritsAndImportsWithNoWrite(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createTemplate(templateID)
	r.createTemplate(templateID + 1)
	const image = `resource "proxmox_download_file" "image" {
		node_name    = "pve"
		datastore_id = "local"
		content_type = "import"
		url          = "https://images.example.com/debian.qcow2"
	}
	`
	clone := subjectWith(
		cloneOf(templateID),
		disk("scsi0", 10),
		block("memory", "dedicated = 768"),
		block("network_device", "firewall = true"),
		block("initialization", block("user_account", `password = "secret"`)),
	)
	fresh := named("fresh", 101,
		disk("virtio0", 6, "import_from = proxmox_download_file.image.id"),
		`restart_triggers = { a = "b" }`,
	)
	r.Use(image + clone + fresh).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{
		"bios":       "ovmf",
		"machine":    "q35",
		"cpu":        "host",
		"cores":      "2",
		"keyboard":   "fr",
		"tags":       "base",
		"ciuser":     "ops",
		"scsihw":     "",
		"scsi0":      "discard=on,size=10G",
		"scsi1":      "size=1G",
		"scsi30":     "media=cdrom",
		"ide2":       "",
		"net0":       "tag=7,firewall=1",
		"net1":       "bridge=vmbr0",
		"memory":     "768",
		"balloon":    "768",
		"onboot":     "1",
		"cipassword": "secret",
	})
	r.ExpectConfig(101, map[string]string{"virtio0": "size=6G"})
	r.ExpectRestarts(subjectID, 0)

	r.SetConfig(subjectID, wire.Object{"keyboard": "de", "onboot": false})
	r.Plan().ExpectEmpty()

	r.Reimport(map[string]string{subject: "pve/100", vmType + ".fresh": "pve/101"})
	r.ApplyWithoutWrites().ExpectNoWarning("restart")

	r.Edit("768", "512", `"secret"`, `"another"`).Update()
	r.ExpectConfig(subjectID, map[string]string{
		"balloon":    "512",
		"cipassword": "another",
		"scsi1":      "size=1G",
		"net1":       "bridge=vmbr0",
	})
}

func TestAnotherOriginReplaces(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createTemplate(templateID)
	r.createTemplate(templateID + 1)
	r.Use(subjectWith("started = false", cloneOf(templateID), disk("scsi2", 1))).Apply()
	r.Edit("9000", "9001").TryPlan().ExpectError("would delete its data: scsi2 (local-lvm:vm-100-disk-3):")
	r.Edit("9001", "9000", "size = 1", "size = 1\ndelete_on_remove = true").ApplyWithoutWrites()
	r.Edit("9000", "9001").Apply().ExpectOnly(subject, "replace").ExpectWarning("disks go with it")

	r.Edit("started = false", "template = true").Update()
	r.ExpectConfig(subjectID, map[string]string{"template": "1", "scsi2": "local-lvm:base-100-disk-3"})
	r.Edit("template = true", "template = false").TryPlan().ExpectError("cannot stop being a template")
}

func TestTenClonesLeaveNoOrphans(t *testing.T) {
	t.Parallel()
	r := newRig(t, server.Options{})
	r.createTemplate(templateID)
	// Another client takes an ID between the provider's choice and its request.
	takeID := func() { r.CreateGuest(103, wire.Object{"name": "other"}) }
	r.Sim.Inject(server.Rule{Path: "/clone$", Body: `"newid":103`, Fault: server.Before(takeID)})
	r.Sim.Inject(server.Rule{Path: "/clone$", Body: `"newid":105`, Fault: server.LoseResponse()})
	r.Sim.FailTask("qmclone", "can't lock file '/var/lock/pve-manager/pve-storage-local-lvm' - got timeout")
	r.Use(`resource "` + vmType + `" "test" {
		count     = 10
		node_name = count.index == 0 ? "pve2" : "pve"
		name      = "clone-${count.index}"
		clone { vm_id = 9000 }
	}`).ApplyAndConverge()

	nodes := map[string]string{}
	for _, g := range r.Sim.Guests() {
		nodes[g.Config["name"]] = g.Node
	}
	if len(r.Sim.Guests()) != 12 || len(nodes) != 12 || nodes["clone-0"] != "pve2" || len(r.VolumeIDs("images")) != 11*4 {
		t.Errorf("want ten clones, their template and one other VM, got %v and %q", nodes, r.VolumeIDs("images"))
	}
	r.Destroy()
	r.ExpectConfig(103, map[string]string{"name": "other"})
	r.Sim.Send(http.MethodDelete, r.GuestPath(103, ""), nil)
	r.Sim.Send(http.MethodDelete, r.GuestPath(templateID, ""), nil)
	r.ExpectNothingLeft()
}

func TestGeneratedConfigurationImportsWithNoChange(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createTemplate(templateID)
	r.Use(acctest.ImportBlock(subject, "pve/9000")).Run("plan", "-generate-config-out=generated.tf")
	r.ApplyWithoutWrites().ExpectOnly(subject, "import")
}
