package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	awkward = "say \"hi\" ${var.x} $${y} %{ if } \\ é\nвторая 名前"
	// planted is in every secret of the guests under test.
	planted = "hunter2"
)

// quieten removes the bystanders, and waits for the engine's background work, so that a test's objects stay as
// adopt finds them.
func quieten(p acctest.Provider) {
	p.Bystanders.Dismiss()
	p.Simulator.Jobs.Wait()
}

// expectAdoption adopts every guest into the workspace, expects the apply to do
// nothing but import, and returns the resources' text. The command must print the words.
func expectAdoption(t *testing.T, w *acctest.Workspace, e acctest.Engine, guests int, words ...string) string {
	t.Helper()
	quieten(w.Provider)
	writes := e.WriteCount()
	got := runCommand(t, "dev", w.Provider.Env, "adopt", w.Provider.Name, "--out", w.Dir, "--force")
	if got.status != exitOK {
		t.Fatalf("%+v", got)
	}
	expectText(t, got.stderr, fmt.Sprintf("%d/%[1]d", guests))
	expectText(t, got.stdout, words...)
	text := w.ReadFile("guests.tf")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(text)
		}
	})
	if strings.Contains(text+got.stdout+got.stderr, planted) || strings.Contains(text, "****") {
		t.Error("a secret was written")
	}
	if string(hclwrite.Format([]byte(text))) != text {
		t.Error("the file is not formatted")
	}
	applied := w.Run("apply", "-auto-approve", "-no-color")
	expectText(t, applied.Output, fmt.Sprintf("%d imported, 0 added, 0 changed, 0 destroyed", guests))
	// Giving the secrets changes nothing either.
	for _, match := range variableLine.FindAllStringSubmatch(text, -1) {
		w.Provider.Env["TF_VAR_"+match[1]] = "another"
	}
	w.Plan().ExpectEmpty()
	if more := e.WriteCount() - writes; more > 0 {
		t.Errorf("%d writes were sent", more)
	}
	return text
}

var (
	resourceLine = regexp.MustCompile(`(?m)^resource "\w+" "(.*)" \{`)
	variableLine = regexp.MustCompile(`(?m)^variable "(\w+)"`)
)

// expectChosen runs adopt with each line of filters, and expects those labels.
func expectChosen(t *testing.T, p acctest.Provider, want map[string]string) {
	t.Helper()
	quieten(p)
	for filters, labels := range want {
		dir := t.TempDir()
		got := runCommand(t, "dev", p.Env, append([]string{"adopt", p.Name, "--out", dir}, strings.Fields(filters)...)...)
		text, _ := os.ReadFile(filepath.Join(dir, "guests.tf"))
		var chosen []string
		for _, match := range resourceLine.FindAllSubmatch(text, -1) {
			chosen = append(chosen, string(match[1]))
		}
		if strings.Join(chosen, " ") != labels || (got.status == exitOK) != (labels != "") {
			t.Errorf("%s chose %v, want %s: %+v", filters, chosen, labels, got)
		}
	}
}

func TestAdoptAFleet(t *testing.T) {
	t.Parallel()
	t.Run("ovirt", func(t *testing.T) {
		t.Parallel()
		e := ovirttest.New(t, server.Options{VMs: 25})
		expectText(t, expectAdoption(t, e.Workspace(), e, 25), "cpu_sockets", "cpu_cores", "cpu_threads")
	})
	t.Run("proxmox", func(t *testing.T) {
		t.Parallel()
		e := pvetest.New(t, server.Options{VMs: 25})
		expectText(t, expectAdoption(t, e.Workspace(), e, 25), "sockets = 1", "cores   = 1")
	})
}

