package provider_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attachByHand attaches a disk, or a new one if the id is "", and returns its id.
func attachByHand(e *ovirttest.Engine, vmID, diskID string) string {
	disk := engine.Ref(diskID)
	if diskID == "" {
		domain := wire.Object{"storage_domain": []wire.Object{engine.Ref(e.IDs.DataDomain)}}
		disk = wire.Object{"format": "raw", "provisioned_size": 1 << 30, "storage_domains": domain}
	}
	attachment := wire.Object{"interface": "virtio", "disk": disk}
	return e.Write(http.MethodPost, "/vms/"+vmID+"/diskattachments", attachment).String("id")
}

func standaloneDisk(e *ovirttest.Engine) string {
	return fmt.Sprintf(`
resource "ovirt_disk" "d" {
  alias             = "ledger"
  storage_domain_id = %q
  format            = "cow"
  size              = "1GiB"
}`, e.IDs.DataDomain)
}

func countWith(items []wire.Object, field, value string) int {
	return len(slices.DeleteFunc(items, func(item wire.Object) bool { return item.String(field) != value }))
}

func TestADiskIsMadeOnceAndKeepsItsData(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t, server.Options{EngineVersion: "4.4.10"})
	config := standaloneDisk(e)
	w := e.Workspace().Configure(config)
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/disks$", Fault: w.Outage(acctest.AfterEngineActs)})
	w.TryApply().ExpectError("ovirt_disk")
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/disks$", Fault: e.CarryOutLate(200 * time.Millisecond)})
	w.Apply().ExpectOnly("ovirt_disk.d", "replace")
	e.WaitIdle()
	if n := countWith(e.List("/disks"), "alias", "ledger"); n != 1 {
		t.Fatalf("there are %d disks", n)
	}

	id := w.Attr("ovirt_disk.d", "id")
	config = acctest.Edit(t, config, e.IDs.DataDomain, e.IDs.FastDomain)
	w.Configure(config).Apply()
	w.ExpectAttrs("ovirt_disk.d", fields{
		"id": id, "planned_effects.migrate.0.id": id, "destroy_effects.0.kind": "delete_data",
	})

	// The fix that the error suggests must work.
	config = acctest.Edit(t, config, `"cow"`, `"raw"`)
	w.Configure(config).TryPlan().ExpectError("format", "-replace", "ignore_changes = [format]")
	w.Configure(acctest.Edit(t, config, "alias", "lifecycle { ignore_changes = [format] }\nalias"))
	w.Apply("-replace=ovirt_disk.d")
	if format := e.Get("/disks/" + w.Attr("ovirt_disk.d", "id")).String("format"); format != "raw" {
		t.Errorf("the new disk is %s", format)
	}

	id = w.Attr("ovirt_disk.d", "id")
	other := e.AddBlankVM("other")
	w.Plan("-destroy").ExpectNoWarning()
	attachByHand(e, other, id)
	w.ApplyStalePlan().ExpectError(other)
	if e.Get("/disks/"+id) == nil {
		t.Fatal("the disk was deleted")
	}
	w.Destroy().ExpectWarning("deleted with its data", other)
}

func TestALoginThatCannotSeeWhoHasADiskKeepsIt(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	user := e.Write(http.MethodPost, "/users", wire.Object{"user_name": "developer@internal-authz"})
	grant := wire.Object{"role": wire.Object{"name": "DiskCreator"}, "user": engine.Ref(user.String("id"))}
	e.Send(http.MethodPost, "/storagedomains/"+e.IDs.DataDomain+"/permissions", grant)
	p := e.Provider()
	p.Env["OVIRT_USERNAME"] = "developer@internal"
	w := acctest.New(t, p)
	w.Configure(standaloneDisk(e)).Apply()
	id := w.Attr("ovirt_disk.d", "id")
	hidden := e.AddBlankVM("hidden")
	attachByHand(e, hidden, id)
	w.TryApply("-destroy").ExpectError("does not name to this login", "detach it first")
	e.Send(http.MethodDelete, "/vms/"+hidden+"/diskattachments/"+id, nil)
	w.Destroy()
	if e.Get("/disks/"+id) != nil {
		t.Error("destroy left the detached disk")
	}
}

func TestAttachmentsLeaveWhatThePlanDidNotName(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	vm := e.AddBlankVM("web")
	listed, unlisted := attachByHand(e, vm, ""), attachByHand(e, vm, "")
	config := fmt.Sprintf(`
resource "ovirt_disk_attachments" "a" {
  vm_id            = %q
  remove_unmanaged = false
  attachment {
    disk_id        = %q
    disk_interface = "virtio"
  }
}`, vm, listed)
	w := e.Workspace()
	w.Configure(config).Apply()
	config = acctest.Edit(t, config, "false", "true")
	w.Configure(config).Plan().ExpectWarning("will be deleted", unlisted)
	shared := attachByHand(e, vm, "")
	w.ApplyStalePlan().ExpectError(shared)

	e.Send(http.MethodPut, "/disks/"+shared, wire.Object{"shareable": true})
	attachByHand(e, e.AddBlankVM("peer"), shared)
	w.Apply().ExpectWarning(shared, "not deleted")
	if e.Get("/disks/"+unlisted) != nil || e.Get("/disks/"+shared) == nil {
		t.Fatal("only the disk that no other VM has should be deleted")
	}

	w.Configure(acctest.Edit(t, config, `"virtio"`, `"virtio_scsi"`)).Plan()
	late := attachByHand(e, vm, "")
	w.ApplyStalePlan().ExpectError("attachment")
	if e.Get("/vms/"+vm+"/diskattachments/"+late) == nil {
		t.Error("the disk that came after the plan was detached")
	}
}

