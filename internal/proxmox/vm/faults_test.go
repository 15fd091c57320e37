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

func TestS26AVMThatCannotStartIsInState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.FailTask("qmstart", "no memory left")
	r.use(`resource "`+vmType+`" "test" {`+"\nnode_name = \"pve\"\n"+disk("scsi0", 1)+"\n}").
		TryApply().ExpectError("could not start it", "no memory left", "tofu untaint")
	r.Apply().ExpectOnly(subject, "replace")
	if guests := r.sim.Guests(); len(guests) != 1 || !guests[0].Running {
		t.Errorf("want one running VM, got %v", guests)
	}
	r.Destroy()
	r.expectNothingLeft()
}

func TestAFailedCreateClaimsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sim.FailTask("qmcreate", "no space left")
	r.use(subjectWith(disk("scsi0", 1))).TryApply().ExpectError("no space left")
	r.makeVM(subjectID, wire.Object{"name": "test"})
	r.TryApply().ExpectError("vm_id 100 already exists", "import")
	if state := r.Resources(); len(state) > 0 {
		t.Errorf("state holds %v", state)
	}
}

func TestLostAnswersDoNothingTwice(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.must(r.sim.AddSharedStorage("nas"))
	var rules []*server.Injection
	for _, rule := range []server.Rule{
		{Path: "/qemu$"}, {Path: "/start$"}, {Path: "/config$", Body: "scsi1"}, {Path: "/resize$"}, {Path: "/move_disk$"},
		{Path: "/shutdown$"}, {Path: "/migrate$"}, {Path: "/qemu/100$"},
	} {
		rule.WritesOnly, rule.Fault = true, server.LoseResponse()
		rules = append(rules, r.sim.Inject(rule))
	}
	r.use(`resource "` + vmType + `" "test" {` + "\nnode_name = \"pve\"\nmigrate = true\n" + disk("scsi0", 1) + "\n}").Apply()
	r.edit(`"pve"`, `"pve2"`, disk("scsi0", 1), disk("scsi0", 2, `datastore_id = "nas"`)+"\n"+disk("scsi1", 1)+"\n"+block("cpu", "cores = 2")).update()
	r.expectVolumes("images", "nas:100/vm-100-disk-0.raw", "local-lvm:vm-100-disk-0")
	r.expectRestarts(subjectID, 1)
	r.edit(`datastore_id = "nas"`, "").update()
	r.Destroy()
	r.expectNothingLeft()
	for i, rule := range rules {
		if rule.Fired() == 0 {
			t.Errorf("fault %d never happened", i)
		}
	}
}

func TestApplyWaitsOutABackup(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.use(subjectWith("timeout_create = 1", block("cpu", "cores = 1"))).Apply()
	unlock := r.sim.LockGuest(subjectID, "backup", 0)
	r.Plan().ExpectEmpty()
	r.edit("cores = 1", "cores = 2").TryApply().ExpectError("locked (backup)", "timeout_create")

	r.sim.Inject(server.Rule{Method: http.MethodPut, Path: "/config$", Nth: 3, Fault: server.Before(unlock)})
	r.edit("timeout_create = 1", "").update()
	r.expectRestarts(subjectID, 1)
}

func TestInterruptedCreateLeavesTheVMInState(t *testing.T) {
	t.Parallel()
	r := newRig(t, server.Options{TaskTime: time.Second})
	provider := r.sim.Provider()
	provider.Binary = true
	r.Workspace = acctest.New(t, provider)
	apply := r.use(subjectWith(disk("scsi0", 1))).Command("apply", "-auto-approve")
	r.sim.Inject(server.Rule{Method: http.MethodPost, Path: "/qemu$", Fault: server.After(func() { _ = apply.Process.Signal(os.Interrupt) })})
	if apply.Run() == nil {
		t.Fatal("the apply was not interrupted")
	}
	r.ExpectAttrs(subject, map[string]string{"id": "100"})
	r.sim.Jobs.SetTaskTime(time.Millisecond)
	r.Destroy()
	r.expectNothingLeft()
}

func TestAMissingAgentPrivilegeIsNamedAndNotAwaited(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	token, err := r.sim.AddUser("ci@pve", "long-enough", "VM.Allocate", "VM.Audit", "VM.PowerMgmt", "VM.Config.CPU", "VM.Config.Memory", "VM.Config.Disk",
		"VM.Config.HWType", "VM.Config.Options", "VM.Config.Network", "Datastore.AllocateSpace", "SDN.Use")
	r.must(err)
	r.Workspace = r.sim.Workspace(map[string]string{"PROXMOX_VE_API_TOKEN": token})
	r.use(subjectWith(block("agent", "enabled = true"), disk("scsi0", 1), block("network_device"))).Apply().ExpectWarning("VM.GuestAgent.Audit", "/vms/100")
	r.edit("agent {", "startup { order = 1 }\nagent {").TryApply().ExpectError("startup", "Sys.Modify on /")
	r.Destroy()
}
