package vm_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

const wholeVM = running + `wait_for_ip = true
disks = { root = { bootable = true, size = "20GiB" }, data = { size = "1GiB" } }
nics  = { nic1 = { vnic_profile_id = "$backend" }, nic2 = { vnic_profile_id = "$mgmt" } }
`

// holdCopyUntilNewDisk keeps the engine copying the next VM's disks until the provider asks for a new disk.
func (r *rig) holdCopyUntilNewDisk() {
	r.engine.Jobs.SetTaskTime(time.Hour)
	r.engine.Inject(server.Rule{Method: http.MethodPost, Path: "/disks$", Fault: server.Before(func() {
		r.engine.Jobs.SetTaskTime(server.DefaultTaskTime)
		r.engine.Jobs.FastForward()
	})})
}

func TestCreateWaitsForSlowDisks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.holdCopyUntilNewDisk()
	r.engine.FailNext(ovirt.CreateVM, "the copy failed")
	r.useWeb(wholeVM + "clone = true").TryApply().ExpectError("the copy failed")
	r.engine.ExpectCount("/disks", 1)
	r.holdCopyUntilNewDisk()
	r.useWeb(wholeVM + "clone = true").ApplyAndConverge()
	r.guest("web").expectEngine(fields{
		"status":                   "up",
		"disk.#":                   2,
		"disk.web_data.active":     true,
		"nic.#":                    2,
		"nic.nic1.vnic_profile.id": "$backend",
	})
}

func TestEveryResponseIsLostOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var injections []*server.Injection
	for _, call := range []string{
		"POST /vms$", "POST /diskattachments$", "PUT /disks/", "POST /nics$", "PUT /nics/",
		"POST /start$", "POST /shutdown$", "DELETE /vms/",
	} {
		method, path, _ := strings.Cut(call, " ")
		rule := server.Rule{Method: method, Path: path, Fault: server.LoseResponse()}
		injections = append(injections, r.engine.Inject(rule))
	}
	r.useWeb(wholeVM).Apply()
	r.engine.ExpectCount("/vms", 1)
	g := r.guest("web")
	g.expectEngine(fields{"status": "up", "disk.#": 2, "nic.#": 2})
	g.expectRestarts(0)
	r.Destroy()
	r.engine.ExpectCount("/disks", 1)
	for i, injection := range injections {
		if injection.Fired() != 1 {
			t.Errorf("fault %d never fired", i)
		}
	}
}

func TestFailuresLeaveWhatExistsInState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(wholeVM)
	r.engine.FailNext(ovirt.CreateVM, "the copy failed")
	r.TryApply().ExpectError(`VM "web"`, "the copy failed")
	if len(r.Resources()) != 0 {
		t.Error("a VM that the engine removed is in state")
	}
	r.engine.FailNext(ovirt.AddDisk, "no space left")
	r.TryApply().ExpectError(`make disks["data"]`, "no space left")
	r.engine.FailNext(ovirt.StartVM, "no host has room")
	r.TryApply().ExpectOnly("ovirt_vm.web", "replace").ExpectError("could not start it", "no host has room")
	r.guest("web").expectEngine(fields{"status": "down", "disk.#": 2})
	r.Apply().ExpectOnly("ovirt_vm.web", "replace")
	r.engine.ExpectCount("/vms", 1)
	r.engine.ExpectCount("/disks", 3)

	// Another VM with the same name is not mistaken for the new one.
	r.Configure(r.resource("web", wholeVM) + r.resource("twin", `name = "web"`)).TryApply().ExpectError("already in use")
	if len(r.Resources()) != 1 {
		t.Error("a VM that was refused is in state")
	}
}

func TestOnlyTheEnginesNotFoundRemovesAVMFromState(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(withData).Apply()
	for _, fault := range []server.Fault{
		server.ProxyPage(http.StatusNotFound),
		server.Respond(http.StatusForbidden, "application/json",
			`{"reason": "Operation Failed", "detail": "User is not authorized to perform this action."}`),
		server.Respond(http.StatusOK, "application/json", "{}"),
	} {
		injection := r.engine.Inject(server.Rule{Path: "/vms/", Times: server.Always, Fault: fault})
		r.TryPlan().ExpectError(`Cannot read VM "web"`)
		injection.Remove()
	}

	// One link that the engine cannot follow fails the whole request.
	r.engine.Inject(server.Rule{Path: "/vms/", Fault: server.ProxyPage(http.StatusInternalServerError)})
	r.Plan().ExpectEmpty()

	r.Plan("-destroy")
	r.guest("web").request("DELETE", "", "")
	r.ApplyPlan()
	r.useWeb(withData).Apply()
	r.guest("web").request("DELETE", "", "")
	r.Plan().ExpectOnly("ovirt_vm.web", "create").ExpectNoWarning()
	r.Destroy()
}

