package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

var (
	vms    = at("/nodes/{node}/qemu", "pve")
	config = at("/nodes/{node}/qemu/{vmid}/config", "pve", "100")
)

func at(template string, args ...string) engine.Path {
	return engine.Path{Template: template, Args: args}
}

func withVM(t *testing.T) *pvetest.Engine {
	t.Helper()
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 100})
	return e
}

func expect(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	isMissing := func(word string) bool { return !strings.Contains(fmt.Sprint(err), word) }
	if !errors.Is(err, kind) || slices.ContainsFunc(words, isMissing) {
		t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

func count(e *pvetest.Engine, pathEnd string) (n int) {
	for _, request := range e.Requests() {
		if strings.HasSuffix(request.Path, pathEnd) {
			n++
		}
	}
	return n
}

func TestFaultsHaveKinds(t *testing.T) {
	e := withVM(t)
	token, err := e.AddUser("weak@pve", "a-password", "VM.Audit")
	expect(t, err, nil)
	admin, weak := e.Connect(), e.Connect(map[string]string{"PROXMOX_VE_API_TOKEN": token})
	e.SetNodeDown("pve2", true)
	for _, c := range []struct {
		client *engine.Client
		method string
		path   engine.Path
		params wire.Object
		kind   error
		words  string
	}{
		{admin, http.MethodGet, at(config.Template, "pve", "999"), nil, engine.ErrNotFound, ""},
		{admin, http.MethodGet, at("/nodes/{node}/network/{iface}", "pve", "vmbr9"), nil, engine.ErrNotFound, ""},
		{admin, http.MethodPost, vms, wire.Object{"vmid": 100}, engine.ErrExists, ""},
		{admin, http.MethodPut, config, wire.Object{"cores": 2, "digest": "00"}, engine.ErrDigest, ""},
		{admin, http.MethodPut, config, wire.Object{"args": "-S"}, engine.ErrRootOnly, "root@pam"},
		{
			admin, http.MethodGet, at("/nodes/{node}/qemu/{vmid}/agent/network-get-interfaces", "pve", "100"), nil,
			engine.ErrNoAgent, "",
		},
		{admin, http.MethodGet, at(vms.Template, "pve2"), nil, engine.ErrNodeDown, `Node "pve2"`},
		{weak, http.MethodPost, vms, wire.Object{"vmid": 101}, engine.ErrPermission, "VM.Allocate on /vms/101"},
		{
			weak, http.MethodPost, at("/nodes/{node}/qemu/{vmid}/status/start", "pve", "100"), nil,
			engine.ErrPermission, "VM.PowerMgmt on /vms/100",
		},
	} {
		_, err := c.client.Call(effect.AllowOwn(t.Context(), "100"), c.method, c.path, c.params)
		expect(t, err, c.kind, c.words)
	}
	ctx := effect.AllowOwn(t.Context(), "100")
	expect(t, weak.Require(ctx, "/vms/100", "VM.Audit"), nil)
	err = weak.Require(ctx, "/vms/100", "VM.Audit", "VM.Clone")
	expect(t, err, engine.ErrPermission, "privilege VM.Clone on /vms/100")
}

func TestOnlyTheClusterSaysNotFound(t *testing.T) {
	e := withVM(t)
	for _, fault := range []server.Fault{
		server.ProxyPage(http.StatusNotFound),
		server.Respond(http.StatusInternalServerError, "text/html", "<p>The page does not exist</p>"),
		server.Respond(http.StatusNotFound, "application/json", `{"message":"no such route"}`),
		server.Respond(http.StatusOK, "text/html", "<p>Please sign in</p>"),
		server.Respond(http.StatusInternalServerError, "application/json",
			`{"data":null,"message":"no such cluster node 'pve'\n"}`),
	} {
		e.Inject(server.Rule{Path: "/config$", Fault: fault})
		if _, err := e.Connect().Get(t.Context(), config, nil); err == nil || errors.Is(err, engine.ErrNotFound) {
			t.Errorf("got %v, want another error than not found", err)
		}
	}
}

func TestWriteReportsTaskFailuresAndWarnings(t *testing.T) {
	e := withVM(t)
	c := e.Connect()
	var diags diag.Diagnostics
	ctx := generic.WithWarnings(t.Context(), &diags)

	e.FailTask("qmcreate", "the storage is full")
	_, err := c.Write(ctx, http.MethodPost, vms, wire.Object{"vmid": 101})
	failed, ok := errors.AsType[*engine.TaskError](err)
	if !ok || !strings.Contains(failed.Error(), "TASK ERROR: unable to create VM 101 - the storage is full") {
		t.Errorf("got %v, want the task's log", err)
	}
	e.WarnTask("qmcreate", "no EFI disk")
	_, err = c.Write(ctx, http.MethodPost, vms, wire.Object{"vmid": 102})
	if err != nil || len(diags) != 1 || !strings.Contains(diags[0].Detail(), "no EFI disk") {
		t.Errorf("got %v and %v, want success with the task's warning", err, diags)
	}
	e.FailTask("qmcreate", "can't lock file '/var/lock/pve-manager/pve-storage-local' - got timeout")
	_, err = c.Write(ctx, http.MethodPost, vms, wire.Object{"vmid": 103})
	if _, made := e.Guest(103); err != nil || !made {
		t.Errorf("a lock timeout was not retried: %v", err)
	}
}

func TestWriteWaitsOutALockButNeverResendsAfterALostResponse(t *testing.T) {
	e := withVM(t)
	c := e.Connect()
	unlock := e.LockGuest(100, "backup", 0)
	e.Inject(server.Rule{Method: http.MethodPut, Nth: 2, Fault: server.Before(unlock)})
	_, err := c.Write(t.Context(), http.MethodPut, config, wire.Object{"cores": 3})
	expect(t, err, nil)
	if e.Get("/nodes/pve/qemu/100/config").Int("cores") != 3 {
		t.Error("the write was lost")
	}

	e.LockGuest(100, "backup", 0)
	expired := make(chan struct{})
	close(expired)
	_, err = c.Write(wait.WithExpiry(t.Context(), expired), http.MethodPut, config, wire.Object{"cores": 4})
	expect(t, err, engine.ErrLocked, "backup")

	e.Inject(server.Rule{Method: http.MethodPost, Path: "/qemu$", Fault: server.LoseResponse()})
	_, err = c.Write(t.Context(), http.MethodPost, vms, wire.Object{"vmid": 101})
	expect(t, err, engine.ErrResponseLost)
	if count(e, "/qemu") != 1 {
		t.Errorf("the create was sent again: %v", e.Requests())
	}
}

func TestRootPasswordIsUsedWhenTheTokenIsRefused(t *testing.T) {
	e := withVM(t)
	c := e.Connect(pvetest.RootLogin)
	write := func(params wire.Object, logins int) {
		t.Helper()
		_, err := c.Write(t.Context(), http.MethodPut, config, params)
		expect(t, err, nil)
		if count(e, "/access/ticket") != logins {
			t.Errorf("want %d logins: %v", logins, e.Requests())
		}
	}
	write(wire.Object{"cores": 2}, 0)
	write(wire.Object{"args": "-one"}, 1)
	e.ExpireTickets()
	write(wire.Object{"args": "-two"}, 2)
	if got := e.Get("/nodes/pve/qemu/100/config").String("args"); got != "-two" {
		t.Errorf("args is %q", got)
	}
}

func TestParallelCreatesGetDistinctFreeIDs(t *testing.T) {
	e := withVM(t)
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 103})
	c := e.Connect()
	c.ReserveID(102)
	ids := make([]int64, 4)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() {
			var err error
			ids[i], err = c.NextID(t.Context())
			expect(t, err, nil)
		})
	}
	all.Wait()
	slices.Sort(ids)
	if !slices.Equal(ids, []int64{101, 104, 105, 106}) {
		t.Errorf("got the ids %v", ids)
	}
}

func TestStatusSharesAListingUntilAWrite(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 20})
	c, guests := e.Connect(), e.Guests()
	for _, guest := range guests {
		status, err := c.Status(t.Context(), engine.QEMU, guest.Node, int64(guest.ID))
		if err != nil || status.Status != "running" {
			t.Fatalf("VM %d is %q, %v", guest.ID, status.Status, err)
		}
	}
	if alone, listings := count(e, "/status/current"), count(e, "/qemu"); alone != 1 || listings > 2 {
		t.Errorf("want one guest asked by itself, and a listing for each node: %v", e.Requests())
	}
	last := guests[len(guests)-1]
	stop := at("/nodes/{node}/qemu/{vmid}/status/stop", last.Node, fmt.Sprint(last.ID))
	_, err := c.Write(effect.AllowOwn(t.Context(), fmt.Sprint(last.ID)), http.MethodPost, stop, nil)
	expect(t, err, nil)
	status, err := c.Status(t.Context(), engine.QEMU, last.Node, int64(last.ID))
	if err != nil || status.Status != "stopped" {
		t.Errorf("after a stop the VM is %q, %v", status.Status, err)
	}
}
