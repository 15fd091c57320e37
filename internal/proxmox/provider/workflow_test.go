package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func fleet(t *testing.T, w *acctest.Workspace) string {
	t.Helper()
	config := acctest.File(t, "examples", "workflows", "proxmox-fleet", "main.tf")
	w.WriteFile("vm/main.tf", acctest.File(t, "examples", "workflows", "proxmox-fleet", "vm", "main.tf"))
	w.Configure(config).Run("get")
	return config
}

// guideRole returns the privileges of the role in the manual.
func guideRole(t *testing.T) []string {
	t.Helper()
	guide := acctest.ReadPage(t, "docs", "templates", "proxmox", "guides", "least-privilege.md").Block("--privs")
	return strings.Fields(regexp.MustCompile(`--privs "([^"]+)"`).FindStringSubmatch(guide)[1])
}

func addUser(t *testing.T, e *pvetest.Engine, id string, privileges []string) string {
	t.Helper()
	token, err := e.AddUser(id, "a-password", privileges...)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func expectFleet(t *testing.T, e *pvetest.Engine) {
	t.Helper()
	guests := e.Guests()
	for _, vm := range guests {
		if !vm.Running || vm.Boots != 1 || !strings.Contains(vm.Config["scsi0"], "size=16G") ||
			!strings.Contains(vm.Config["net0"], "tag=30") ||
			!strings.Contains(vm.Config["ipconfig0"], "ip=10.30.0.") ||
			vm.Config["tpmstate0"] == "" {
			t.Errorf("not as declared: %+v", vm)
		}
	}
	if len(guests) != 6 {
		t.Fatalf("there are %d VMs, want 6", len(guests))
	}
}

func expectLeft(t *testing.T, e *pvetest.Engine, volumes int) {
	t.Helper()
	zones := e.List("/cluster/sdn/zones?pending=1")
	if len(e.Guests()) > 0 || len(e.Volumes()) != volumes || len(zones) > 0 {
		t.Errorf("destroy left %v, %v and %v", e.Guests(), e.Volumes(), zones)
	}
}

// This also checks that a new image at the same URL is downloaded without changing any VM.
func TestFleetDeploysWithTheRoleFromTheGuide(t *testing.T) {
	t.Parallel()
	var size atomic.Int64
	size.Store(1 << 10)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(strings.Repeat("x", int(size.Load()))))
	}))
	defer mirror.Close()
	e := pvetest.New(t)
	w := e.Workspace(fieldValues{"PROXMOX_VE_API_TOKEN": addUser(t, e, "tofu@pve", guideRole(t))})
	w.Converge(acctest.Edit(t, fleet(t, w), "https://cloud.debian.org", mirror.URL, ".qcow2", ".raw")).ExpectNoWarning()
	expectFleet(t, e)

	size.Store(2 << 10)
	w.Apply().ExpectOnly("proxmox_download_file.debian[0]", "update")
	w.ExpectAttrs("proxmox_download_file.debian[0]", fieldValues{"size": "2048"})
	expectFleet(t, e)
	w.Destroy()
	expectLeft(t, e, 0)
}

// Users often give both a token and a password, reach the node through an SSH agent at the address that the
// API reports, and use an image on shared storage.
func TestFleetAsPeopleDeployIt(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	const image = "nas:iso/debian.img"
	e.Must(e.AddSharedStorage("nas"))
	e.Must(e.PutFile("pve", image, []byte("image")))
	if address := e.Get("/nodes/pve/network/vmbr0").String("address"); address != "127.0.0.1" {
		t.Fatalf("the node reports the address %s, which is not the simulator's", address)
	}
	role := guideRole(t)
	short := slices.DeleteFunc(slices.Clone(role), func(privilege string) bool { return privilege == "SDN.Use" })
	w := e.Workspace(fieldValues{
		"TF_VAR_image_id": image, "PROXMOX_VE_API_TOKEN": addUser(t, e, "short@pve", short), "SSH_AUTH_SOCK": e.Agent(),
	})
	config := fleet(t, w)
	w.TryPlan().ExpectError(image, `content_type = "import"`)

	w.WriteFile("provider.tf", fmt.Sprintf(`provider "proxmox" {
  username = "tofu@pve"
  password = "a-password"
  ssh {
    agent    = true
    username = "root"
    node {
      name = "pve"
      port = %d
    }
  }
}`, e.SSHPort()))
	w.TryApply().ExpectError("SDN.Use on /sdn/zones/localnetwork/vmbr0")

	w.Provider.Env["PROXMOX_VE_API_TOKEN"] = addUser(t, e, "tofu@pve", role)
	w.Converge(config)
	expectFleet(t, e)
	if len(e.SSHCommands()) != 6 {
		t.Errorf("want one SSH command for each VM, got %q", e.SSHCommands())
	}
	w.Destroy()
	if _, kept := e.File("pve", image); !kept || len(e.Guests()) > 0 {
		t.Errorf("destroy took the image, or left %v", e.Guests())
	}
}