func TestAdoptVariedOvirtVMs(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	maker := e.Workspace()
	maker.Configure(ovirttest.Inventory + acctest.File(t, "internal/cli/testdata/ovirt.tf")).Apply()
	web := "/vms/" + maker.Attr("ovirt_vm.web", "id")
	e.Send(http.MethodPut, web, wire.Object{"description": awkward})
	e.Send(http.MethodPut, web+"?next_run=true", wire.Object{"cpu": wire.Object{"topology": wire.Object{"cores": 4}}})
	domains := wire.Object{"storage_domain": []wire.Object{{"name": "data"}}}
	for _, disk := range []wire.Object{
		{"alias": "twin"}, {"alias": "twin"}, {"alias": "9.old"}, {"alias": "pvc-5f0c1e0a-8d3b-4c56-9a77-2b1d6e4f9c10"},
		{"alias": "shared", "shareable": true, "format": "raw"},
	} {
		whole := wire.Object{"format": "cow", "provisioned_size": 3 << 29, "storage_domains": domains}
		whole.Merge(disk)
		e.Send(http.MethodPost, web+"/diskattachments", wire.Object{"interface": "virtio", "active": true, "disk": whole})
	}

	w := e.Workspace()
	text := expectAdoption(t, w, e, 4, "3 secrets became variables")
	expectSettings(t, text, "root_password = var.vm_web_root_password",
		"initialization_custom_script = var.vm_copy_initialization_custom_script")
	expectText(t, text, "twin_2", `"1536MiB"`, "disk_id", "data.ovirt_tag.prod.id", `"web.example.com"`,
		`"192.0.2.5"`, `"debian"`, `"q35_ovmf"`, "memory_guaranteed", `"stopped"`)
	w.ExpectAttrs("ovirt_vm.web", map[string]string{"description": awkward, "cpu_cores": "4"})
	expectChosen(t, w.Provider, map[string]string{
		"--name w*b --name bare": "bare web", "--tag prod": "web",
		"--cluster Default --name c*": "copy", "--cluster other": "",
	})

	// The adopted keys stand for the disks, and destroy keeps those that are not the VM's own.
	w.WriteFile("guests.tf", acctest.Edit(t, text, `"5GiB"`, `"6GiB"`))
	w.Apply().ExpectOnly("ovirt_vm.web", "update")
	w.ExpectAttrs("ovirt_vm.web", map[string]string{
		"disks.data.id": maker.Attr("ovirt_vm.web", "disks.data.id"), "disks.data.size": "6GiB",
	})
	w.Destroy()
	if left := e.List("/disks"); len(left) != 3 {
		t.Errorf("want the template's disk, the shared one and the Kubernetes volume, got %v", left)
	}
}

func TestAdoptFromATemplateVersionAsAPlainUser(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	p := e.Provider()
	p.Env = e.AddUser("dana")
	cluster := wire.Object{"name": "Default"}
	source := e.Write(http.MethodPost, "/vms", wire.Object{
		"name": "source", "cluster": cluster, "template": wire.Object{"name": "debian-12"},
	})
	second := e.Write(http.MethodPost, "/templates", wire.Object{
		"name": "debian-12", "vm": wire.Object{"id": source.String("id")},
		"version": wire.Object{"base_template": source.Object("template")},
	})
	acctest.New(t, p).Configure(ovirttest.Inventory + fmt.Sprintf(`resource "ovirt_vm" "mine" {
  name        = "mine"
  cluster_id  = data.ovirt_cluster.main.id
  template_id = %q
}`, second.String("id"))).Apply()
	// The user sees their own VM, and not the administrator's.
	expectText(t, expectAdoption(t, acctest.New(t, p), e, 1), "version_number = 2")

	// What the user may not read is a reason to leave it out, and the rest imports cleanly.
	w := acctest.New(t, p)
	expectText(t, adoptInto(w, "--types", "all").stdout, "could not be")
	expectOnlyImports(w, e, len(resourceLine.FindAllString(configurationOf(w), -1)))
}

func TestAdoptVariedProxmoxGuests(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/pools", wire.Object{"poolid": "lab"})
	for _, vm := range []wire.Object{
		{
			"vmid": 100, "name": "web", "description": awkward, "tags": "prod;web", "pool": "lab",
			"start": true, "onboot": true,
			"cores": 2, "cpu": "host,flags=+aes", "memory": 2048, "balloon": 1024,
			"bios": "ovmf", "machine": "q35", "agent": "1,fstrim_cloned_disks=1",
			"efidisk0": "local-lvm:1,efitype=4m", "tpmstate0": "local-lvm:1,version=v2.0",
			"scsi0":   "local-lvm:8,ssd=1,mbps_rd=50",
			"virtio3": "local-lvm:0.5,backup=0", "ide2": "local-lvm:cloudinit", "sata1": "none,media=cdrom",
			"sata2": "none,media=cdrom",
			"net0":  "virtio,bridge=vmbr0,tag=7",
			"net2":  "e1000,bridge=vmbr0,rate=1.5", "serial0": "socket", "vga": "serial0",
			"startup": "order=2", "rng0": "/dev/urandom",
			"ciuser": "debian", "cipassword": planted, "ipconfig2": "ip=192.0.2.5/24,gw=192.0.2.1", "nameserver": "192.0.2.53",
			"args": "-spice password=" + planted, "hotplug": "disk",
		},
		{"vmid": 101, "name": "web", "scsi0": "local-lvm:1", "net0": "virtio"},
		{"vmid": 102},
		{"vmid": 103, "name": "base", "scsi0": "local-lvm:2", "template": true},
	} {
		e.Send(http.MethodPost, "/nodes/pve/qemu", vm)
	}
	e.Send(http.MethodPost, "/nodes/pve/qemu/103/clone", wire.Object{"newid": 104, "name": "linked"})
	e.Send(http.MethodPost, "/nodes/pve2/qemu", wire.Object{
		"vmid": 105, "name": "far", "protection": true, "cipassword": planted,
	})
	e.Send(http.MethodPost, "/nodes/pve/qemu/100/config", wire.Object{"cores": 4})

	w := e.Workspace()
	text := expectAdoption(t, w, e, 6, "web (kvm_arguments)", "far (initialization.user_account.password)")
	expectText(t, text, `"net2"`, `"192.0.2.5/24"`, "tpm_state", "efi_disk", `"lab"`, "= var.vm_web_100_password")
	// A variable does not keep --force from rewriting a guest.
	expectText(t, adoptInto(w, "--force").stdout, "6 were there already, and were written again")
	if again := w.ReadFile("guests.tf"); again != text {
		t.Errorf("--force wrote:\n%s", again)
	}
	w.ExpectAttrs("proxmox_virtual_environment_vm.web_100", map[string]string{"description": awkward, "cpu.0.cores": "4"})
	expectChosen(t, w.Provider, map[string]string{
		"--name web": "web_100 web_101", "--tag prod": "web_100", "--pool lab": "web_100",
		"--node pve2": "far", "--node pve2 --tag prod": "",
	})
}

