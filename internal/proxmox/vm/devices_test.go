package vm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestKubernetesVolumesStayAndOtherUnmanagedDevicesGo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(disk("scsi0", 4), block("network_device"))).Apply()
	first := r.CreateVolume(9999, "vm-9999-pvc-0a1b2c3d-1111-2222-3333-444455556666", "1G")
	second := r.CreateVolume(9999, "vm-9999-pvc-0a1b2c3d-1111-2222-3333-444455557777", "1G")
	r.SetConfig(subjectID, wire.Object{"scsi1": first, "scsi2": second})
	r.Plan().ExpectEmpty()

	r.SetConfig(subjectID, wire.Object{"scsi3": "local-lvm:1", "net1": "virtio,bridge=vmbr0"})
	r.Edit("size = 4", "size = 6").Update().
		ExpectWarning("disk[scsi3] detached", "unused disk").
		ExpectWarning("net1").
		ExpectNoWarning("restart")
	r.ExpectConfig(subjectID, map[string]string{
		"scsi0":   "size=6G",
		"scsi1":   first,
		"scsi2":   second,
		"scsi3":   "",
		"unused0": "local-lvm:vm-100-disk-1",
		"net1":    "",
	})

	r.SetConfig(subjectID, wire.Object{"scsi3": "local-lvm:1", "net1": "virtio,bridge=vmbr0"})
	r.Edit("vm_id = 100", "vm_id = 100\nkeep_unmanaged_devices = true").ApplyWithoutWrites()
	r.ExpectRestarts(subjectID, 0)
	r.Destroy().ExpectWarning("deletes its own disks", "unused0 (local-lvm:vm-100-disk-1)", "detached ones too")
	r.ExpectVolumes("images", first, second)
}

func TestForeignDisksOutliveTheVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	byHand := r.CreateVolume(900, "vm-900-data", "1G")
	standalone := `resource "proxmox_disk" "data" {
		node_name    = "pve"
		datastore_id = "local-lvm"
		name         = "data"
		size         = 2
	}
	`
	r.Use(standalone + subjectWith(disk("scsi0", 4),
		block("disk",
			`interface = "scsi1"`,
			"datastore_id = proxmox_disk.data.datastore_id",
			"path_in_datastore = proxmox_disk.data.path_in_datastore",
		),
		block("disk", `interface = "scsi2"`, `path_in_datastore = "vm-900-data"`))).Apply()
	data := r.Attr("proxmox_disk.data", "id")

	r.SetConfig(subjectID, wire.Object{"delete": "scsi1"})
	r.Update().ExpectNoWarning("empty")
	r.Edit("vm_id = 100", "vm_id = 101").Apply().
		ExpectOnly(subject, "replace").
		ExpectWarning("its disks go with it", "vm-100-disk-0")
	r.Plan().ExpectEmpty()
	r.ExpectConfig(101, map[string]string{"scsi1": data + ",size=2G", "scsi2": byHand + ",size=1G"})
	isPowerCut := func(e proxmox.PowerEvent) bool { return e.Action == proxmox.PowerStop }
	if slices.ContainsFunc(r.Sim.PowerEvents(), isPowerCut) {
		t.Errorf("power was cut: %v", r.Sim.PowerEvents())
	}
	r.Use(standalone).Apply()
	r.ExpectVolumes("images", byHand, data)
}

