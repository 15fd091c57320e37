package manual

import (
	"net/http"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestEvacuatingANode(t *testing.T) {
	t.Parallel()
	e := proxmoxEngine{pvetest.New(t)}
	r := reader{e.workspace(), acctest.ReadPage(t, "docs", "templates", "proxmox", "guides", "evacuating-a-node.md"), e}
	expectOnFirstNode := func(want int) {
		t.Helper()
		if got := strings.Count(r.Output("nodes"), `"pve"`); got != want {
			t.Errorf("the output has %s, want %d on the first node", r.Output("nodes"), want)
		}
		for _, guest := range e.Guests() {
			r.expectRunning(guest.Config["name"], 0)
			if guest.Node == "pve" {
				want--
			}
		}
		if want != 0 {
			t.Errorf("the engine has %+v", e.Guests())
		}
	}
	r.Configure(r.Block("node_names")).Apply()
	expectOnFirstNode(2)
	r.shell(r.Block(`nodes=["pve2"]`), 0)
	expectOnFirstNode(0)
	r.shell(r.Block(`nodes=["pve", "pve2"]`), 0)
	expectOnFirstNode(0)
}

func TestCloningToStaging(t *testing.T) {
	follow(t, "cloning-to-staging.md", func(t *testing.T, r reader) {
		backUp := func() {}
		switch e := r.engine.(type) {
		case proxmoxEngine:
			e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{
				"vmid": 100, "name": "production", "scsi0": "local-lvm:8", "scsi1": "local-lvm:5",
				"net0": "virtio,bridge=vmbr0", "start": true,
			})
			backUp = func() { e.Send(http.MethodPost, "/nodes/pve/vzdump", wire.Object{"vmid": 100}) }
		case ovirtEngine:
			firstVM := acctest.ReadPage(t, "docs", "guides", "first-vm.md").Block(r.Provider.Address())
			e.workspace().Configure(acctest.Edit(t, firstVM, `= "web"`, `= "production"`)).Apply()
		}
		backUp()
		production := r.expectRunning("production", 0)
		r.Apply()
		first := r.expectRunning("staging", 0)

		backUp()
		r.Plan().ExpectEmpty()
		r.shell(r.Block("-replace="+r.Provider.Name), 0)
		second := r.expectRunning("staging", 0)
		if first.BootDisk == "" || first.BootDisk == production.BootDisk || second.BootDisk == first.BootDisk {
			t.Errorf("production is %+v, and staging went from %+v to %+v", production, first, second)
		}
		if r.Provider.Name == "proxmox" {
			newest := r.Attr("data.proxmox_backups.production", "ids.0")
			r.ExpectAttrs("proxmox_virtual_environment_vm.staging", map[string]string{"restore.0.backup_file_id": newest})
		}

		r.Destroy()
		if left := r.engine.machines(); len(left) != 1 || left["production"] != production {
			t.Errorf("production was %+v, and the engine has %+v", production, left)
		}
	})
}

func TestWindows(t *testing.T) {
	follow(t, "windows.md", func(t *testing.T, r reader) {
		const password = "Correct-horse-7"
		for _, cd := range []string{"windows.iso", "virtio-win.iso"} {
			switch e := r.engine.(type) {
			case proxmoxEngine:
				e.Must(e.PutFile("pve", "local:iso/"+cd, []byte(cd)))
			case ovirtEngine:
				domains := wire.Object{"storage_domain": []wire.Object{{"name": "data"}}}
				e.Send(http.MethodPost, "/disks", wire.Object{
					"alias": cd, "content_type": "iso", "format": "raw", "provisioned_size": 1 << 20, "storage_domains": domains,
				})
			}
		}
		r.Apply()
		if r.Provider.Name == "ovirt" {
			r.Apply("-var", "cd=virtio-win.iso")
		}
		r.expectRunning("windows-base", 0)

		r.WriteFile("terraform.tfvars", "installed = true\npassword = \""+password+`"`)
		r.WriteFile("app.tf", r.Block(`"`+r.engine.words().vmType+`" "app"`))
		r.Apply()
		r.Plan().ExpectEmpty()
		app := r.expectRunning("app", 0)
		if !r.engine.bootedWith(app, password) {
			t.Error("the VM did not get the password")
		}
		switch e := r.engine.(type) {
		case proxmoxEngine:
			config := e.Guests()[1].Config
			if config["bios"] != "ovmf" || config["tpmstate0"] == "" || !strings.Contains(config["ide2"], "cidata") {
				t.Errorf("the VM has %v", config)
			}
		case ovirtEngine:
			if how := e.History(app.ID).Boots[0].Initialized; how != "sysprep" {
				t.Errorf("the VM was initialized by %q", how)
			}
			r.ExpectAttrs("ovirt_vm.app", map[string]string{"tpm_enabled": "true", "bios_type": "q35_secure_boot"})
		}
	})
}
