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

func TestS18S21RestartsArePlannedAndPendingDriftIsDrift(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`restart = "when_required"`, block("cpu", "cores = 1"), block("memory", "dedicated = 1024"), disk("scsi0", 4), block("network_device"))).Apply()

	r.edit("cores = 1", "cores = 2", "1024", "2048", "size = 4", "size = 5\ncache = \"writeback\"").
		update().ExpectWarning("will restart", "cpu.cores", "memory.dedicated", "disk[scsi0].cache")
	r.expectRestarts(subjectID, 1)
	r.expectPending(subjectID)
	r.ExpectAttrs(subject, map[string]string{"restart_count": "1", "pending_changes": "[]"})

	// Queued by hand: declared values are taken back, and others stay queued.
	r.set(subjectID, wire.Object{"cores": 8, "acpi": false, "localtime": true, "delete": "memory", "sata1": "local-lvm:1"})
	r.update().ExpectNoWarning("restart")
	r.expectPending(subjectID, "localtime")
	r.ExpectAttrs(subject, map[string]string{"restart_count": "1", "pending_changes": `["localtime"]`})
	r.set(subjectID, wire.Object{"revert": "localtime"})

	r.edit(`"when_required"`, `"never"`, "cores = 2", "cores = 4").update().ExpectWarning("wait for a restart", "cpu.cores")
	r.ExpectAttrs(subject, map[string]string{"restart_count": "1", "pending_changes": `["cpu.cores"]`})
	r.edit(`"never"`, `"when_required"`).applyQuietly().ExpectNoWarning("restart")
	r.edit("cores = 4", "cores = 2").update().ExpectNoWarning("restart")
	r.expectPending(subjectID)
	r.expectRestarts(subjectID, 1)

	// Changed by hand, and booted into.
	r.set(subjectID, wire.Object{"memory": 512})
	r.post(subjectID, "/status/reboot", nil)
	r.sim.WaitIdle()
	r.update().ExpectWarning("will restart", "memory.dedicated")
	r.expectRestarts(subjectID, 3)
}

func TestS20HotPluggingRestartsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith(`hotplug = "disk,network,usb,memory,cpu"`, block("cpu", "cores = 4", "hotplugged = 1", "numa = true"),
		block("memory", "dedicated = 1024"), block("operating_system", `type = "l26"`), disk("scsi0", 4), block("network_device"))).Apply()
	r.edit("hotplugged = 1", "hotplugged = 3", "1024", "2048", disk("scsi0", 4), disk("scsi0", 5)+"\n"+disk("virtio1", 1)+"\n"+block("network_device", "vlan_id = 5")).
		update().ExpectNoWarning("restart")
	r.expectPending(subjectID)
	r.expect(subjectID, map[string]string{"vcpus": "3", "memory": "2048", "virtio1": "size=1G", "net1": "bridge=vmbr0"})

	r.sim.SetBehaviour(subjectID, proxmox.Behaviour{KeepsDevices: true})
	r.edit(block("network_device"), "").update().ExpectWarning("waits for a restart", "net1")
	r.expectRestarts(subjectID, 0)
}

func TestApplyNeverRestartsUnannounced(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith("started = false", block("cpu", "cores = 1"))).Apply()
	r.edit("cores = 1", "cores = 2").Plan().ExpectNoWarning()
	r.post(subjectID, "/status/start", nil)
	r.ApplyPlan().ExpectWarning("restart", "cpu.cores")
	r.expectPending(subjectID, "cores")
	r.expectRestarts(subjectID, 0)
}

func TestUnknownValuesLeaveTheRestartOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(`resource "terraform_data" "later" { input = { cores = 1, text = "a", size = 4 } }
	` + subjectWith("description = terraform_data.later.output.text", block("cpu", "cores = terraform_data.later.output.cores"),
		block("disk", `interface = "scsi0"`, "size = terraform_data.later.output.size"),
		`dynamic "network_device" {`, "for_each = range(terraform_data.later.output.cores)", block("content"), "}")).Apply()

	plan := r.edit(`"a"`, `"b"`, "size = 4", "size = 5").Plan().ExpectWarning("may restart", "cpu.cores").ExpectNoWarning("description")
	if unknown := fmt.Sprint(plan.Change(subject).AfterUnknown); !strings.Contains(unknown, "restart_count:true") {
		t.Errorf("restart_count is known: %s", unknown)
	}
	r.ApplyPlan()
	r.expectRestarts(subjectID, 0)
	r.edit("cores = 1", "cores = 2").Apply()
	r.Plan().ExpectEmpty()
	r.expect(subjectID, map[string]string{"cores": "2", "scsi0": "size=5G", "net1": "bridge=vmbr0"})
	r.expectRestarts(subjectID, 1)
}

