package manual

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// inventoryGuests has two guests for the inventory, and one that each filter or its power state leaves out.
const inventoryGuests = `
locals {
  wanted = {
    web-1    = { tags = ["front-end", "production"], running = true }
    web-2    = { tags = ["production"], running = true }
    web-off  = { tags = ["production"], running = false }
    web-test = { tags = ["front-end"], running = true }
    db-1     = { tags = ["production"], running = true }
  }
}
`

const ovirtInventoryGuests = ovirttest.Inventory + inventoryGuests + `
resource "ovirt_tag" "t" {
  for_each = toset(["front-end", "production"])
  name     = each.key
}
resource "ovirt_vm" "g" {
  for_each    = local.wanted
  name        = each.key
  cluster_id  = data.ovirt_cluster.main.id
  template_id = data.ovirt_template.debian.id
  tag_ids     = [for name in each.value.tags : ovirt_tag.t[name].id]
  power_state = each.value.running ? "running" : "stopped"
  wait_for_ip = each.value.running
}`

const proxmoxInventoryGuests = inventoryGuests + `
resource "proxmox_virtual_environment_vm" "g" {
  for_each  = merge(local.wanted, { web-hung = local.wanted.web-2 })
  name      = each.key
  node_name = "pve"
  vm_id     = each.key == "web-hung" ? 900 : null
  tags      = each.value.tags
  started   = each.value.running
  agent { enabled = true }
  disk {
    interface    = "scsi0"
    datastore_id = "local-lvm"
    size         = 1
  }
  network_device { bridge = "vmbr0" }
}
resource "proxmox_download_file" "root" {
  node_name    = "pve"
  datastore_id = "local"
  content_type = "vztmpl"
  url          = "https://images.example.test/debian.tar.zst"
}
resource "proxmox_virtual_environment_container" "g" {
  node_name    = "pve"
  tags         = ["production"]
  unprivileged = true
  operating_system { template_file_id = proxmox_download_file.root.id }
  disk { datastore_id = "local-lvm" }
  network_interface { name = "eth0" }
  initialization {
    hostname = "web-3"
    ip_config {
      ipv4 { address = "dhcp" }
    }
  }
}`

// expectInventory follows the guide, and expects the hosts to have the addresses of these resources.
func expectInventory(t *testing.T, owner *acctest.Workspace, hosts map[string]string) reader {
	t.Helper()
	page := acctest.ReadPage(t, "docs", "guides", "ansible-inventory.md")
	r := reader{Workspace: acctest.New(t, owner.Provider), Page: page}
	r.Configure(r.Block(r.Provider.Address())).WriteFile("inventory.tf", r.Block(`output "inventory"`))
	r.shell(r.Block("inventory.json"), 0)
	got, err := wire.Decode([]byte(r.ReadFile("inventory.json")))
	if err != nil {
		t.Fatal(err)
	}
	want := wire.Object{}
	want.Set("all.children.front_end.hosts.web-1", wire.Object{})
	for name, address := range hosts {
		want.Set("all.hosts."+name+".ansible_host", owner.Attr(address, "ip_address"))
		want.Set("all.children.production.hosts."+name, wire.Object{})
	}
	if !wire.Of(got).Equal(wire.Of(want)) {
		t.Errorf("the inventory differs (-want +got):\n%s", cmp.Diff(want, got))
	}
	return r
}

// countReads plans, and returns the number of requests whose path and query have the text.
func countReads(r reader, engine *server.Server, text string) (count int) {
	r.T.Helper()
	engine.ResetRequests()
	r.Plan()
	for _, request := range engine.Requests() {
		if strings.Contains(request.Path+"?"+request.Query, text) {
			count++
		}
	}
	return count
}

func TestAnsibleInventoryOnOvirt(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	owner := e.Workspace().Configure(ovirtInventoryGuests)
	owner.Apply()
	r := expectInventory(t, owner, map[string]string{"web-1": `ovirt_vm.g["web-1"]`, "web-2": `ovirt_vm.g["web-2"]`})
	if got := countReads(r, e.Server, "/vms"); got != 1 {
		t.Errorf("the listing took %d requests, want 1", got)
	}

	production := owner.Attr(`ovirt_tag.t["production"]`, "id")
	e.Send(http.MethodPost, "/hosts/"+e.IDs.Host2+"/tags", wire.Object{"id": production})
	r.WriteFile("inventory.tf", `
		data "ovirt_hosts" "tagged" { tags = ["production"] }
		data "ovirt_storage_domains" "named" { name_pattern = "f?s[a-z]" }`)
	r.Apply()
	r.ExpectAttrs("data.ovirt_hosts.tagged", map[string]string{"hosts.#": "1", "hosts.0.name": "host2"})
	r.ExpectAttrs("data.ovirt_storage_domains.named",
		map[string]string{"storage_domains.#": "1", "storage_domains.0.name": "fast"})
	r.edit("web-*", "web-[")
	r.TryPlan().ExpectError("Invalid name_pattern")
}

func TestAnsibleInventoryOnProxmox(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	owner := e.Workspace().Configure(proxmoxInventoryGuests)
	owner.Apply()
	e.SetBehaviour(900, proxmox.Behaviour{SilentAgent: true})
	r := expectInventory(t, owner, map[string]string{
		"web-1": `proxmox_virtual_environment_vm.g["web-1"]`, "web-2": `proxmox_virtual_environment_vm.g["web-2"]`,
		"web-3": "proxmox_virtual_environment_container.g",
	})
	r.Configure(strings.ReplaceAll(r.ReadFile("main.tf"), "with_addresses = true", ""))
	if got := countReads(r, e.Server, "/qemu/"); got != 0 {
		t.Errorf("a listing without addresses sent %d requests about single guests", got)
	}

	const filtered = `data "proxmox_virtual_environment_vms" "some" {
		tags = ["production"]
		filter {
			name   = "name"
			regex  = true
			values = ["^db", "off$"]
		}
		filter {
			name   = "status"
			values = ["running"]
		}
	}`
	r.WriteFile("inventory.tf", filtered)
	r.Apply()
	r.ExpectAttrs("data.proxmox_virtual_environment_vms.some", map[string]string{"vms.#": "1", "vms.0.name": "db-1"})
	r.WriteFile("inventory.tf", acctest.Edit(t, filtered, "production", "unused", "^db", "db["))
	r.TryPlan().ExpectError("filter.values")
}
