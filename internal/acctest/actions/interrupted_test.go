package actions

import (
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/serve"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestTerraformWaitsForARestartAfterCtrlC(t *testing.T) {
	p := newPVE(t, "qemu", wire.Object{"scsi0": "local-lvm:1", "tags": "own"})
	p.UseTerraform().Configure(acctest.Block(`action "proxmox_guest_power" "restart"`,
		acctest.Block("config", "vm_id = 300", `operation = "restart"`)))
	p.Sim.Inject(server.Rule{Method: http.MethodPost, Path: "/shutdown$", Fault: p.CtrlC(acctest.AfterEngineActs)})
	p.Announce(effect.Effect{Kind: effect.Restart, ID: "300"})
	p.TryApply("-invoke=action.proxmox_guest_power.restart")
	tags := p.Sim.Get(p.GuestPath(300, "/config")).String("tags")
	if restarts := p.Sim.Restarts(300); restarts != 1 || tags != "own" {
		t.Errorf("it was restarted %d times, and has the tags %q", restarts, tags)
	}
}

func TestAnActionsCallLastsUntilItsEndEvenIfNobodyListens(t *testing.T) {
	p := newPVE(t, "qemu", wire.Object{"scsi0": "local-lvm:1"})
	provider, _ := p.provider.Server().(serve.ProviderServer)
	must(provider.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))
	must(provider.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config: &tfprotov6.DynamicValue{JSON: []byte("{}")},
	}))
	stream := must(provider.InvokeAction(t.Context(), &tfprotov6.InvokeActionRequest{
		ActionType: "proxmox_guest_power",
		Config:     &tfprotov6.DynamicValue{JSON: []byte(`{"vm_id": 300, "operation": "restart"}`)},
	}))
	stream.Events(func(tfprotov6.InvokeActionEvent) bool { return false })
	if restarts := p.Sim.Restarts(300); restarts != 1 {
		t.Errorf("it was restarted %d times", restarts)
	}
}

func TestTheNextApplyFinishesARestartThatAnOutageEnded(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace().Configure(ovirttest.Inventory + acctest.Block(`resource "ovirt_vm" "db"`,
		`name = "db"`, "cluster_id = data.ovirt_cluster.main.id", "template_id = data.ovirt_template.debian.id"))
	w.Apply()
	id := w.Attr("ovirt_vm.db", "id")
	e.Send(http.MethodPost, "/vms/"+id+"/start", nil)

	expired, injected := make(chan struct{}), make(chan *server.Injection, 1)
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/shutdown$", Fault: server.After(func() {
		injected <- e.Inject(server.Rule{Times: server.Always, Fault: server.ProxyPage(http.StatusBadGateway)})
		close(expired)
	})})
	restart := arguments{"vm_id": id, "operation": "restart"}
	caller{t, e.Provider()}.invokeUntil(wait.WithExpiry(t.Context(), expired), "ovirt_vm_power", restart).
		fails("It may be down").did(stopped)
	(<-injected).Remove()

	w.Apply().ExpectWarning("will be started to finish its restart")
	if vm := e.Get("/vms/" + id); vm.String("status") != "up" || vm.String("comment") != "" {
		t.Errorf("the VM is %s, with the comment %q", vm.String("status"), vm.String("comment"))
	}
}