func TestAfterALostResponseOnlyTheAuditLogProvesAnObjectOurs(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	vm := e.AddBlankVM("web")
	nic := e.Write(http.MethodPost, "/vms/"+vm+"/nics", wire.Object{"name": "nic1"}).String("id")
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/nics$", Fault: server.ProxyPage(http.StatusBadGateway)})
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/bookmarks$", Fault: server.LoseResponse()})
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/snapshots$", Fault: e.CarryOutLate(300 * time.Millisecond)})
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/tags$", Fault: server.Before(func() {
		e.Send(http.MethodPost, "/tags", wire.Object{"name": "blue"})
	})})
	e.Inject(server.Rule{Method: http.MethodPost, Path: "/tags$", Fault: server.ProxyPage(http.StatusBadGateway)})
	w := e.Workspace().Configure(fmt.Sprintf(`
resource "ovirt_tag" "raced" { name = "blue" }
resource "ovirt_bookmark" "lost" {
  name  = "mine"
  value = "Vms:"
}
resource "ovirt_snapshot" "late" {
  vm_id       = %[1]q
  description = "late"
}
resource "ovirt_nic" "older" {
  vm_id           = %[1]q
  name            = "nic1"
  vnic_profile_id = %[2]q
}`, vm, e.IDs.ManagementProfile))
	w.TryApply().ExpectError("ovirt_tag.<name>", "nothing proves").ExpectError(fmt.Sprintf(`id = "%s/%s"`, vm, nic))
	state := w.Resources()
	if len(state) != 2 || state["ovirt_bookmark.lost"] == nil || state["ovirt_snapshot.late"] == nil {
		t.Errorf("state has %v", state)
	}
	if n := countWith(e.List("/vms/"+vm+"/snapshots"), "description", "late"); n != 1 {
		t.Errorf("there are %d snapshots", n)
	}
	e.Send(http.MethodDelete, "/vms/"+vm+"/snapshots/"+w.Attr("ovirt_snapshot.late", "id"), nil)
	if action := w.Plan().Actions["ovirt_snapshot.late"]; action != "create" {
		t.Errorf("planned %q for a snapshot that was deleted by hand", action)
	}
}

func TestAStalePlanKeepsOthersEditsAndAnIgnoredChangeFails(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	const config = `
resource "ovirt_role" "r" {
  name        = "operator"
  description = "first"
  permits     = ["login", "run_vm"]
}`
	w := e.Workspace()
	w.Configure(config).Apply()
	role := "/roles/" + w.Attr("ovirt_role.r", "id")
	w.Configure(acctest.Edit(t, config, "first", "second")).Plan()
	e.Send(http.MethodPost, role+"/permits", wire.Object{"name": "stop_vm"})
	w.ApplyPlan()
	if permits := e.List(role + "/permits"); len(permits) != 3 || e.Get(role).String("description") != "second" {
		t.Errorf("the role is %v with %v", e.Get(role), permits)
	}

	w.Configure(acctest.Edit(t, config, `, "run_vm"`, "")).Plan()
	e.Send(http.MethodPost, role+"/permits", wire.Object{"name": "reboot_vm"})
	w.ApplyStalePlan().ExpectError("permits")

	e.Inject(server.Rule{Method: http.MethodPut, Fault: server.Respond(http.StatusOK, "application/json", "{}")})
	w.TryApply().ExpectError("did not take the change to description")
	w.ExpectAttrs("ovirt_role.r", fields{"description": "second"})
}

func TestUnknownValuesThatChangeNothingKeepThePlanConsistent(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	config := standaloneDisk(e)
	w.Configure(config).Apply()
	config = acctest.Edit(t, config, e.IDs.DataDomain, e.IDs.FastDomain)
	w.Configure(config).Apply()
	id := w.Attr("ovirt_disk.d", "id")
	w.Configure(strings.Replace(config, `"cow"`, "terraform_data.late.output.format", 1) + `
resource "terraform_data" "late" { input = { format = "cow" } }`).Apply()
	w.ExpectAttrs("ovirt_disk.d", fields{"id": id})
}

func TestDynamicTimeoutsMayTurnOutEmpty(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.Converge(`
resource "terraform_data" "limits" { input = { none = [], one = ["5m"] } }
resource "ovirt_tag" "t" {
  for_each = toset(["none", "one"])
  name     = each.key
  dynamic "timeouts" {
    for_each = terraform_data.limits.output[each.key]
    content { create = timeouts.value }
  }
}`)
	w.ExpectAttrs(`ovirt_tag.t["one"]`, fields{"timeouts.create": "5m"})
	if countWith(e.List("/tags"), "name", "none") != 1 {
		t.Error("the tag was not made")
	}
}
