package provider_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// unrelatedObjects has one resource for each way in which a create can meet its object.
const unrelatedObjects = `
resource "proxmox_virtual_environment_user" "a" { user_id = "backup@pve" }
resource "proxmox_virtual_environment_group" "a" { group_id = "operators" }
resource "proxmox_virtual_environment_pool" "a" { pool_id = "lab" }
resource "proxmox_sdn_zone_simple" "a" { id = "lab" }
resource "proxmox_virtual_environment_firewall_ipset" "a" { name = "trusted" }
resource "proxmox_virtual_environment_cluster_firewall_security_group" "a" { name = "web" }
resource "proxmox_virtual_environment_role" "a" {
  role_id    = "Watcher"
  privileges = ["VM.Audit"]
}
resource "proxmox_virtual_environment_firewall_alias" "a" {
  name = "office"
  cidr = "192.0.2.0/24"
}
resource "proxmox_storage_directory" "a" {
  id   = "spare"
  path = "/srv/spare"
}
resource "proxmox_network_linux_bridge" "a" {
  node_name = "pve"
  name      = "vmbr7"
}
resource "proxmox_acl" "a" {
  path    = "/vms"
  role_id = "PVEAuditor"
  user_id = "root@pam"
}`

func TestACreateNeverAdoptsAnObjectAndShowsTheImportBlock(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	e.Workspace().Configure(unrelatedObjects).Apply()

	w := e.Workspace().Configure(unrelatedObjects)
	badGateway := server.ProxyPage(http.StatusBadGateway)
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/access/users$", Fault: badGateway})
	result := w.TryApply().ExpectError("proxmox_virtual_environment_user", "nothing proves")
	blocks := regexp.MustCompile(`import \{[^}]*\}`).FindAllString(strings.Join(result.Errors, "\n"), -1)
	if len(blocks) != strings.Count(unrelatedObjects, "resource ") || len(w.Resources()) > 0 {
		t.Fatalf("state has %v, and the errors are:\n%s", w.Resources(), strings.Join(result.Errors, "\n"))
	}
	w.WriteFile("import.tf", strings.ReplaceAll(strings.Join(blocks, "\n"), "<name>", "a"))
	e.ResetRequests()
	w.Apply()
	e.ExpectNoWrites()
}

func TestAStalePlanLeavesWhatWasAddedToAList(t *testing.T) {
	t.Parallel()
	const config = `
resource "proxmox_virtual_environment_firewall_rules" "a" {
  rule {
    type    = "in"
    action  = "ACCEPT"
    comment = "first"
  }
}
resource "proxmox_virtual_environment_cluster_firewall_security_group" "a" {
  name = "web"
  rule {
    type    = "in"
    action  = "ACCEPT"
    comment = "first"
  }
}
resource "proxmox_virtual_environment_firewall_ipset" "a" {
  name = "trusted"
  cidr {
    name    = "192.0.2.1"
    comment = "first"
  }
}`
	lists := []string{"/cluster/firewall/rules", "/cluster/firewall/groups/web", "/cluster/firewall/ipset/trusted"}
	e := pvetest.New(t)
	w := e.Workspace()
	w.Configure(config).Apply()
	w.Configure(acctest.Edit(t, config, "first", "second"))
	for round, args := range [][]string{nil, {"-destroy"}} {
		w.Plan(args...)
		rule := wire.Object{"type": "in", "action": "DROP", "comment": fmt.Sprint("by hand ", round)}
		e.Send(http.MethodPost, lists[0], rule)
		e.Send(http.MethodPost, lists[1], rule)
		e.Send(http.MethodPost, lists[2], wire.Object{"cidr": fmt.Sprint("198.51.100.", round+1)})
		w.ApplyStalePlan()
		for _, list := range lists {
			if items := e.List(list); len(items) != round+2 {
				t.Fatalf("after plan %v, %s has %v", args, list, items)
			}
		}
	}
	w.Destroy()
}

func TestAnHAStateAnnouncesItsStopAndStart(t *testing.T) {
	t.Parallel()
	const address, config = "proxmox_haresource.a", `
resource "proxmox_haresource" "a" {
  resource_id = "vm:100"
  state       = "started"
}`
	e := pvetest.New(t)
	e.Send(http.MethodPost, "/nodes/pve/qemu", wire.Object{"vmid": 100})
	w := e.Workspace()
	w.Configure(config).Apply()
	w.ExpectAttrs(address, fieldValues{"planned_effects.start.0.id": "100"})
	e.WaitIdle() // The HA manager starts the guest after the apply has ended.
	w.Configure(acctest.Edit(t, config, "started", "stopped")).Apply()
	w.ExpectAttrs(address, fieldValues{"planned_effects.stop.0.id": "100"})
}
