package vm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestValuesThatTheEngineRewritesConverge(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(
		block("cpu", "units = 20000"),
		block("network_device", `mac_address = "bc-24-11-aa-bb-02"`),
		block("network_device", `mac_address = ""`),
		block("rng", `source = "/dev/urandom"`),
		block("initialization"),
	)).Apply()
	r.ExpectConfig(subjectID, map[string]string{"cpuunits": "10000", "net0": "virtio=BC:24:11:AA:BB:02"})
	r.Run("apply", "-refresh-only", "-auto-approve")
	r.Plan().ExpectEmpty()

	generated := r.Attr(subject, "network_device.1.mac_address")
	if generated == "" || !strings.Contains(r.Sim.MustGuest(subjectID).Config["net1"], generated) {
		t.Errorf("a blank mac_address reads %q after a refresh", generated)
	}
	r.ExpectAttrs(subject, map[string]string{"rng.0.max_bytes": "1024", "initialization.0.user_data_file_id": ""})
}

func TestAFailedHotPlugWaitsBesideADescriptionThatEndsInANewline(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(block("network_device"), block("network_device", "vlan_id = 5"))).Apply()
	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{KeepsDevices: true})

	r.Edit(block("network_device", "vlan_id = 5"), `description = "Notes\n"`).Apply().ExpectWarning("while it runs")
	r.ExpectPending(subjectID, "net1")
	r.ExpectRestarts(subjectID, 0)
}

func TestATokenOfOnePoolCreatesAVMWithTags(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.Send(http.MethodPost, "/pools", wire.Object{"poolid": "team"})
	r.Sim.Send(http.MethodPost, "/access/users", wire.Object{"userid": "team@pve"})
	r.Sim.Send(http.MethodPut, "/access/acl",
		wire.Object{"path": "/pool/team", "users": "team@pve", "roles": "PVEVMAdmin,PVEPoolAdmin"})
	token := r.Sim.Write(http.MethodPost, "/access/users/team@pve/token/ci", wire.Object{"privsep": false})
	secret := token.Object().String("value")
	r.Workspace = r.Sim.Workspace(map[string]string{"PROXMOX_VE_API_TOKEN": "team@pve!ci=" + secret})

	r.Converge(subjectWith("started = false", `pool_id = "team"`, `tags = ["web"]`))
	r.ExpectConfig(subjectID, map[string]string{"tags": "web"})
}

func TestGuestsReachAnotherNodeAndStorage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	r.addStorage("thin2", "lvmthin", wire.Object{"vgname": "two", "thinpool": "data", "nodes": "pve2"})
	r.addStorage("tank2", "zfspool", wire.Object{"pool": "tank2", "nodes": "pve2"})
	r.createTemplateOn(900, "nas", wire.Object{"description": "From the template"})
	r.createTemplateOn(901, "local-lvm", nil)
	r.Use(subjectWith("migrate = true", disk("scsi0", 1)) +
		onSecondNode(named("shared", 101, block("clone", "vm_id = 900", `datastore_id = "tank2"`))) +
		onSecondNode(named("local", 102, block("clone", "vm_id = 901", `datastore_id = "tank2"`)))).Apply()
	r.ExpectConfig(101, map[string]string{"scsi0": "tank2:vm-101-disk-0", "description": "From the template"})
	r.ExpectConfig(102, map[string]string{"scsi0": "tank2:vm-102-disk-0", "description": ""})

	r.Use(onSecondNode(r.Config)).Edit(disk("scsi0", 1), disk("scsi0", 1, `datastore_id = "thin2"`)).Update()
	if moved := r.Sim.MustGuest(subjectID); moved.Node != "pve2" || !strings.HasPrefix(moved.Config["scsi0"], "thin2:") {
		t.Errorf("the VM is on %s with %s", moved.Node, moved.Config["scsi0"])
	}
	r.ExpectRestarts(subjectID, 0)
}

func TestTheHAManagerDecidesAShutdownAndItsFailureHasACause(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("force_stop = false", block("cpu", "cores = 1"))).Apply()
	r.Must(r.Sim.ManageWithHA(subjectID))

	r.Edit("cores = 1", "cores = 2").Update().ExpectWarning("HA", "cuts its power", "force_stop")
	r.ExpectRestarts(subjectID, 1)

	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{StartError: "no memory left"})
	r.Edit("cores = 2", "cores = 3").TryApply().ExpectError("HA manager could not start it", "no memory left")
}

