package vm_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	rebuilds  = `on_origin_change = "rebuild"`
	rollsBack = "rollback_on_failure = true"
	badImage  = "bad"
)

// createGolden creates a template whose boot disk holds this text. It also has a data disk.
func (r *rig) createGolden(id int, node, storage, content string) {
	r.T.Helper()
	r.Sim.Send(http.MethodPost, "/nodes/"+node+"/qemu", wire.Object{
		"vmid": id, "name": "image", "scsi0": storage + ":2,iothread=1", "scsi5": storage + ":1", "boot": "order=scsi0",
		"net0": "virtio,bridge=vmbr0", "ide2": storage + ":cloudinit",
	})
	r.Sim.WriteDisk(node, fileOf(r.Sim.MustGuest(id).Config["scsi0"]), content)
	r.Post(id, "/template", nil)
}

// dataIn returns the text on the disk in one of the subject's slots.
func (r *rig) dataIn(slot string) string {
	g, _ := r.Sim.Guest(subjectID)
	return r.GuestVolumes()[fileOf(g.Current[slot])].Data
}

// readyCheck returns a check that passes unless the subject has booted the bad image, or broken is set.
func (r *rig) readyCheck(broken *atomic.Bool) string {
	return r.ReadyCheck(func() bool { return !broken.Load() && r.dataIn("scsi0") != badImage })
}

// expectBootDisk checks what the subject boots from, and that a rebuild has left nothing else.
func (r *rig) expectBootDisk(content string, volumes int) {
	r.T.Helper()
	g := r.Sim.MustGuest(subjectID)
	own := 0
	for _, volume := range r.GuestVolumes() {
		if volume.Owner < templateID {
			own++
		}
	}
	if got := r.dataIn("scsi0"); got != content || own != volumes || g.Config["unused0"]+g.Config["sata5"] != "" {
		r.T.Errorf("want %q among %d volumes, got %q among %d: %v", content, volumes, got, own, g.Config)
	}
	for _, other := range r.Sim.Guests() {
		if other.ID != subjectID && other.ID < templateID {
			r.T.Errorf("guest %d was left behind: %v", other.ID, other.Config)
		}
	}
}

func TestARebuildTakesTheBootDiskOfAnyTemplate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.createGolden(9000, "pve", "local-lvm", "first")
	r.createGolden(9001, "pve", "local-lvm", "second")
	r.createGolden(9002, "pve2", "local-lvm", "remote")
	r.SetConfig(9002, wire.Object{"protection": true})
	r.Use(subjectWith(cloneOf(9000, "full = false"), rebuilds, `tags = ["db"]`)).Apply()
	before := r.Sim.MustGuest(subjectID)
	r.Sim.WriteDisk("pve", fileOf(before.Config["scsi5"]), "data")

	r.Edit("9000", "9001").Update().ExpectWarning("rebuild", fileOf(before.Config["scsi0"]))
	r.expectBootDisk("second", 3)
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "iothread=1,size=2G"})
	r.ExpectRequests(map[string]int{"/9001/clone": 1})
	r.ExpectConfigUnchanged(before, "scsi0", "tags")
	r.ExpectRestarts(subjectID, 1)

	r.Edit("9001", "9002", rebuilds, rebuilds+"\nprotection = true\n"+
		disk("scsi0", 5, `datastore_id = "nas"`, `cache = "writeback"`)).Update()
	r.expectBootDisk("remote", 3)
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "size=5G,cache=writeback,iothread=1,!serial,!local-lvm"})
	r.ExpectRestarts(subjectID, 2)

	r.Edit("9002", "9000").TryPlan().ExpectError("rebuild", "protection = false")
	r.Edit("protection = true", "protection = false\nstarted = false", "size = 5", "size = 3").Update()
	r.expectBootDisk("first", 3)
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "size=3G"})
	if r.dataIn("scsi5") != "data" {
		t.Error("the data disk has lost its data")
	}

	r.SetConfig(subjectID, wire.Object{"scsi0": r.CreateVolume(200, "vm-200-disk-0", "3G")})
	r.Edit("9000", "9001").TryPlan().ExpectError("rebuild", "not its own")
}

func TestARebuildFollowsAnImageThatIsReplacedInTheSameApply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	image := block(`resource "proxmox_download_file" "image"`, `node_name = "pve"`, `datastore_id = "local"`,
		`content_type = "import"`, `url = "https://images.example.com/one.qcow2"`) +
		block(`resource "terraform_data" "image"`, "input = proxmox_download_file.image.id")
	r.Use(image + subjectWith(rebuilds, rollsBack, disk("scsi0", 6, "import_from = terraform_data.image.output"),
		block("initialization", `user_data = "#cloud-config"`))).Apply()
	mark := func() { r.Sim.WriteDisk("pve", fileOf(r.Sim.MustGuest(subjectID).Config["scsi0"]), "used") }
	mark()

	r.Apply("-replace=terraform_data.image").ExpectWarning("may get a rebuild")
	r.expectBootDisk("used", 1)
	r.ExpectRestarts(subjectID, 0)

	r.Edit("one.qcow2", "two.qcow2").ApplyAndConverge()
	r.expectBootDisk("", 1)
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "size=6G"})
	r.ExpectRestarts(subjectID, 1)

	// The engine cannot tell where an imported VM's disk came from.
	mark()
	r.Reimport(map[string]string{subject: "100"})
	r.Edit("two.qcow2", "three.qcow2").ApplyAndConverge()
	r.expectBootDisk("used", 1)
}

