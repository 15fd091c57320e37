package contract

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// errorRecorder keeps the errors that the harness reports, instead of failing the test.
type errorRecorder struct {
	testing.TB
	errors []string
}

func (r *errorRecorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

// auditOf applies an edit that has no effects, during which the engine also gets the requests that
// misbehave sends, as if from the provider. It returns what the audit reports.
func auditOf(r *rig, misbehave func()) string {
	recorder := &errorRecorder{TB: r.t}
	r.T = recorder
	r.engine.Inject(server.Rule{WritesOnly: true, Path: "/(config|vms/[^/]+)$", Fault: server.After(misbehave)})
	r.spec.Description = "new"
	r.configure().TryApply()
	return strings.Join(recorder.errors, "\n")
}

func TestAuditReportsWhatThePlanDidNotAnnounce(t *testing.T) {
	t.Parallel()
	r := newRig(t, "proxmox_vm")
	r.create()
	r.makeGuest("other")
	sim := r.platform.(proxmoxVM).sim
	report := auditOf(r, func() {
		for _, call := range [][]string{
			{http.MethodPost, "/status/shutdown"},
			{http.MethodPost, "/status/start"},
			{http.MethodPost, "/status/stop"},
			{http.MethodPut, "/config", "delete", "scsi1,net0"},
			{http.MethodPost, "/move_disk", "disk", "scsi0", "storage", otherStorage},
			{http.MethodDelete, ""},
		} {
			params := map[string]string{}
			for i := 2; i < len(call); i += 2 {
				params[call[i]] = call[i+1]
			}
			// The audit attributes a call of the simulator's own Admin to the provider.
			if _, err := sim.Simulator.Admin(call[0], "/nodes/pve/qemu/101"+call[1], params); err != nil {
				t.Error(err)
			}
		}
	})
	for _, want := range []string{
		"guest 101 was stopped", "guest 101 was started", "guest 101 was powered off", "guest 101 was deleted",
		"nic 101/net0 was detached", "disk local-lvm:vm-101-disk-1 was detached",
		"disk local-lvm:vm-101-disk-0 was moved", "disk local-lvm:vm-101-disk-1 was deleted",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the audit does not say %q:\n%s", want, report)
		}
	}
}

func TestAuditRefusesAPowerCutForAnAnnouncedRestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, "ovirt_vm")
	id := r.create().ID
	r.injectOnce(shutdownRequest, func(w http.ResponseWriter, req *http.Request, engine http.Handler) {
		req.URL.Path = strings.Replace(req.URL.Path, "/shutdown", "/stop", 1)
		engine.ServeHTTP(w, req)
	})
	r.spec.Setting = 2
	if report := auditOf(r, func() {}); !strings.Contains(report, "guest "+id+" was powered off") {
		t.Errorf("the audit does not report the power cut:\n%s", report)
	}
}

func TestAuditReportsAChangedBystander(t *testing.T) {
	t.Parallel()
	onEveryGuest(t, func(t *testing.T, kind string) {
		r := newRig(t, kind)
		r.create()
		id := r.addBystander("theirs")
		if report := auditOf(r, func() { r.rename(id, "ours") }); !strings.Contains(report, "someone else's") {
			t.Errorf("the audit does not report the bystander:\n%s", report)
		}
		r.Provider.Bystanders.Dismiss()
	})
}

// The built executable is audited from the saved plan's JSON, and not from its protocol calls.
func TestAuditCoversTheExecutable(t *testing.T) {
	t.Parallel()
	r := newRig(t, "ovirt_vm")
	provider := r.Provider
	provider.Binary = true
	r.Workspace = acctest.New(t, provider)
	id := r.create().ID
	other, _ := r.makeGuest("other")
	r.spec.Setting = 2
	report := auditOf(r, func() {
		if _, err := r.platform.(ovirtVM).sim.Simulator.Admin(http.MethodPost, "/vms/"+other+"/stop", ""); err != nil {
			t.Error(err)
		}
	})
	if !strings.Contains(report, "guest "+other+" was powered off") || strings.Contains(report, "guest "+id+" was") {
		t.Errorf("want a report of the other guest alone:\n%s", report)
	}
}