func TestS22AGuestThatIgnoresThePowerButton(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.SetBehaviour(subjectID, proxmox.Behaviour{IgnoresACPI: true})
	r.use(subjectWith(`shutdown_timeout = "1s"`, block("cpu", "cores = 1"))).Apply()
	r.edit("cores = 1", "cores = 2").TryApply().ExpectError("force_stop", "shutdown_timeout")
	r.expectRestarts(subjectID, 0)

	r.edit("cores = 2", "cores = 1").Plan().ExpectOnly(subject, "update").ExpectNoWarning("restart")

	// The restart is still owed, although the engine has stored the change.
	r.edit("cores = 1", "cores = 2", `"1s"`, "\"1s\"\nforce_stop = true").update().ExpectWarning("will restart", "cpu.cores")
	r.expectRestarts(subjectID, 1)
	r.expectPending(subjectID)
	r.Destroy()
	r.expectNothingLeft()
}

func TestARestartGroupGoesOneAtATimeAndStopsAtAFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.SetBehaviour(proxmox.AllGuests, proxmox.Behaviour{AgentDelay: 100 * time.Millisecond})
	config := ""
	for id := 100; id < 103; id++ {
		config += named(fmt.Sprint("vm", id), id, `restart_group = "web"`, `restart_triggers = { kernel = "6.1" }`, block("agent", "enabled = true"), disk("scsi0", 1), block("network_device"))
	}
	r.use(config).Apply()
	booted := len(r.sim.PowerEvents())

	r.edit("6.1", "6.2").Apply().ExpectWarning("vm101", "will restart", "restart_triggers")
	events := r.sim.PowerEvents()[booted:]
	for pair := range slices.Chunk(events, 2) {
		if len(events) != 6 || pair[0].VMID != pair[1].VMID {
			t.Fatalf("want three restarts in turn, got %v", events)
		}
	}
	if events[2].Time.Sub(events[1].Time) < 100*time.Millisecond {
		t.Errorf("the second went down before the first had an address: %v", events)
	}

	r.sim.FailTask("qmstart", "no memory left")
	r.edit("6.2", "6.3").TryApply().ExpectError("no memory left").ExpectError("was not restarted", "restart_group")
	if down := len(r.sim.PowerEvents()) - booted - len(events); down != 2 {
		t.Errorf("want one shutdown, the start that is tried again, and nothing more, got %d events", down)
	}
	r.Apply()
	r.Plan().ExpectEmpty()
	for id := 100; id < 103; id++ {
		r.expectRestarts(id, 2)
	}
}

func TestS33S35Addresses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.SetBehaviour(100, proxmox.Behaviour{AgentDelay: 300 * time.Millisecond})
	r.sim.SetBehaviour(101, proxmox.Behaviour{SilentAgent: true})
	devices := []string{disk("scsi0", 1), block("network_device"), block("initialization", block("ip_config", block("ipv4", `address = "192.0.2.7/24"`)))}
	r.use(subjectWith(append(devices, block("agent", "enabled = true"))...)+
		named("silent", 101, append(devices, block("agent", "enabled = true", `timeout = "200ms"`))...)+
		`resource "terraform_data" "record" { input = `+subject+`.ip_address }`).
		Apply().ExpectWarning(`"silent"`, "an address", "200ms")
	r.ExpectAttrs("terraform_data.record", map[string]string{"output.value": "192.0.2.7"})
	r.ExpectAttrs(subject, map[string]string{"ipv4_addresses.0.0": "127.0.0.1", "ipv4_addresses.1.0": "192.0.2.7"})
	r.ExpectAttrs(vmType+".silent", map[string]string{"ip_address": "", "mac_addresses.#": "1"})

	r.sim.SetBehaviour(100, proxmox.Behaviour{SilentAgent: true})
	r.sim.ResetRequests()
	r.Plan().ExpectEmpty()
	if asked := r.count("/agent/"); asked != 2 {
		t.Errorf("two silent agents were asked %d times", asked)
	}
}

func TestStoppingDoesNotCarryOutAQueuedRemoval(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith("started = true", disk("scsi0", 1), disk("sata1", 1), block("initialization"))).Apply()
	before := r.sim.MustGuest(subjectID)
	r.set(subjectID, wire.Object{"delete": "sata1,ide2", "force": true})
	r.edit("started = true", "started = false").update().ExpectNoWarning("lost")
	r.expectSame(before, "ide2")
	r.expect(subjectID, map[string]string{"ide2": before.Config["ide2"]})
}