func TestAnUnfinishedRebuildKeepsTheLastGoodDisk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createGolden(9000, "pve", "local-lvm", "first")
	r.createGolden(9001, "pve", "local-lvm", badImage)
	r.createGolden(9002, "pve2", "local-lvm", badImage)
	check := r.readyCheck(new(atomic.Bool))
	r.Use(subjectWith(cloneOf(9000), rebuilds, check)).Apply()
	before := r.Sim.MustGuest(subjectID)
	r.Sim.WriteDisk("pve", fileOf(before.Config["scsi0"]), "good")

	r.Sim.FailTask("qmconfig", "no space left on device")
	r.Edit(cloneOf(9000), cloneOf(9001)).TryApply().ExpectError("no space left")
	r.ExpectConfigUnchanged(before)
	r.ExpectRestarts(subjectID, 0)

	r.TryApply().ExpectError("not ready")
	r.Edit(cloneOf(9001), cloneOf(9000), rebuilds, "").Update()
	r.expectBootDisk("good", 3)

	r.Edit(cloneOf(9000), cloneOf(9001), check, check+"\n"+rebuilds).TryApply().ExpectError("not ready")
	r.Edit(cloneOf(9001), cloneOf(9002), rebuilds, rebuilds+"\n"+rollsBack).TryApply().ExpectError("rolled back")
	r.expectBootDisk("good", 3)
	r.ExpectConfigUnchanged(before)

	// A run that is killed while it has a temporary VM leaves that to the destroy.
	r.Sim.Inject(server.Rule{Path: "/move_disk", Nth: 1, Fault: r.Kill(acctest.BeforeEngineActs)})
	r.TryApply()
	r.Destroy()
	r.ExpectCounts(3, 9)
}

func TestARollbackPutsDevicesAndCloudInitBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var broken atomic.Bool
	devices := func(cores int, nic, userData, password string, disks ...string) string {
		return subjectWith(r.readyCheck(&broken), rollsBack, fmt.Sprintf("description = \"%d cores\"", cores),
			block("cpu", fmt.Sprint("cores = ", cores)), block("network_device", fmt.Sprintf("interface = %q", nic)),
			block("initialization", userData, block("user_account", fmt.Sprintf("password = %q", password))),
			strings.Join(disks, ""))
	}
	former := devices(1, "net0", "", "old", disk("scsi0", 2), disk("scsi1", 1, "delete_on_remove = true"))
	r.Use(former).Apply()
	before := r.Sim.MustGuest(subjectID)
	r.Sim.WriteDisk("pve", fileOf(before.Config["scsi1"]), "data")

	broken.Store(true)
	changed := devices(2, "net1", `user_data = "#cloud-config"`, "new", disk("scsi0", 3), disk("scsi2", 1))
	r.Use(changed).TryApply().ExpectError("rolled back").ExpectWarning("scsi2", "detached in its rollback")
	r.ExpectConfigUnchanged(before, "scsi0", "unused1", "cipassword")
	r.ExpectConfig(subjectID, map[string]string{"scsi0": "size=3G", "cipassword": "old"})
	r.ExpectVolumes("iso")
	if r.dataIn("scsi1") != "data" || !r.Sim.MustGuest(subjectID).Running {
		t.Error("the VM does not run with its data")
	}
	r.Use(former).Plan().ExpectEmpty()

	broken.Store(false)
	r.Use(changed).Update()
	r.ExpectCounts(1, 2)
}

func TestASnapshotRollbackByHandCostsNoData(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	const keep = "snapshots_before_restart = 1"
	r.Use(subjectWith(keep, `restart_group = "db"`, r.readyCheck(new(atomic.Bool)), block("cpu", "cores = 1"),
		disk("scsi0", 2, `datastore_id = "local-lvm"`))).Apply()
	r.Edit("cores = 1", "cores = 2", "size = 2", "size = 3", keep, keep+"\n"+disk("scsi1", 1)+
		block("smbios", `serial = "s1"`)+block("efi_disk")+block("initialization")).Update()
	r.Sim.WriteDisk("pve", fileOf(r.Sim.MustGuest(subjectID).Config["scsi1"]), "data")
	before := r.Sim.MustGuest(subjectID)

	name := r.Sim.List(r.GuestPath(subjectID, "/snapshot"))[0].String("name")
	r.Post(subjectID, "/snapshot/"+name+"/rollback", nil)
	r.ExpectConfig(subjectID, map[string]string{"cores": "1", "scsi1": ""})
	r.Update()
	r.ExpectConfigUnchanged(before, "vmgenid", "ide2")
	if r.dataIn("scsi1") != "data" {
		t.Error("the later disk has lost its data")
	}

	config := r.Config
	r.Edit(`"local-lvm"`, `"nas"`).TryPlan().ExpectError("snapshot", name)
	r.Use(config).Edit(keep, keep+"\ntemplate = true").TryPlan().ExpectError("snapshot", name)
	r.Use(config).Edit(keep, "snapshots_before_restart = 0", `"local-lvm"`, `"nas"`+"\n"+`file_format = "raw"`).Update()
	r.Edit("restart = 0", "restart = 1", "cores = 2", "cores = 3").TryPlan().ExpectError("cannot have a snapshot taken")
}

func TestARollbackStartsAGuestOnWhichHAHasGivenUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createGolden(9000, "pve", "local-lvm", "first")
	r.createGolden(9001, "pve", "local-lvm", "second")
	r.Use(subjectWith(cloneOf(9000), rebuilds, rollsBack)).Apply()
	r.Must(r.Sim.ManageWithHA(subjectID))
	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{StartError: "no bootable device"})
	r.Sim.Inject(server.Rule{
		Method: http.MethodPut, Path: "/cluster/ha/resources/",
		Fault: func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
			r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{})
			engine.ServeHTTP(w, req)
		},
	})
	r.Edit("9000", "9001").TryApply().ExpectError("no bootable device", "runs again")
	r.expectBootDisk("first", 3)
	r.Update()
	r.expectBootDisk("second", 3)
}