func TestDevicesAreKnownBySlot(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	nic := func(slot, vlan int) string {
		return block("network_device", fmt.Sprintf(`interface = "net%d"`, slot), fmt.Sprint("vlan_id = ", vlan))
	}
	r.Use(subjectWith(
		disk("scsi0", 1),
		disk("scsi1", 2),
		disk("scsi2", 3),
		disk("virtio0", 4),
		nic(0, 10),
		nic(1, 11),
		nic(2, 12),
	)).Apply()
	before := r.Sim.MustGuest(subjectID)

	r.Use(subjectWith(
		disk("virtio0", 4),
		disk("scsi2", 3),
		disk("scsi0", 1),
		disk("scsi1", 2),
		nic(2, 12),
		nic(0, 10),
		nic(1, 11),
	)).ApplyWithoutWrites()

	r.Use(subjectWith(disk("scsi0", 1), disk("scsi2", 3), disk("virtio0", 4), nic(0, 10), nic(2, 12))).
		Update().ExpectWarning("disk[scsi1] detached", "data kept", "frees every volume named with the VM's id")
	r.ExpectConfig(subjectID, map[string]string{"scsi1": "", "net1": "", "unused0": fileOf(before.Config["scsi1"])})
	r.ExpectConfigUnchanged(before, "scsi1", "net1", "unused0")

	r.Edit(disk("scsi0", 1), disk("scsi1", 9, "delete_on_remove = true")).Update().
		ExpectWarning("keeps disk[scsi0]").
		ExpectWarning("no rename")
	r.ExpectConfig(subjectID, map[string]string{
		"scsi0": before.Config["scsi0"],
		"scsi1": "local-lvm:vm-100-disk-4,size=9G",
	})

	r.Edit(disk("scsi1", 9, "delete_on_remove = true"), "").Update().ExpectWarning("disk[scsi1] deleted")
	volume := strings.TrimPrefix(fileOf(before.Config["scsi2"]), "local-lvm:")
	r.Edit(`"scsi2"`, fmt.Sprintf("\"scsi5\"\npath_in_datastore = %q", volume)).Update()
	r.ExpectConfig(subjectID, map[string]string{"scsi2": "", "scsi5": fileOf(before.Config["scsi2"]), "unused1": ""})
	if volumes := r.VolumeIDs("images"); len(volumes) != 4 {
		t.Errorf("want the first four volumes, got %q", volumes)
	}
	r.ExpectRestarts(subjectID, 0)
}

func TestNICsThatWouldShiftAreNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		"started = false",
		block("network_device", "vlan_id = 10"),
		block("network_device", "vlan_id = 11"),
	)).Apply()
	r.Edit(block("network_device", "vlan_id = 10"), "").Plan().
		ExpectWarning("shift", "net1 to net0", "network_device.interface")
}

func TestDriftOfDevicesIsRepairedInPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.Use(subjectWith(
		disk("scsi0", 4),
		disk("scsi1", 1),
		disk("scsi2", 1),
		disk("scsi3", 1),
		disk("scsi4", 1),
		disk("scsi5", 1),
		block("network_device", "vlan_id = 20"),
		block("network_device"),
	)).Apply()
	before := r.Sim.MustGuest(subjectID)

	r.Sim.Send(http.MethodPut, r.GuestPath(subjectID, "/resize"), wire.Object{"disk": "scsi4", "size": "5G"})
	r.Post(subjectID, "/snapshot", wire.Object{"snapname": "before"})
	r.Plan().ExpectEmpty()
	r.Sim.Send(http.MethodDelete, r.GuestPath(subjectID, "/snapshot/before"), nil)

	r.SetConfig(subjectID, wire.Object{"delete": "scsi1", "force": true})
	r.SetConfig(subjectID, wire.Object{
		"delete": "scsi2,net1",
		"net0":   strings.Replace(before.Config["net0"], "tag=20", "tag=30,link_down=1", 1),
	})
	r.SetConfig(subjectID, wire.Object{"scsi9": fileOf(before.Config["scsi2"])})
	r.Post(subjectID, "/move_disk", wire.Object{"disk": "scsi3", "storage": "nas", "delete": true})
	r.Post(subjectID, "/status/suspend", nil)
	r.Update().ExpectWarning("lost disk[scsi1]", "empty").ExpectNoWarning("lost disk[scsi2]").ExpectNoWarning("restart")

	r.ExpectConfigUnchanged(before, "scsi1", "scsi3", "scsi4")
	r.ExpectAttrs(subject, map[string]string{
		"disk.3.datastore_id": "local-lvm",
		"disk.4.size":         "1",
		"disk.4.actual_size":  "5",
	})
	status := r.Sim.Get(r.GuestPath(subjectID, "/status/current")).String("qmpstatus")
	if status != "running" || len(r.VolumeIDs("images")) != 6 {
		t.Errorf("the VM is %s, with the volumes %q", status, r.VolumeIDs("images"))
	}
	r.ExpectRestarts(subjectID, 0)

	r.Edit(disk("scsi0", 4), disk("scsi0", 2), disk("scsi5", 1), disk("scsi5", 1, `file_format = "qcow2"`)).
		TryPlan().ExpectError("shrink", "scsi0").ExpectError("format", "scsi5")
	r.Edit(
		disk("scsi0", 2), disk("scsi0", 4),
		`"qcow2"`, "\"qcow2\"\ndatastore_id = \"nas\"",
		disk("scsi4", 1), disk("scsi4", 3),
	).Update()
	r.ExpectConfig(subjectID, map[string]string{"scsi5": "nas:100/vm-100-disk-0.qcow2", "scsi4": "size=5G"})
}

