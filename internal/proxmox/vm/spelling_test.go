package vm_test

import (
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/transport/wire"
)

// Modules pass "" for what their caller left out.
func TestBlankValuesAreLeftToTheEngine(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`hotplug = ""`, `mac_addresses = ["BC:24:11:00:00:01"]`, block("cpu", `type = ""`), block("smbios", `uuid = ""`),
		block("network_device", `mac_address = ""`), block("initialization", `datastore_id = ""`))).
		Apply().ExpectWarning("mac_addresses has no effect")
	r.Plan().ExpectEmpty()
	before := r.sim.MustGuest(subjectID)
	r.edit(`hotplug = ""`, "hotplug = \"\"\ndescription = \"edited\"").update()
	r.expectSame(before, "description")
	r.expectRestarts(subjectID, 0)

	r.edit(`mac_address = ""`, `mac_address = "BC:24:11:00:00:02"`, `hotplug = ""`, `hotplug = "network"`).update()
	r.edit(`"BC:24:11:00:00:02"`, `""`, `hotplug = "network"`, `hotplug = ""`).update()
	r.expect(subjectID, map[string]string{"net0": "virtio=BC:24:11:00:00:02", "hotplug": ""})
}

func TestWindowsKeepsTheMachineVersionThatTheEnginePins(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`machine = "q35"`, block("operating_system", `type = "win11"`)) + named("plain", 101, block("operating_system", `type = "win10"`))).Apply()
	r.Plan().ExpectEmpty()
	r.expect(subjectID, map[string]string{"machine": "pc-q35-10.0"})
	r.expect(101, map[string]string{"machine": "pc-i440fx-10.0"})

	r.reimport(map[string]string{subject: "pve/100"})
	r.applyQuietly()

	r.edit(`"q35"`, `"pc-q35-9.0"`).update()
	r.edit(`"win10"`, `"l26"`).Apply()
	r.Plan().ExpectEmpty()
	r.expect(subjectID, map[string]string{"machine": "pc-q35-9.0"})
	r.expect(101, map[string]string{"machine": ""})
	r.expectRestarts(101, 1)
}

func TestCloudInitMakesWayForADeclaredDrive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	drive := block("cdrom", `interface = "ide2"`, `file_id = "none"`)
	r.makeVM(900, wire.Object{"ide2": "local-lvm:cloudinit"})
	clone := named("clone", 101, block("clone", "vm_id = 900"), "initialization {}", drive)
	r.use(subjectWith("initialization {}") + clone).Apply()
	r.use(subjectWith("initialization {}", drive) + clone).update()
	r.expect(subjectID, map[string]string{"ide2": "none", "ide0": "local-lvm:vm-100-cloudinit"})
	r.expect(101, map[string]string{"ide2": "none", "ide0": "local-lvm:vm-101-cloudinit"})
}

func TestUnknownCloudInitValuesMayTurnOutEitherWay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.Send(http.MethodPut, "/storage/local", wire.Object{"content": "iso,images"})
	r.use(subjectWith() + named("moved", 101, "initialization {}")).Apply()
	r.use(`resource "terraform_data" "late" { input = { text = "", storage = "local" } }` + "\n" +
		subjectWith(block("initialization", "user_data = terraform_data.late.output.text")) +
		named("moved", 101, block("initialization", "datastore_id = terraform_data.late.output.storage"))).Apply()
	r.Plan().ExpectEmpty()
	r.expect(subjectID, map[string]string{"ide2": "local-lvm:vm-100-cloudinit"})
	r.expect(101, map[string]string{"ide2": "local:101/vm-101-cloudinit.qcow2"})
}
