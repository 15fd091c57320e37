package vm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestRestartsArePlannedAndPendingDriftIsDrift(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		`restart = "when_required"`,
		block("cpu", "cores = 1"),
		block("memory", "dedicated = 1024"),
		disk("scsi0", 4),
		block("network_device"),
	)).Apply()

	r.Edit("cores = 1", "cores = 2", "1024", "2048", "size = 4", "size = 5\ncache = \"writeback\"").
		Update().ExpectWarning("will restart", "cpu.cores", "memory.dedicated", "disk[scsi0].cache")
	r.ExpectRestarts(subjectID, 1)
	r.ExpectPending(subjectID)
	r.ExpectAttrs(subject, map[string]string{"restart_count": "1", "pending_changes": "[]"})

	// Of the changes that were queued by hand, those to declared values are reverted and the others stay.
	r.SetConfig(subjectID, wire.Object{
		"cores":     8,
		"acpi":      false,
		"localtime": true,
		"delete":    "memory",
		"sata1":     "local-lvm:1",
	})
	r.Update().ExpectNoWarning("restart")
	r.ExpectPending(subjectID, "localtime")
	r.ExpectAttrs(subject, map[string]string{"restart_count": "1", "pending_changes": `["localtime"]`})
	r.SetConfig(subjectID, wire.Object{"revert": "localtime"})

	r.Edit(`"when_required"`, `"never"`, "cores = 2", "cores = 4").Update().
		ExpectWarning("wait for a restart", "cpu.cores")
	r.ExpectAttrs(subject, map[string]string{"restart_count": "1", "pending_changes": `["cpu.cores"]`})
	r.Edit(`"never"`, `"when_required"`).ApplyWithoutWrites().ExpectNoWarning("restart")
	r.Edit("cores = 4", "cores = 2").Update().ExpectNoWarning("restart")
	r.ExpectPending(subjectID)
	r.ExpectRestarts(subjectID, 1)

	// Someone changes a value by hand and reboots, so the repair needs a restart.
	r.SetConfig(subjectID, wire.Object{"memory": 512})
	r.Post(subjectID, "/status/reboot", nil)
	r.Sim.WaitIdle()
	r.Update().ExpectWarning("will restart", "memory.dedicated")
	r.ExpectRestarts(subjectID, 3)
}

func TestHotPluggingRestartsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		`hotplug = "disk,network,usb,memory,cpu"`,
		block("cpu", "cores = 4", "hotplugged = 1", "numa = true"),
		block("memory", "dedicated = 1024"),
		block("operating_system", `type = "l26"`),
		disk("scsi0", 4),
		block("network_device"),
	)).Apply()
	r.Edit(
		"hotplugged = 1", "hotplugged = 3",
		"1024", "2048",
		disk("scsi0", 4), disk("scsi0", 5)+"\n"+disk("virtio1", 1)+"\n"+block("network_device", "vlan_id = 5"),
	).Update().
		ExpectNoWarning("restart")
	r.ExpectPending(subjectID)
	r.ExpectConfig(subjectID, map[string]string{
		"vcpus":   "3",
		"memory":  "2048",
		"virtio1": "size=1G",
		"net1":    "bridge=vmbr0",
	})

	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{KeepsDevices: true})
	r.Edit(block("network_device"), "").Update().ExpectWarning("waits for a restart", "net1")
	r.ExpectRestarts(subjectID, 0)
}

func TestApplyNeverRestartsUnannounced(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("started = false", block("cpu", "cores = 1"))).Apply()
	r.Edit("cores = 1", "cores = 2").Plan().ExpectNoWarning()
	r.Post(subjectID, "/status/start", nil)
	r.ApplyPlan().ExpectWarning("restart", "cpu.cores")
	r.ExpectPending(subjectID, "cores")
	r.ExpectRestarts(subjectID, 0)
}

func TestUnknownValuesLeaveTheRestartOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(`resource "terraform_data" "later" { input = { cores = 1, text = "a", size = 4 } }
	` + subjectWith(
		"description = terraform_data.later.output.text",
		block("cpu", "cores = terraform_data.later.output.cores"),
		block("disk", `interface = "scsi0"`, "size = terraform_data.later.output.size"),
		`dynamic "network_device" {`,
		"for_each = range(terraform_data.later.output.cores)",
		block("content"),
		"}",
	)).Apply()

	plan := r.Edit(`"a"`, `"b"`, "size = 4", "size = 5").Plan().
		ExpectWarning("may restart", "cpu.cores").
		ExpectNoWarning("description")
	if unknown := fmt.Sprint(plan.Change(subject).AfterUnknown); !strings.Contains(unknown, "restart_count:true") {
		t.Errorf("restart_count is known: %s", unknown)
	}
	r.ApplyPlan()
	r.ExpectRestarts(subjectID, 0)
	r.Edit("cores = 1", "cores = 2").ApplyAndConverge()
	r.ExpectConfig(subjectID, map[string]string{"cores": "2", "scsi0": "size=5G", "net1": "bridge=vmbr0"})
	r.ExpectRestarts(subjectID, 1)
}

