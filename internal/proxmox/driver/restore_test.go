package driver_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func restoreFrom(backup string) string { return fmt.Sprintf("restore { backup_file_id = %q }", backup) }

func diskIn(slot string, more ...string) string {
	return block("disk", append(more, fmt.Sprintf("interface = %q", slot))...)
}

func TestARestoredVMIsACopyOfItsOwn(t *testing.T) {
	r := newRig(t, "qemu")
	source := standaloneDisk + vm("source", "vm_id = 100", `node_name = "pve"`, `description = "100% live: yes"`,
		`restart_group = "db"`, `tags = ["db"]`, "cpu { cores = 3 }", "network_device {}", bootDisk, attachedDisk, userData)
	r.Use(source).Apply()
	r.write(100, "scsi1", "monday")
	tags := r.Sim.MustGuest(100).Config["tags"]
	r.SetConfig(100, wire.Object{"protection": true, "tags": tags + ";virtform-disk-boot-0123456789-0123456789-abcdef"})
	monday := r.backUp(100)
	r.SetConfig(100, wire.Object{"protection": false, "tags": tags})
	r.write(100, "scsi1", "tuesday")
	tuesday := r.backUp(100)
	before, volumes := r.Sim.MustGuest(100), r.GuestVolumes()

	r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/qemu$", Body: "archive", Fault: server.LoseResponse()})
	r.Use(source + vm("test", "vm_id = 101", bothNodes, `name = "staging"`, "protection = false",
		restoreFrom(monday), userData))
	r.ApplyAndConverge()
	r.ExpectConfig(101, map[string]string{
		"name": "staging", "cores": "3", "description": "100% live: yes", "tags": "db",
		"net0": "!" + strings.Split(before.Config["net0"], ",")[0], "smbios1": "!" + before.Config["smbios1"],
	})
	r.expectData(101, map[string]string{"scsi1": "monday"})
	if image := r.volumeIn(101, "ide2"); !strings.Contains(image, "vm-101-cidata") {
		t.Errorf("the copy has the image %q", image)
	}

	r.Edit(bothNodes, bothNodes+"\n"+diskIn("scsi2")).Apply()
	r.Edit(monday, tuesday).TryPlan().ExpectError("would delete its data", "scsi2")
	r.Edit(diskIn("scsi2"), diskIn("scsi2", "delete_on_remove = true")).Apply().ExpectOnly(r.Subject, "replace")
	r.expectData(101, map[string]string{"scsi1": "tuesday"})

	for body, words := range map[string][]string{
		restoreFrom(monday) + "\nclone { vm_id = 100 }":           {"conflicts with clone"},
		restoreFrom(strings.Replace(monday, "qemu", "lxc", 1)):    {"not the backup of a VM"},
		restoreFrom(strings.Replace(monday, "-100-", "-555-", 1)): {"restore.backup_file_id", "has no"},
	} {
		r.Use(source + vm("other", `node_name = "pve"`, body)).TryPlan().ExpectError(words...)
	}

	// This apply destroys the copy, and its restore of another fails.
	r.Sim.FailTask("qmrestore", "no space left on device")
	r.Use(source + vm("other", "vm_id = 102", `node_name = "pve"`, restoreFrom(monday))).TryApply().
		ExpectError("no space left")
	r.ExpectCounts(1, len(volumes))
	r.ExpectVolumesKept(volumes)
	r.ExpectVolumes("iso", r.volumeIn(100, "ide2"))
	r.ExpectConfigUnchanged(before)
}

func TestARestoreByHandOverAVMCostsNoData(t *testing.T) {
	r := newRig(t, "qemu")
	r.Use(standaloneDisk + vm("test", "vm_id = 100", `node_name = "pve"`, "network_device {}", bootDisk, attachedDisk,
		diskIn("scsi2", "backup = false"), "# later", userData)).Apply()
	r.write(100, "scsi0", "saved")
	r.write(100, "scsi1", "saved rows")
	backup := r.backUp(100)
	r.Edit("# later", diskIn("scsi3")+"cpu { cores = 2 }", "size = 4", "size = 5")
	r.Edit("#cloud-config", `#cloud-config\n# edited`).Apply()
	for _, slot := range []string{"scsi0", "scsi1", "scsi2", "scsi3"} {
		r.write(100, slot, "newer")
	}
	image := r.volumeIn(100, "ide2")

	r.Post(100, "/status/stop", nil)
	r.CreateGuest(100, wire.Object{"archive": backup, "force": true})
	ownCopy := r.volumeIn(100, "scsi1")
	r.ApplyAndConverge()
	r.expectData(100, map[string]string{"scsi0": "saved", "scsi1": "newer", "scsi2": "newer", "scsi3": "newer"})
	r.ExpectConfig(100, map[string]string{"description": "", "cores": "2", "scsi0": "size=5G", "ide2": image})
	if r.GuestVolumes()[ownCopy].Data != "saved rows" || !r.Sim.MustGuest(100).Running {
		t.Errorf("the restored copy of the standalone disk is gone, or the VM is down: %v", r.Sim.MustGuest(100))
	}
}

func TestAContainerIsRestoredAsACopyAndByHand(t *testing.T) {
	r := newRig(t, "lxc")
	mount := block("mount_point", `path = "/srv"`, `volume = "local-lvm"`, `size = "2G"`, "backup = true")
	source := container("source", "vm_id = 100", `node_name = "pve"`, fromArchive, mount,
		`network_interface { name = "eth0" }`)
	r.Use(source).Apply()
	r.write(100, "mp0", "saved")
	backup, before := r.backUp(100), r.Sim.MustGuest(100)

	r.write(100, "mp0", "newer")
	r.Post(100, "/status/stop", nil)
	r.CreateGuest(100, wire.Object{"ostemplate": backup, "restore": true, "force": true, "storage": "nas"})
	r.Use(source + container("test", "vm_id = 101", `node_name = "pve2"`, restoreFrom(backup), mount,
		`initialization { hostname = "staging" }`)).ApplyAndConverge()
	for _, id := range []int{100, 101} {
		r.expectData(id, map[string]string{"mp0": "saved"})
	}
	r.ExpectConfig(101, map[string]string{"hostname": "staging", "description": "", "unprivileged": "1", "mp1": ""})
	if restored := r.Sim.MustGuest(101); restored.Config["net0"] == before.Config["net0"] || !restored.Running {
		t.Errorf("the copy has its source's MAC address, or is down: %v", restored)
	}
}
