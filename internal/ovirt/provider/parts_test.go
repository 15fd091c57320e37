package provider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestSinglePurposeResourcesChangeARunningVMInPlace(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := v2Workspace(t, e)
	config := v2VMConfig(t)
	w.Configure(config).Apply()
	vm, disk := w.Attr("ovirt_vm.web", "id"), w.Attr("ovirt_disk.uploads", "id")

	config = acctest.Edit(t, config, `"virtio"`, `"virtio_scsi"`, "10737418240", `"11GiB"`,
		`name            = "backend"`, "name = \"backend\"\nmac = \"02:00:00:00:00:07\"")
	w.Converge(config).ExpectWarning("unplugged", "disk_interface").ExpectActions(fields{
		"ovirt_disk.uploads": "update", "ovirt_disk_attachment.uploads": "update", "ovirt_nic.backend": "update",
	})
	attachment := e.Get("/vms/" + vm + "/diskattachments/" + disk)
	nic := e.Get("/vms/" + vm + "/nics/" + w.Attr("ovirt_nic.backend", "id"))
	if !attachment.Bool("active") || !nic.Bool("plugged") || e.Restarts(vm) != 0 {
		t.Errorf("%d restarts, attachment %v, NIC %v", e.Restarts(vm), attachment, nic)
	}

	// A disk that someone grew does not count as drift.
	e.Send(http.MethodPut, "/disks/"+disk, wire.Object{"provisioned_size": twentyGiB})
	w.Plan().ExpectEmpty()
	w.Configure(acctest.Edit(t, config, "11GiB", "5GiB")).TryPlan().ExpectError("shrink", "11GiB")
}

func TestAGuestThatIgnoresTheShutdownIsCutOffOnlyWithForceStop(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	e.SetGuest("web", ovirt.Guest{IgnoresACPI: true})
	config := acctest.Edit(t, acctest.File(t, "examples", "resources", "ovirt_vm_start", "resource.tf"), `"2m"`, `"200ms"`)
	w := e.Workspace().Configure(config)
	w.Apply()
	vm := w.Attr("ovirt_vm.web", "id")
	w.TryApply("-destroy").ExpectError("did not shut down", "force_stop")
	if e.History(vm).PowerOffs != 0 {
		t.Fatal("the power was cut without consent")
	}
	w.Configure(acctest.Edit(t, config, `"200ms"`, "\"200ms\"\nforce_stop = true")).Apply()
	w.Destroy("-target=ovirt_vm_start.web")
	if status := e.Get("/vms/" + vm).String("status"); status != "down" {
		t.Errorf("the VM is %s", status)
	}
}

func TestDiskAttachmentsTouchOnlyWhatTheyAreToldTo(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := acctest.File(t, "examples", "resources", "ovirt_disk_attachments", "resource.tf")
	w := e.Workspace()
	w.Configure(config).Apply()
	vm := w.Attr("ovirt_vm.web", "id")
	expect := func(attached, disks int) {
		t.Helper()
		if a, d := e.List("/vms/"+vm+"/diskattachments"), e.List("/disks"); len(a) != attached || len(d) != disks {
			t.Fatalf("%d of %d disks are attached, want %d of %d", len(a), len(d), attached, disks)
		}
	}
	expect(3, 4)
	config = config[:strings.LastIndex(config, "attachment {")] + "}"
	w.Converge(config)
	expect(2, 4)
	w.Converge(config[:len(config)-1] + "remove_unmanaged = true\n}").ExpectWarning("will be deleted")
	expect(1, 3)
}

func TestADiskIsAnImageOrALUN(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.Configure(`resource "ovirt_disk" "d" { size = "1GiB" }`).TryPlan().ExpectError("format", "lun_id")
	w.Converge(`
		resource "ovirt_disk" "d" {
		  alias       = "san"
		  lun_id      = "36001405aaaabbbbccccddddeeeeffff0"
		  lun_address = "192.0.2.7"
		  lun_target  = "iqn.2024-01.test.san:db"
		}`)
	if got := e.Get("/disks/" + w.Attr("ovirt_disk.d", "id")).String("storage_type"); got != "lun" {
		t.Errorf("the disk's storage is %q", got)
	}
	w.Destroy()
}

func TestASnapshotDoesNotReplaceARawDisk(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	config := acctest.File(t, "examples", "resources", "ovirt_disk_attachment", "resource.tf")
	w.Configure(acctest.Edit(t, config, `"cow"`, `"raw"`)).Apply()
	e.Send(http.MethodPost, "/vms/"+w.Attr("ovirt_vm.web", "id")+"/snapshots", wire.Object{"description": "nightly"})
	if format := e.Get("/disks/" + w.Attr("ovirt_disk.uploads", "id")).String("format"); format != "cow" {
		t.Fatalf("the snapshot left the disk %s", format)
	}
	w.Plan().ExpectEmpty()
}

func TestFailedBackgroundWorkGivesTheEnginesReason(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := v2Workspace(t, e).Configure(v2VMConfig(t))
	e.FailNext(ovirt.AddDisk, "The array is full")
	w.TryApply().ExpectError("ovirt_disk", "The array is full")
	e.FailNext(ovirt.StartVM, "No KVM on this host")
	w.TryApply().ExpectError("ovirt_vm_start", "No KVM on this host")
	w.Apply().ExpectOnly("ovirt_vm_start.web", "create")
}