func TestFirmwareStateChangesInPlace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.Use(subjectWith(`bios = "ovmf"`, block("efi_disk"), block("tpm_state"))).Apply()
	old := fileOf(r.Sim.MustGuest(subjectID).Config["efidisk0"])

	r.Edit("efi_disk {", "efi_disk {\ntype = \"4m\"", "tpm_state {", "tpm_state {\ndatastore_id = \"nas\"").
		Update().ExpectWarning("will restart", "efi_disk", "tpm_state.datastore_id").ExpectWarning("another volume", old)
	r.ExpectConfig(subjectID, map[string]string{
		"efidisk0":  "efitype=4m",
		"unused0":   old,
		"tpmstate0": "nas:100/vm-100-disk-0.raw",
	})
	r.ExpectRestarts(subjectID, 1)
}

func TestMistakesDeleteNoData(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("protection = true", disk("scsi0", 4), disk("scsi1", 2))).Apply()
	r.Sim.ResetRequests()

	r.Edit("vm_id = 100", "vm_id = 101").TryPlan().
		ExpectError("scsi1", "ignore_changes", "proxmox_disk", "tofu taint").ExpectError("protection = false")
	r.Edit("vm_id = 101", "vm_id = 100").TryApply("-destroy").ExpectError("protection = false")
	r.Edit(disk("scsi1", 2), "").TryPlan().ExpectError("protected", "scsi1")
	r.Sim.ExpectNoWrites()

	r.Edit("protection = true", "").Update()
	r.ExpectConfig(subjectID, map[string]string{"scsi1": "", "unused0": "local-lvm:vm-100-disk-1"})
	r.ExpectRestarts(subjectID, 0)
}

func TestIgnoreChangesLeavesDevicesAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		`description = "one"`,
		disk("scsi0", 4),
		disk("scsi1", 1),
		block("cpu", "cores = 1"),
		block("lifecycle", "ignore_changes = [disk, cpu]"),
	)).Apply()
	r.SetConfig(subjectID, wire.Object{"delete": "scsi1", "scsi2": "local-lvm:1", "cores": 3})
	before := r.Sim.MustGuest(subjectID)
	r.Edit(`"one"`, `"two"`).Update()
	r.ExpectConfigUnchanged(before, "description")
}

func TestSlotsThatNeedABootChangeInOneRestart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.Must(r.Sim.PutFile("pve", "local:import/data.raw", []byte("image")))
	r.Use(subjectWith(`restart = "when_required"`, disk("scsi0", 1), block("initialization"))).Apply()

	r.Edit(
		`interface = "scsi0"`, "interface = \"virtio0\"\npath_in_datastore = \"vm-100-disk-0\"",
		block("initialization"),
		block("initialization", `interface = "scsi9"`)+"\n"+disk("sata0", 3, `import_from = "local:import/data.raw"`),
	).Update().
		ExpectWarning("will restart", "disk[virtio0]", "disk[sata0]", "initialization.interface")
	r.ExpectConfig(subjectID, map[string]string{
		"scsi0":   "",
		"virtio0": "local-lvm:vm-100-disk-0",
		"boot":    "order=virtio0",
		"sata0":   "size=3G",
		"ide2":    "",
		"scsi9":   "media=cdrom",
	})
	r.ExpectPending(subjectID)

	// A disk with a queued option is still moved and grown, and the option stays queued.
	r.Edit(`"when_required"`, `"never"`, "size = 3", "size = 3\ncache = \"writeback\"").Update()
	r.Edit("size = 3", "size = 4\ndatastore_id = \"nas\"").Update()
	r.ExpectConfig(subjectID, map[string]string{"sata0": "nas:100/vm-100-disk-0.raw,size=4G,cache=writeback"})
	r.ExpectPending(subjectID, "sata0")
	r.ExpectRestarts(subjectID, 1)
}
