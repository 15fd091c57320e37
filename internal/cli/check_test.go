package cli

import (
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// private matches the simulators' addresses, names and ids.
var private = regexp.MustCompile(`127\.0\.0\.1|localhost|vm-\d|host1|pve2|local-lvm|@|[0-9a-f]{8}-|/tmp/|` + planted)

// expectCheck runs a check with some variables changed. Whatever it prints must be safe to publish.
func expectCheck(t *testing.T, line string, env, changes map[string]string, status int, words ...string) {
	t.Helper()
	env = maps.Clone(env)
	maps.Copy(env, changes)
	got := runCommand(t, "dev", env, append([]string{"check"}, strings.Fields(line)...)...)
	if got.status != status || private.MatchString(got.stdout+got.stderr) {
		t.Errorf("check %s gave %+v, want status %d and nothing private", line, got, status)
	}
	expectText(t, got.stdout, words...)
}

func respondWith(path, body string) server.Rule {
	return server.Rule{Path: path, Times: server.Always, Fault: server.Respond(http.StatusOK, "application/json", body)}
}

func TestCheckOvirt(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t, server.Options{VMs: 2})
	env := e.Env()
	expectCheck(t, "ovirt --strict", env, nil, exitOK,
		"certificate is trusted", "accepted", "4.5.7", "enough", "were decoded")
	expectCheck(t, "ovirt", e.AddUser("dana"), nil, exitOK,
		"warn  privileges  missing configure_vm_network", "GET /tags: not permitted")
	expectCheck(t, "ovirt", env, map[string]string{"OVIRT_URL": ""}, exitFailed, "address is missing")
	expectCheck(t, "ovirt", env, map[string]string{"OVIRT_CAFILE": ""}, exitFailed, "FAIL  TLS", "OVIRT_CAFILE")
	expectCheck(t, "ovirt", env, map[string]string{"OVIRT_PASSWORD": planted}, exitFailed, "FAIL  login", "OVIRT_PASSWORD")

	e.Inject(respondWith("/tags$", `{"tag": [{"name": "hunter2", "colour": "hunter2", "me@hunter2": 1}]}`))
	expectCheck(t, "ovirt", env, nil, exitOK, "GET /tags: not in the spec: tag[].*, tag[].colour")
	expectCheck(t, "ovirt --strict", env, nil, exitFailed)
	e.Inject(respondWith("/vms/[^/]+$", `{"memory": "hunter2", "cpu": {"topology": {"cores": ["hunter2"]}}}`))
	e.Inject(server.Rule{Path: "/macpools$", Fault: server.ProxyPage(http.StatusOK)})
	expectCheck(t, "ovirt", env, nil, exitFailed,
		"GET /vms/{vm_id}: cannot decode memory (a string)", "cannot decode cpu.topology.cores (a list)",
		"GET /macpools: cannot decode")
	e.ExpectNoWrites()
}

func TestCheckProxmox(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 2})
	env := e.Provider().Env
	expectCheck(t, "proxmox", env, nil, exitOK, "certificate is trusted", "enough", "were decoded")
	expectCheck(t, "proxmox", e.Env(), nil, exitOK, "not verified")
	wrongToken := map[string]string{"PROXMOX_VE_API_TOKEN": "me@pve!x=" + planted}
	expectCheck(t, "proxmox", env, wrongToken, exitFailed, "FAIL  login", "refused")

	e.Send(http.MethodPost, "/access/users", wire.Object{"userid": "audit@pve", "password": planted + planted})
	e.Send(http.MethodPut, "/access/acl", wire.Object{"path": "/", "users": "audit@pve", "roles": "PVEAuditor"})
	auditor := map[string]string{
		"PROXMOX_VE_API_TOKEN": "", "PROXMOX_VE_USERNAME": "audit@pve", "PROXMOX_VE_PASSWORD": planted + planted,
	}
	expectCheck(t, "proxmox", env, auditor, exitFailed,
		"FAIL  privileges  missing VM.Allocate", "warn  privileges  missing VM.Clone")

	e.Inject(respondWith("/qemu/100/config$", `{"data": {"cores": "hunter2", "net0": "virtio", "novelty": "hunter2"}}`))
	expectCheck(t, "proxmox", env, nil, exitFailed,
		"{vmid}/config: cannot decode data.cores (a string)", "not in the spec: data.novelty")
	e.ExpectNoWrites()
}

func TestCheckAnUnreachableEngine(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Inject(server.Rule{Times: server.Always, Fault: server.Disconnect()})
	expectCheck(t, "proxmox", e.Provider().Env, nil, exitFailed, "FAIL  connection", "PROXMOX_VE_ENDPOINT")
}