func TestLateAddressIsAwaitedAndAMissingOneWarns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.engine.SetGuest("late", ovirt.Guest{AddressDelay: 500 * time.Millisecond})
	r.engine.SetGuest("silent", ovirt.Guest{NoAddress: true})
	r.Converge(r.resource("late", running+"wait_for_ip = true")+
		r.resource("silent", running+"wait_for_ip = true\nwait_for_ip_timeout = \"200ms\"")+
		`resource "terraform_data" "record" { input = ovirt_vm.late.ip_address }`).
		ExpectWarning(`VM "silent" runs, but did not report an address`, "waiting for a usable IP address").
		ExpectNoWarning(`"late"`)
	if record := r.Attr("terraform_data.record", "output.value"); !strings.HasPrefix(record, "10.") {
		t.Errorf("the record has the address %q", record)
	}
}

func TestHostThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const pinned = "host_id = \"$host1\"\nwait_for_ip = true\n"
	r.useWeb(running + pinned).Apply()
	g := r.guest("web")
	r.engine.SetHostResponding(r.ids["host1"], false)
	r.engine.ResetRequests()
	r.Apply().ExpectEmpty().ExpectWarning(`VM "web" does not answer on host "host1"`)
	g.expectState(fields{"status": "unknown", "power_state": "running", "ip_address": g.attributes.String("ip_address")})
	r.useWeb(pinned+`power_state = "stopped"`).TryApply().ExpectError("host1", "power is left alone")
	g.expectState(fields{"power_state": "running"})
	r.TryApply("-destroy").ExpectError("host1")
	r.engine.ExpectNoWrites()
}

func TestApplyWaitsOutABackup(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.useWeb(running + withData).Apply()
	g := r.guest("web")
	end, err := r.engine.StartBackup(g.id)
	if err != nil {
		t.Fatal(err)
	}
	r.Plan().ExpectEmpty()
	retried := r.engine.Inject(server.Rule{WritesOnly: true, Nth: 2, Fault: server.Before(func() {
		if err := end(); err != nil {
			t.Error(err)
		}
	})})
	r.useWeb(running + strings.Replace(withData, "1GiB", "2GiB", 1)).Apply()
	g.expectEngine(fields{"disk.web_data.provisioned_size": 2 * gib})
	if retried.Fired() != 1 {
		t.Error("the backup's lock was never met")
	}
}

func TestInterruptedCreateLeavesTheVMInState(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/vms$", "/disks$|/diskattachments$"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			e := ovirttest.New(t, server.Options{TaskTime: 500 * time.Millisecond})
			provider := e.Provider()
			provider.Binary = true
			r := newRigWith(t, e, provider)
			apply := r.useWeb(wholeVM).Command("apply", "-auto-approve")
			sent := make(chan struct{})
			// The engine acts, and Ctrl-C comes instead of its response.
			hang := func(_ http.ResponseWriter, request *http.Request, _ http.Handler) {
				close(sent)
				<-request.Context().Done()
			}
			e.Inject(server.Rule{Method: "POST", Path: path, Fault: server.AfterActing(hang)})
			if err := apply.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() { ended <- apply.Wait() }()
			select {
			case <-sent:
			case err := <-ended:
				t.Fatalf("the apply ended before the request came (%v)", err)
			}
			if err := apply.Process.Signal(os.Interrupt); err != nil || <-ended == nil {
				t.Fatalf("the apply was not interrupted (%v)", err)
			}
			e.WaitForRequests()
			r.guest("web").expectEngine(fields{"name": "web"})
			r.Destroy()
			r.engine.ExpectCount("/vms", 0)
			r.engine.ExpectCount("/disks", 1)
		})
	}
}
