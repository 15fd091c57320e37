package driver_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

func TestCDDrivesAreIdentifiedBySlot(t *testing.T) {
	r := newRig(t, "qemu")
	for _, name := range []string{"setup", "drivers"} {
		r.Must(r.Sim.PutFile("pve", "local:iso/"+name+".iso", []byte(name)))
	}
	const setup = `cdrom { file_id = "local:iso/setup.iso" }`
	drivers := block("cdrom", `interface = "ide2"`, `file_id = "local:iso/drivers.iso"`)
	r.Use(vm("test", "vm_id = 100", `node_name = "pve"`, bootDisk, setup, drivers, userData)).Apply()
	want := map[string]string{"ide3": "local:iso/setup.iso", "ide2": "local:iso/drivers.iso", "boot": "order=ide3;scsi0"}
	r.ExpectConfig(100, want)

	delete(want, "boot") // The engine adds a drive that someone edits to the boot order.
	r.SetConfig(100, wire.Object{"ide2": "none,media=cdrom"})
	r.Update()
	r.ExpectConfig(100, want)
	r.ExpectRestarts(100, 0)
	r.Reimport(map[string]string{r.Subject: "100"})
	r.ApplyWithoutWrites()

	r.Edit(setup, "").Update()
	r.ExpectConfig(100, map[string]string{"ide3": "", "ide2": "local:iso/drivers.iso"})
	r.Edit(drivers, setup+"\n"+setup).TryPlan().ExpectError("ide3", "a slot of its own")
}

func TestADiskIsImportedFromAnOVA(t *testing.T) {
	r := newRig(t, "qemu")
	r.Sim.Send(http.MethodPut, "/storage/local", wire.Object{"content": "import,iso,vztmpl"})
	r.Sim.Send(http.MethodPost, "/nodes/pve/storage/local/download-url", wire.Object{
		"content": "import", "filename": "app.ova", "url": "https://images.example/app.ova",
	})
	const image = `import_from = "local:import/app.ova/disk1.vmdk"`
	r.Use(vm("test", "vm_id = 100", bothNodes, diskIn("scsi0", image, "size = 4"), "# later")).Apply()
	r.Edit("# later", diskIn("scsi1", image, `datastore_id = "nas"`)).Update()
	r.ExpectConfig(100, map[string]string{"scsi0": "local-lvm:vm-100-disk-0,size=4G"})
	if volume := r.volumeIn(100, "scsi1"); !strings.HasSuffix(volume, ".qcow2") {
		t.Errorf("the disk on a storage of files is %s", volume)
	}

	r.Use(vm("other", `node_name = "pve"`, diskIn("scsi0", image)))
	r.Sim.Send(http.MethodPut, "/storage/nas", wire.Object{"content": "iso"})
	r.TryPlan().ExpectError("from an OVA", "content images")
	r.Edit("/disk1.vmdk", "").TryPlan().ExpectError("whole appliance")
}
