package vm_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/server"
)

// readyCheck serves a health check, which passes while healthy returns true. It returns the attribute. The timeout
// ends only a check that fails: the first probe is always awaited.
func (r *rig) readyCheck(healthy func() bool) string {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !healthy() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	r.T.Cleanup(service.Close)
	host, port, err := net.SplitHostPort(service.Listener.Addr().String())
	r.Must(err)
	return fmt.Sprintf("ready_check = { host = %q, port = %s, path = \"/\", timeout = \"100ms\" }\n", host, port)
}

// holdGroupListings keeps a restart from seeing the members of its group until release is called. Core begins
// the members' updates in no fixed order, and a restart waits only so long for another member's to begin.
func (r *rig) holdGroupListings() (release func()) {
	released := make(chan struct{})
	hold := func(w http.ResponseWriter, request *http.Request, engine http.Handler) {
		if strings.HasPrefix(request.URL.Query().Get("search"), "comment=") {
			select {
			case <-released:
			case <-request.Context().Done():
			}
		}
		engine.ServeHTTP(w, request)
	}
	r.engine.Inject(server.Rule{Method: http.MethodGet, Path: "/vms$", Times: server.Always, Fault: hold})
	return sync.OnceFunc(func() { close(released) })
}

func TestVersionsOfATemplateRollThroughThinVMs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check := r.readyCheck(func() bool { return true })
	use := func(image string) *acctest.Rig {
		r.WriteFile(image, image+strings.Repeat("\x00", 1024-len(image)))
		return r.Use(r.expand(fmt.Sprintf(`resource "ovirt_template" "debian" {
			name  = "golden"
			image = { file = abspath("%s"), storage_domain_id = "$data" }
		}
		`, image)) + r.resource("db", rebuilds+running+withData+check+`count = 3
			name                = "db-${count.index}"
			template_id         = ovirt_template.debian.latest_version_id
			restart_group       = "db"
			rollback_on_failure = true`))
	}
	use("first").Apply()
	before := r.guest("db[2]")
	use("second").Apply()
	use("third").ApplyAndConverge()

	after := r.guest("db[2]")
	before.expectRestarts(2)
	after.expectState(fields{"disks.data.id": before.disk("data")})
	if content := string(r.engine.DiskContent(after.disk("root"))); !strings.HasPrefix(content, "third") {
		t.Errorf("its boot disk holds %.10q", content)
	}
	r.Destroy()
	r.engine.ExpectCount("/vms", 0)
	r.engine.ExpectCount("/disks", 1)
	r.engine.ExpectCount("/templates?search=name%3Dgolden", 0)
}

func TestRebuildKeepsTheOptionsOfAProtectedVMsBootDisk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createImage("second")
	const body = rebuilds + "delete_protected = true\ndisks = { root = { bootable = true, alias = \"os\" } }\n"
	r.useWeb(body).Apply()
	g := r.guest("web")
	g.request("PUT", "/diskattachments/"+g.disk("root"), `{"pass_discard": true}`)
	r.send("PUT", "/disks/"+g.disk("root"), `{"backup": "incremental", "wipe_after_delete": true}`)

	r.useWeb(body + `template_id = "$second"`).ApplyAndConverge()
	g.expectState(fields{"template_id": "$second"})
	g.expectEngine(fields{
		"delete_protected": true, "disk_attachments.disk_attachment.#": 1,
		"disk.os.backup": "incremental", "disk.os.wipe_after_delete": true, "disk.os.pass_discard": true,
	})

	// Someone deletes the VM in the middle of the next rebuild.
	r.engine.Inject(server.Rule{Method: http.MethodPost, Path: "/vms$", Fault: r.Kill(acctest.AfterEngineActs)})
	r.useWeb(body).TryApply()
	r.engine.WaitIdle()
	g.request("PUT", "", `{"delete_protected": false}`)
	g.request("DELETE", "", "")
	r.Plan().ExpectWarning("virtform-rebuild-" + g.id)
}

func TestAFailingRolloutLeavesOneMemberDownAtMost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.createImage("second")
	var broken atomic.Bool
	common := running + rebuilds + r.readyCheck(func() bool { return !broken.Load() }) +
		"restart_group = \"db\"\nrollback_on_failure = true\n"
	use := func(a, b string) *acctest.Rig {
		return r.Use(r.resource("a", common+a) + r.resource("b", common+b))
	}
	const newImage = `template_id = "$second"`
	use("", "").Apply()
	a, b := r.guest("a"), r.guest("b")

	// The other member stops while the new disk is being copied.
	r.engine.Inject(server.Rule{Method: http.MethodPost, Path: "/vms$", Fault: server.Before(func() {
		b.request("POST", "/stop", "{}")
	})})
	use(newImage, "").TryApply().ExpectError("was not restarted", `VM "b"`)
	b.request("POST", "/start", "{}")

	// A guest that never went down is not rolled back, which would restart it for nothing.
	refusal := server.Respond(http.StatusBadRequest, "application/json", `{"reason": "Failed", "detail": "[No.]"}`)
	r.engine.Inject(server.Rule{Method: http.MethodPost, Path: "/shutdown$", Fault: refusal})
	r.TryApply().ExpectError("could not shut it down", "left running")
	a.expectRestarts(0)

	// One that its rollback does not cure holds up the other in the next run too.
	broken.Store(true)
	r.TryApply().ExpectError("rolled back", "not ready that way either")
	use("", newImage).TryApply().ExpectError(`VM "b"`, "was not restarted")
	b.expectRestarts(1)
	broken.Store(false)
	// The update of the first member has begun once it takes its mark off.
	release := r.holdGroupListings()
	r.engine.Inject(server.Rule{Method: http.MethodPut, Path: "/vms/" + a.id + "$", Fault: server.After(release)})
	r.ApplyAndConverge()
	r.engine.ExpectCount("/disks", 3+2)
}

func TestRollbackAfterAKilledRunRestoresSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var broken atomic.Bool
	common := running + r.readyCheck(func() bool { return !broken.Load() }) + "rollback_on_failure = true\n"
	r.useWeb(common + "custom_cpu_model = \"good\"").Apply()
	g := r.guest("web")

	broken.Store(true)
	r.engine.Inject(server.Rule{Method: http.MethodPost, Path: "/start$", Fault: r.Kill(acctest.AfterEngineActs)})
	r.useWeb(common + "custom_cpu_model = \"bad\"\ndescription = \"new\"").TryApply()
	r.engine.WaitIdle()
	g.request("PUT", "", `{"delete_protected": true}`)
	r.TryApply().ExpectError("rolled back", "An earlier apply began")
	g.expectEngine(fields{"status": "up", "custom_cpu_model": "good", "description": "", "delete_protected": true})
	g.expectState(fields{"custom_cpu_model": "good"})
}