func TestAMovedVMIsFoundWhenAProxyDropsTheReason(t *testing.T) {
	t.Parallel()
	r := newRig(t, server.Options{EngineVersion: "8.4"})
	r.Use(subjectWith()).Apply()
	r.Must(r.Sim.MoveGuest(subjectID, "pve2"))
	for path, status := range map[string]int{`/pve/qemu/100/`: 500, `/cluster/nextid$`: 400} {
		noReason := server.Respond(status, "application/json", `{"data":null}`)
		r.Sim.Inject(server.Rule{Path: path, Times: server.Always, Fault: noReason})
	}
	r.Plan().ExpectEmpty().ExpectWarning("has moved", "pve2")
}

func TestAddressesThatAreStaticOrOnABridge(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.SetBehaviour(subjectID, proxmox.Behaviour{GuestBridge: "br0"})
	static := block("initialization", block("ip_config", block("ipv4", `address = "10.0.0.50/24"`)))
	dependent := "resource \"terraform_data\" \"setup\" {\ntriggers_replace = " + subject + ".ip_address\n}\n"
	r.Use(subjectWith(block("agent", "enabled = true"), block("cpu", "cores = 1"), disk("scsi0", 1),
		block("network_device"), static) + dependent).Apply().ExpectNoWarning("did not report")
	r.ExpectAttrs(subject, map[string]string{"ip_address": "10.0.0.50"})

	r.Edit("cores = 1", "cores = 2").Update().ExpectWarning("will restart")

	r.Use(r.Config+named("copy", 101, "started = false", block("clone", "vm_id = 100"))).
		Apply().ExpectWarning("copy", "static address of its source", "10.0.0.50")
}

func TestARestartLeavesTheNodeTimeToCleanUp(t *testing.T) {
	t.Parallel()
	const taskTime = 300 * time.Millisecond
	r := newRig(t, server.Options{TaskTime: taskTime})
	r.Use(subjectWith(block("cpu", "cores = 1"))).Apply()
	starts := make(chan time.Time, 1)
	r.Sim.Inject(server.Rule{Path: "/start$", Fault: server.Before(func() { starts <- time.Now() })})
	r.Edit("cores = 1", "cores = 2").Apply()
	r.ExpectRestarts(subjectID, 1)
	// A slow machine can only make the pause longer.
	if pause := (<-starts).Sub(r.Sim.PowerEvents()[1].Time); pause < taskTime {
		t.Errorf("the start came %s after the shutdown, which took %s", pause, taskTime)
	}
}

func TestVolumesThatTheVMDoesNotListGoOnlyIfThePlanNamesThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(disk("scsi0", 1))).Apply()
	unlisted := r.CreateVolume(subjectID, "vm-100-disk-9", "1G")

	r.Apply("-replace=" + subject)
	if !slices.Contains(r.VolumeIDs("images"), unlisted) {
		t.Fatalf("a replacement deleted %s, which its plan could not name", unlisted)
	}
	r.Plan("-destroy").ExpectWarning("Deleted with it", unlisted)
	later := r.CreateVolume(subjectID, "vm-100-disk-8", "1G")
	r.ApplyStalePlan().ExpectError(later)
	r.ExpectVolumes("images", "local-lvm:vm-100-disk-0", later, unlisted)
}

func TestTheRuntimesMarksAreHiddenAndSurviveAnEditOfTags(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith(`restart_group = "db"`, `tags = ["one"]`)).Apply()
	r.Edit(`["one"]`, `["two"]`).Update()
	r.ExpectAttrs(subject, map[string]string{"tags.#": "1", "tags.0": "two"})
	if tags := r.Sim.MustGuest(subjectID).Config["tags"]; !strings.HasPrefix(tags, "two;virtform-group-") {
		t.Errorf("the engine has the tags %q", tags)
	}
	r.Edit(`restart_group = "db"`, "").Update()
	r.ExpectConfig(subjectID, map[string]string{"tags": "two"})
}