func TestAdoptContainers(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 1})
	e.Send(http.MethodPost, "/nodes/pve/storage/local/download-url", wire.Object{
		"content": "vztmpl", "filename": "debian.tar.zst", "url": "https://images.example.com/debian.tar.zst",
	})
	for _, container := range []wire.Object{
		{
			"vmid": 200, "hostname": "cache", "description": awkward, "tags": "prod",
			"start": true, "unprivileged": true, "password": planted,
			"cores": 2, "memory": 1024, "swap": 256, "features": "nesting=1",
			"rootfs": "local-lvm:6", "env": "TOKEN=" + planted,
			"mp0": "local-lvm:2,mp=/srv,backup=1", "mp4": "/mnt/share,mp=/share,ro=1",
			"nameserver": "192.0.2.53", "startup": "order=1",
			"net0": "name=eth0,bridge=vmbr0,ip=dhcp", "net2": "name=idle,bridge=vmbr0",
			"net3": "name=back,bridge=vmbr0,tag=9,ip=192.0.2.9/24", "dev0": "/dev/fuse",
		},
		{"vmid": 201, "hostname": "vm-100", "rootfs": "local-lvm:1"},
		{"vmid": 202, "rootfs": "local-lvm:0.5", "template": true},
	} {
		container["ostemplate"] = "local:vztmpl/debian.tar.zst"
		e.Send(http.MethodPost, "/nodes/pve/lxc", container)
	}
	text := expectAdoption(t, e.Workspace(), e, 4, "cache (environment_variables)")
	expectText(t, text, `container" "cache"`, `"vm_100_201"`, `"/srv"`, `"mp4"`, `"192.0.2.9/24"`, "nesting")
	expectCheck(t, "proxmox", e.Provider().Env, nil, exitOK, "were decoded")
}

func TestAdoptLeavesOutAGuestThatVanishes(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 1})
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 101})
	deleteVM := func() { e.Send(http.MethodDelete, "/nodes/pve/qemu/101", nil) }
	e.Inject(server.Rule{Path: "/qemu/101/", Fault: server.Before(deleteVM)})
	expectChosen(t, e.Provider(), map[string]string{"": "vm_100"})
}

func TestAdoptLosesNoFile(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t, server.Options{VMs: 2})
	dir := t.TempDir()
	mine := filepath.Join(dir, "imports.tf")
	e.Must(os.WriteFile(mine, []byte("# mine"), 0o600))
	expectRefusal := func(words string, flags ...string) {
		t.Helper()
		got := runCommand(t, "dev", e.Provider().Env, append([]string{"adopt", "proxmox", "--out", dir}, flags...)...)
		entries, _ := os.ReadDir(dir)
		if text, _ := os.ReadFile(mine); got.status != exitFailed || len(entries) != 1 || string(text) != "# mine" {
			t.Errorf("%+v left %v, with %q", got, entries, text)
		}
		expectText(t, got.stderr, words)
	}
	e.Inject(server.Rule{Path: "/qemu/101/", Times: server.Always, Fault: server.ProxyPage(http.StatusForbidden)})
	expectRefusal(`"vm-101"`)
	expectRefusal(`"vm-101"`, "--force", "--types", "all")
}
