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
	r.Use(subjectWith(
		`hotplug = ""`,
		`mac_addresses = ["BC:24:11:00:00:01"]`,
		block("cpu", `type = ""`),
		block("smbios", `uuid = ""`),
		block("network_device", `mac_address = ""`),
		block("initialization", `datastore_id = ""`),
	)).Apply().
		ExpectWarning("mac_addresses has no effect")
	r.Plan().ExpectEmpty()
	before := r.Sim.MustGuest(subjectID)
	r.Edit(`hotplug = ""`, "hotplug = \"\"\ndescription = \"edited\"").Update()
	r.ExpectConfigUnchanged(before, "description")
	r.ExpectRestarts(subjectID, 0)

	r.Edit(`mac_address = ""`, `mac_address = "BC:24:11:00:00:02"`, `hotplug = ""`, `hotplug = "network"`).Update()
	r.Edit(`"BC:24:11:00:00:02"`, `""`, `hotplug = "network"`, `hotplug = ""`).Update()
	r.ExpectConfig(subjectID, map[string]string{"net0": "virtio=BC:24:11:00:00:02", "hotplug": ""})
}

func TestWindowsKeepsTheMachineVersionThatTheEnginePins(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	plain := named("plain", 101, block("operating_system", `type = "win10"`))
	r.Use(subjectWith(`machine = "q35"`, block("operating_system", `type = "win11"`)) + plain).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{"machine": "pc-q35-10.0"})
	r.ExpectConfig(101, map[string]string{"machine": "pc-i440fx-10.0"})

	r.Reimport(map[string]string{subject: "pve/100"})
	r.ApplyWithoutWrites()

	r.Edit(`"q35"`, `"pc-q35-9.0"`).Update()
	r.Edit(`"win10"`, `"l26"`).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{"machine": "pc-q35-9.0"})
	r.ExpectConfig(101, map[string]string{"machine": ""})
	r.ExpectRestarts(101, 1)
}

func TestCloudInitMakesWayForADeclaredDrive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	drive := block("cdrom", `interface = "ide2"`, `file_id = "none"`)
	r.CreateGuest(900, wire.Object{"ide2": "local-lvm:cloudinit"})
	clone := named("clone", 101, block("clone", "vm_id = 900"), "initialization {}", drive)
	r.Use(subjectWith("initialization {}") + clone).Apply()
	r.Use(subjectWith("initialization {}", drive) + clone).Update()
	r.ExpectConfig(subjectID, map[string]string{"ide2": "none", "ide0": "local-lvm:vm-100-cloudinit"})
	r.ExpectConfig(101, map[string]string{"ide2": "none", "ide0": "local-lvm:vm-101-cloudinit"})
}

func TestUnknownCloudInitValuesMayTurnOutEitherWay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.Send(http.MethodPut, "/storage/local", wire.Object{"content": "iso,images"})
	r.Use(subjectWith() + named("moved", 101, "initialization {}")).Apply()
	r.Use(`resource "terraform_data" "late" { input = { text = "", storage = "local" } }` + "\n" +
		subjectWith(block("initialization", "user_data = terraform_data.late.output.text")) +
		named("moved", 101, block("initialization", "datastore_id = terraform_data.late.output.storage"))).ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{"ide2": "local-lvm:vm-100-cloudinit"})
	r.ExpectConfig(101, map[string]string{"ide2": "local:101/vm-101-cloudinit.qcow2"})
}