func TestAGuestThatIgnoresThePowerButtonNeedsForceStop(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{IgnoresACPI: true})
	r.Use(subjectWith(`shutdown_timeout = "1s"`, block("cpu", "cores = 1"))).Apply()
	r.Edit("cores = 1", "cores = 2").TryApply().ExpectError("force_stop", "shutdown_timeout")
	r.ExpectRestarts(subjectID, 0)

	r.Edit("cores = 2", "cores = 1").Plan().ExpectOnly(subject, "update").ExpectNoWarning("restart")

	// The restart is still owed, although the engine has stored the change.
	r.Edit("cores = 1", "cores = 2", `"1s"`, "\"1s\"\nforce_stop = true").Update().
		ExpectWarning("will restart", "cpu.cores")
	r.ExpectRestarts(subjectID, 1)
	r.ExpectPending(subjectID)
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestARestartGroupGoesOneAtATimeAndStopsAtAFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.SetBehaviour(proxmox.AllGuests, proxmox.Behaviour{AgentDelay: 100 * time.Millisecond})
	config := ""
	for id := 100; id < 103; id++ {
		config += named(fmt.Sprint("vm", id), id,
			`restart_group = "web"`,
			`restart_triggers = { kernel = "6.1" }`,
			block("agent", "enabled = true"),
			disk("scsi0", 1),
			block("network_device"),
		)
	}
	r.Use(config).Apply()
	booted := len(r.Sim.PowerEvents())

	r.Edit("6.1", "6.2").Apply().ExpectWarning("vm101", "will restart", "restart_triggers")
	events := r.Sim.PowerEvents()[booted:]
	for pair := range slices.Chunk(events, 2) {
		if len(events) != 6 || pair[0].VMID != pair[1].VMID {
			t.Fatalf("want three restarts in turn, got %v", events)
		}
	}
	if events[2].Time.Sub(events[1].Time) < 100*time.Millisecond {
		t.Errorf("the second went down before the first had an address: %v", events)
	}

	r.Sim.FailTask("qmstart", "no memory left")
	r.Edit("6.2", "6.3").TryApply().ExpectError("no memory left").ExpectError("was not restarted", "restart_group")
	if down := len(r.Sim.PowerEvents()) - booted - len(events); down != 2 {
		t.Errorf("want one shutdown, the start that is tried again, and nothing more, got %d events", down)
	}
	r.ApplyAndConverge()
	for id := 100; id < 103; id++ {
		r.ExpectRestarts(id, 2)
	}
}

func TestLateAddressIsAwaitedAndAMissingOneWarns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.SetBehaviour(100, proxmox.Behaviour{AgentDelay: 300 * time.Millisecond})
	r.Sim.SetBehaviour(101, proxmox.Behaviour{SilentAgent: true})
	devices := []string{
		disk("scsi0", 1),
		block("network_device"),
		block("initialization", block("ip_config", block("ipv4", `address = "192.0.2.7/24"`))),
	}
	r.Use(subjectWith(append(devices, block("agent", "enabled = true"))...)+
		named("silent", 101, append(devices, block("agent", "enabled = true", `timeout = "200ms"`))...)+
		`resource "terraform_data" "record" { input = `+subject+`.ip_address }`).
		Apply().ExpectWarning(`"silent"`, "an address", "200ms")
	r.ExpectAttrs("terraform_data.record", map[string]string{"output.value": "192.0.2.7"})
	r.ExpectAttrs(subject, map[string]string{"ipv4_addresses.0.0": "127.0.0.1", "ipv4_addresses.1.0": "192.0.2.7"})
	r.ExpectAttrs(vmType+".silent", map[string]string{"ip_address": "", "mac_addresses.#": "1"})

	r.Sim.SetBehaviour(100, proxmox.Behaviour{SilentAgent: true})
	r.Sim.WaitForRequests() // The wait's timeout may have cut one off.
	r.Sim.ResetRequests()
	r.Plan().ExpectEmpty()
	if asked := r.CountRequests("/agent/"); asked != 2 {
		t.Errorf("two silent agents were asked %d times", asked)
	}
}

func TestStoppingDoesNotCarryOutAQueuedRemoval(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("started = true", disk("scsi0", 1), disk("sata1", 1), block("initialization"))).Apply()
	before := r.Sim.MustGuest(subjectID)
	r.SetConfig(subjectID, wire.Object{"delete": "sata1,ide2", "force": true})
	r.Edit("started = true", "started = false").Update().ExpectNoWarning("lost")
	r.ExpectConfigUnchanged(before, "ide2")
	r.ExpectConfig(subjectID, map[string]string{"ide2": before.Config["ide2"]})
}
