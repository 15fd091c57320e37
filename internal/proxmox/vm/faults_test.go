package vm_test

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestAVMThatCannotStartIsInState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.FailTask("qmstart", "no memory left")
	r.Use(`resource "`+vmType+`" "test" {`+"\nnode_name = \"pve\"\n"+disk("scsi0", 1)+"\n}").
		TryApply().ExpectError("could not start it", "no memory left", "tofu untaint")
	r.Apply().ExpectOnly(subject, "replace")
	if guests := r.Sim.Guests(); len(guests) != 1 || !guests[0].Running {
		t.Errorf("want one running VM, got %v", guests)
	}
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestAFailedCreateAdoptsNoOtherVM(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Sim.FailTask("qmcreate", "no space left")
	r.Use(subjectWith(disk("scsi0", 1))).TryApply().ExpectError("no space left")
	r.CreateGuest(subjectID, wire.Object{"name": "test"})
	r.TryApply().ExpectError("vm_id 100 already exists", "import")
	if state := r.Resources(); len(state) > 0 {
		t.Errorf("state holds %v", state)
	}
}

func TestLostResponsesDoNothingTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(r.Sim.AddSharedStorage("nas"))
	var rules []*server.Injection
	for _, rule := range []server.Rule{
		{Path: "/qemu$"}, {Path: "/start$"}, {Path: "/config$", Body: "scsi1"}, {Path: "/resize$"}, {Path: "/move_disk$"},
		{Path: "/shutdown$"}, {Path: "/migrate$"}, {Path: "/qemu/100$"},
	} {
		rule.WritesOnly = true
		rule.Fault = server.LoseResponse()
		rules = append(rules, r.Sim.Inject(rule))
	}
	r.Use(`resource "` + vmType + `" "test" {` + "\nnode_name = \"pve\"\nmigrate = true\n" + disk("scsi0", 1) + "\n}").
		Apply()
	r.Edit(
		`"pve"`, `"pve2"`,
		disk("scsi0", 1),
		disk("scsi0", 2, `datastore_id = "nas"`)+"\n"+disk("scsi1", 1)+"\n"+block("cpu", "cores = 2"),
	).Update()
	r.ExpectVolumes("images", "nas:100/vm-100-disk-0.raw", "local-lvm:vm-100-disk-0")
	r.ExpectRestarts(subjectID, 1)
	r.Edit(`datastore_id = "nas"`, "").Update()
	r.Destroy()
	r.ExpectNothingLeft()
	for i, rule := range rules {
		if rule.Fired() == 0 {
			t.Errorf("fault %d never happened", i)
		}
	}
}

func TestApplyWaitsOutABackup(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Use(subjectWith("timeout_create = 1800", block("cpu", "cores = 1"))).Apply()
	unlock := r.Sim.LockGuest(subjectID, "backup", 0)
	r.Plan().ExpectEmpty()
	// A wait that is cut short names the lock once a write has been refused, and a timeout may come before that.
	r.Sim.Inject(server.Rule{Method: http.MethodPut, Path: "/config$", Nth: 2, Fault: r.CtrlC(acctest.AfterEngineActs)})
	r.Edit("cores = 1", "cores = 2").TryApply().ExpectError("locked (backup)")
	r.Edit("timeout_create = 1800", "timeout_create = 1").TryApply().ExpectError("timeout_create")
	r.Sim.WaitForRequests()

	r.Sim.Inject(server.Rule{Method: http.MethodPut, Path: "/config$", Nth: 3, Fault: server.Before(unlock)})
	r.Edit("timeout_create = 1", "").Update()
	r.ExpectRestarts(subjectID, 1)
}

func TestInterruptedCreateLeavesTheVMInState(t *testing.T) {
	t.Parallel()
	r := newRig(t, server.Options{TaskTime: time.Second})
	provider := r.Sim.Provider()
	provider.Binary = true
	r.Workspace = acctest.New(t, provider)
	apply := r.Use(subjectWith(disk("scsi0", 1))).Command("apply", "-auto-approve")
	started := make(chan *os.Process, 1)
	interrupt := func() { _ = (<-started).Signal(os.Interrupt) }
	r.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/qemu$", Fault: server.After(interrupt)})
	// The create cannot finish before the interrupt has reached the provider.
	stall := r.Sim.Inject(server.Rule{Path: "/tasks/", Times: server.Always, Fault: server.Stall(time.Hour)})
	if err := apply.Start(); err != nil {
		t.Fatal(err)
	}
	started <- apply.Process
	if apply.Wait() == nil {
		t.Fatal("the apply was not interrupted")
	}
	stall.Remove()
	r.ExpectAttrs(subject, map[string]string{"id": "100"})
	r.Sim.Jobs.SetTaskTime(time.Millisecond)
	r.Destroy()
	r.ExpectNothingLeft()
}

func TestAMissingAgentPrivilegeIsNamedAndNotAwaited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	token, err := r.Sim.AddUser("ci@pve", "long-enough",
		"VM.Allocate", "VM.Audit", "VM.PowerMgmt", "VM.Config.CPU", "VM.Config.Memory", "VM.Config.Disk",
		"VM.Config.HWType", "VM.Config.Options", "VM.Config.Network", "Datastore.AllocateSpace", "SDN.Use")
	r.Must(err)
	r.Workspace = r.Sim.Workspace(map[string]string{"PROXMOX_VE_API_TOKEN": token})
	r.Use(subjectWith(block("agent", "enabled = true"), disk("scsi0", 1), block("network_device"))).Apply().
		ExpectWarning("VM.GuestAgent.Audit", "/vms/100")
	r.Edit("agent {", "startup { order = 1 }\nagent {").TryApply().ExpectError("startup", "Sys.Modify on /")
	r.Destroy()
}