func TestNetworkAndVMNeedOnlyAToken(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	// As in most configurations, the VM depends only on the VNet, so OpenTofu creates and destroys it in
	// parallel with the subnet.
	config := acctest.Edit(t, acctest.File(t, "examples", "workflows", "proxmox-sdn", "main.tf"),
		"proxmox_sdn_subnet.apps.vnet", "proxmox_sdn_vnet.apps.id")
	// The provider can only wait for work that OpenTofu has begun, so the simulator makes the two overlap.
	e.InOrder(server.Rule{Method: http.MethodPost, Path: "/subnets$"}, server.Rule{Path: "/clone$"})
	deleteSubnet := server.Rule{Method: http.MethodDelete, Path: "/subnets/"}
	e.InOrder(server.Rule{Path: "/shutdown$"}, deleteSubnet)
	e.InOrder(deleteSubnet, server.Rule{Method: http.MethodDelete, Path: `/qemu/\d+$`})
	w.Converge(config)
	if address := w.Output("address"); address != "10.20.0.100" {
		t.Errorf("the VM's address is %q, want the subnet's first lease", address)
	}
	for _, collection := range []string{"zones", "vnets", "vnets/apps/subnets"} {
		if view := e.List("/cluster/sdn/" + collection + "?pending=1"); len(view) != 1 || view[0].Has("state") {
			t.Errorf("%s are not applied: %v", collection, view)
		}
	}
	w.Destroy()
	expectLeft(t, e, 0)

	e.Send(http.MethodPost, "/cluster/sdn/zones", wire.Object{"zone": "theirs", "type": "simple"})
	w.TryApply().ExpectError(`bridge "apps" is not live`).ExpectWarning(`zone "theirs"`)
	for _, vm := range e.Guests() {
		if vm.Boots > 0 {
			t.Errorf("VM %d was started on a network that is not live", vm.ID)
		}
	}
}

func TestStandaloneDiskOutlivesItsVM(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	const id, vm = "local-lvm:vm-999999999-database", "proxmox_virtual_environment_vm.database"
	config := acctest.File(t, "examples", "resources", "proxmox_disk", "resource.tf")
	expect := func(size string) {
		t.Helper()
		if guests := e.Guests(); len(guests) != 1 || !strings.HasPrefix(guests[0].Config["scsi1"], id) ||
			!strings.Contains(guests[0].Config["scsi1"], "size="+size) {
			t.Fatalf("want one VM with the disk at %s: %+v", size, guests)
		}
	}
	w.Converge(config)
	w.Apply("-replace="+vm).ExpectOnly(vm, "replace")
	expect("50G")
	w.Configure(acctest.Edit(t, config, "= 50", "= 40")).TryPlan().ExpectError("shrink")
	config = acctest.Edit(t, config, "= 50", "= 60")
	w.Converge(config).ExpectOnly("proxmox_disk.database", "update")
	expect("60G")

	// OpenTofu deletes the disk before it updates the VM.
	w.Converge(`resource "proxmox_virtual_environment_vm" "database" {
  node_name = "pve"
  name      = "database"
  disk { interface = "scsi0" }
}`)
	if guest := e.Guests()[0]; guest.Current["scsi1"] != "" || len(e.Volumes()) != 1 {
		t.Errorf("the disk is not gone: %v, %v", guest.Current, e.Volumes())
	}
}
