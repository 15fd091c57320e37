package vm_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const keepsBootDisk = "keeps its boot disk"

func TestAnEditedURLRebuildsOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	// The default boot order puts the empty data disk first.
	r.Use(block(`resource "proxmox_download_file" "image"`, `node_name = "pve"`, `datastore_id = "local"`,
		`content_type = "import"`, `url = "https://images.example.com/v1/one.qcow2"`) +
		subjectWith(rebuilds, disk("scsi0", 1), disk("virtio0", 6, "import_from = proxmox_download_file.image.id"))).Apply()
	for _, slot := range []string{"scsi0", "virtio0"} {
		r.Sim.WriteDisk("pve", fileOf(r.Sim.MustGuest(subjectID).Config[slot]), "used")
	}

	r.Edit("/v1/", "/v2/").Apply().ExpectWarning(keepsBootDisk, "local:import/one.qcow2", "file_name")
	r.ExpectRestarts(subjectID, 0)
	r.Edit("content_type", "upload_timeout = 99\ncontent_type").Plan().ExpectNoWarning()

	r.Edit("one.qcow2", "two.qcow2").Apply().ExpectWarning("will get a rebuild", "virtio0").ExpectNoWarning(keepsBootDisk)
	r.Plan().ExpectEmpty().ExpectNoWarning()
	r.ExpectVolumes("import", "local:import/two.qcow2")
	if r.dataIn("virtio0") != "" || r.dataIn("scsi0") != "used" {
		t.Errorf("want only the boot disk replaced, got %v", r.GuestVolumes())
	}
}

func TestATemplateThatIsReplacedUnderItsIDGetsAWarning(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const image = vmType + ".image"
	r.Use(block(`resource "`+vmType+`" "image"`, `node_name = "pve"`, "template = true", disk("scsi0", 1)) +
		block(`resource "`+vmType+`" "test"`, `node_name = "pve"`, "vm_id = 200", rebuilds,
			block("clone", "vm_id = "+image+".vm_id"))).Apply()

	// The new template gets the id that the old one has just freed.
	r.Apply("-replace="+image).ExpectWarning(keepsBootDisk, "VM 100 is replaced", "vm_id of its own")
	r.ExpectRestarts(200, 0)
}

func TestARebuildNeverGuessesWhichDiskOfACloneBoots(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.CreateGuest(9000, wire.Object{"scsi0": "local-lvm:1", "virtio0": "local-lvm:2", "boot": "order=scsi0;virtio0"})
	r.Post(9000, "/template", nil)
	r.createGolden(9001, "pve", "local-lvm", "second")
	r.Use(subjectWith(cloneOf(9000), rebuilds)).Apply()
	r.Sim.WriteDisk("pve", fileOf(r.Sim.MustGuest(subjectID).Config["scsi0"]), "data")

	r.Edit("9000", "9001").TryPlan().ExpectError("scsi0, virtio0", "boot_order")
	r.Edit("9001", "9000", rebuilds, rebuilds+"\n"+`boot_order = ["virtio0", "scsi0"]`).Apply()
	r.Edit("9000", "9001").Update()
	if r.dataIn("virtio0") != "second" || r.dataIn("scsi0") != "data" {
		t.Errorf("want only the boot disk replaced, got %v", r.GuestVolumes())
	}
}

func TestWhatOnlyAPrunedSnapshotHeldIsReleased(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.Use(subjectWith("snapshots_before_restart = 1", "migrate = true", block("cpu", "cores = 1"),
		disk("scsi0", 2, `datastore_id = "local-lvm"`), block("initialization", `user_data = "#cloud-config\n#a"`))).Apply()
	expectImages := func(want int) {
		t.Helper()
		if got := r.VolumeIDs("iso"); len(got) != want {
			t.Errorf("want %d cloud-init images, got %q", want, got)
		}
	}
	r.Edit("cores = 1", "cores = 2", "#a", "#b").Apply()
	expectImages(2)
	r.Edit("cores = 2", "cores = 3", "#b", "#c").Apply()
	expectImages(2)
	r.Edit("cores = 3", "cores = 4").Update()
	expectImages(1)

	// The repair of a move cannot delete its source while a snapshot holds that.
	r.Sim.WriteDisk("pve", fileOf(r.Sim.MustGuest(subjectID).Config["scsi0"]), "data")
	r.Post(subjectID, "/move_disk", wire.Object{"disk": "scsi0", "storage": "nas", "format": "qcow2"})
	r.Post(subjectID, "/snapshot", wire.Object{"snapname": "moved"})
	r.Update().ExpectWarning("has not deleted nas:", `"moved"`)
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "!nas:"})
	r.Sim.Send(http.MethodDelete, r.GuestPath(subjectID, "/snapshot/moved"), nil)

	// A snapshot that the same apply prunes does not keep the VM on its node.
	r.Edit(`"pve"`, `"pve2"`).TryPlan().ExpectError("cannot migrate", "snapshots_before_restart = 0")
	r.Edit("restart = 1", "restart = 0").Update()
	r.ExpectNode(subjectID, "pve2")
	if r.dataIn("scsi0") != "data" {
		t.Error("the disk has lost its data")
	}
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestATemporaryVMThatIsMadeLateIsNotLeftBehind(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createGolden(9000, "pve", "local-lvm", "first")
	r.createGolden(9001, "pve2", "local-lvm", "second")
	r.Use(subjectWith(cloneOf(9000), rebuilds)).Apply()
	// The engine acts when the provider asks for the id. If the provider first sends the request again, the
	// engine acts after the apply.
	actNow := server.Before(func() {
		r.Sim.Jobs.FastForward()
		r.Sim.WaitIdle()
	})
	late := func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
		read := r.Sim.Inject(server.Rule{Path: "/nextid$", Fault: actNow})
		r.Sim.Inject(server.Rule{Path: "/clone$", Fault: server.Before(read.Remove)})
		r.Sim.CarryOutLate(time.Hour)(w, req, engine)
	}
	// The engine refuses the first request, which asks for a clone straight onto the other node.
	r.Sim.Inject(server.Rule{Path: "/clone$", Nth: 2, Fault: late})
	r.Edit(cloneOf(9000), cloneOf(9001)).Apply()
	r.Sim.Jobs.FastForward()
	r.Sim.WaitIdle()
	if guests := r.Sim.Guests(); len(guests) != 3 || r.dataIn("scsi0") != "second" {
		t.Errorf("want the two templates and the rebuilt VM, and got %+v", guests)
	}
}
