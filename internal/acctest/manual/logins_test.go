package manual

import (
	"os"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

func TestOvirtGrantsLetAPipelineMakeAVM(t *testing.T) {
	t.Parallel()
	e := ovirtEngine{ovirttest.New(t)}
	page := acctest.ReadPage(t, "docs", "templates", "ovirt", "guides", "least-privilege.md")
	e.Workspace().Configure(acctest.Edit(t, page.Block(`"ovirt_permission"`), "pipeline@", "developer@")).Apply()

	pipeline := e.Provider()
	pipeline.Env["OVIRT_USERNAME"] = "developer@internal"
	acctest.New(t, pipeline).Configure(page.Block(`"ovirt_vm"`)).Apply()
	if vm := e.machines()["web"]; !vm.Running || vm.DataDisk == "" {
		t.Errorf("the VM is %+v, want it running with its data disk", vm)
	}
}

func TestProxmoxProviderExampleConnects(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	ca, err := os.ReadFile(e.CAFile())
	if err != nil {
		t.Fatal(err)
	}
	w := e.Workspace(map[string]string{"PROXMOX_VE_ENDPOINT": "", "PROXMOX_VE_CA_CERT": ""})
	w.WriteFile("pve-root-ca.pem", string(ca))
	example := acctest.File(t, "examples", "provider", "proxmox", "provider.tf")
	example = acctest.Edit(t, example, "https://pve.example.com:8006/", e.URL())
	w.Configure(example + `resource "proxmox_virtual_environment_pool" "web" { pool_id = "web" }`).Apply()
	if e.Get("/pools/web") == nil {
		t.Error("the engine has no such pool")
	}
}
