package inventory_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func diskOn(domainID string) wire.Object {
	return body("alias", "precious", "format", "cow", "provisioned_size", 1<<30, "storage_domain.id", domainID)
}

func TestPoolIsNotDestroyedWithADiskThatThePlanDidNotName(t *testing.T) {
	t.Parallel()
	const pool = "ovirt_vm_pool.desktops"
	e := ovirttest.New(t)
	w := e.Workspace().Configure(acctest.File(t, "examples", "resources", "ovirt_vm_pool", "resource.tf"))
	w.Apply()
	w.ExpectAttrs(pool, fields{
		"destroy_effects.#": "4", "destroy_effects.0.name": `VM "desktop-01"`, "destroy_effects.3.kind": "delete_data",
	})
	w.Plan("-destroy")
	attachments := "/vms/" + w.Attr(pool, "destroy_effects.0.id") + "/diskattachments"
	e.Write("POST", attachments, body("interface", "virtio", "disk", diskOn(e.IDs.DataDomain)))
	w.ApplyStalePlan().ExpectError(`disk "precious"`)
	e.ExpectCount(attachments, 2)
}

func TestDomainIsNotFormattedWithADiskThatThePlanDidNotName(t *testing.T) {
	t.Parallel()
	const domain = "ovirt_storage_domain.d"
	e := ovirttest.New(t)
	w := e.Workspace().Configure(fmt.Sprintf(`
resource "ovirt_storage_domain" "d" {
  name           = "d"
  data_center_id = %q
  storage_type   = "fcp"
  lun_ids        = ["36001"]
  format         = true
}`, e.IDs.DataCenter))
	w.Apply()
	id := w.Attr(domain, "id")
	w.Plan("-destroy")
	disk := e.Write("POST", "/disks", diskOn(id)).String("id")
	w.ApplyStalePlan().ExpectError(`disk "precious"`)
	expect(t, e, "/datacenters/"+e.IDs.DataCenter+"/storagedomains/"+id, fields{"status": "active"})
	w.Destroy()
	if e.Get("/disks/"+disk) != nil {
		t.Error("the disk outlived a destroy whose plan named it")
	}
}

func TestHostIsEvacuatedOnlyIfThePlanSaidSo(t *testing.T) {
	t.Parallel()
	const host = "ovirt_host.host3"
	e := ovirttest.New(t)
	config := acctest.File(t, "examples", "resources", "ovirt_host", "resource.tf")
	w := e.Workspace()
	w.Configure(config).Apply()
	id := w.Attr(host, "id")
	w.Configure(acctest.Edit(t, config, "false", "true")).Apply().ExpectWarning("into maintenance")
	w.ExpectAttrs(host, fields{"planned_effects.stop.0.id": id, "destroy_effects.#": "0"})
	w.Plan("-destroy")
	e.Write("POST", "/hosts/"+id+"/activate", nil)
	w.ApplyStalePlan().ExpectError("plan again")
	expect(t, e, "/hosts/"+id, fields{"status": "up"})
}

func TestDataCenterDoesNotTakeItsLastDomainWithIt(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w := e.Workspace().Configure(`resource "ovirt_datacenter" "d" { name = "d" }`)
	w.Apply()
	dataCenter := w.Attr("ovirt_datacenter.d", "id")
	cluster := e.Write("POST", "/clusters", body("name", "c", "data_center.id", dataCenter)).String("id")
	e.Write("POST", "/hosts", body("name", "h", "address", "h.example.test", "root_password", "p",
		"cluster.id", cluster))
	domain := e.Write("POST", "/storagedomains", body("name", "last", "type", "data", "host.name", "h",
		"storage.type", "nfs", "storage.address", "nfs.example.test", "storage.path", "/last")).String("id")
	attached := "/datacenters/" + dataCenter + "/storagedomains"
	e.Write("POST", attached, body("id", domain))
	e.Write("POST", attached+"/"+domain+"/deactivate", nil)
	w.TryApply("-destroy").ExpectError(`"last" is still attached`)
	e.ExpectCount(attached, 1)
}

func TestHostNetworkThatSomeoneElseAttachedIsNotTakenAfterALostResponse(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	network := e.Write("POST", "/networks", body("name", "shared", "data_center.id", e.IDs.DataCenter)).String("id")
	e.Write("POST", "/clusters/"+e.IDs.Cluster+"/networks", body("id", network, "required", false))
	theirs := fmt.Sprintf(`{"network":{"id":%q},"host_nic":{"name":"eth3"}}`, network)
	e.Inject(server.Rule{Path: "/setupnetworks$", Fault: func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if _, err := e.Do("POST", "/hosts/"+e.IDs.Host1+"/networkattachments", theirs); err != nil {
			t.Error(err)
		}
		server.Disconnect()(w, r, next)
	}})
	w := e.Workspace().Configure(fmt.Sprintf(`
resource "ovirt_host_network" "n" {
  host_id    = %q
  network_id = %q
  interface  = "eth2"
}`, e.IDs.Host1, network))
	w.TryApply().ExpectError("import", e.IDs.Host1+"/"+network)
	if state := w.Resources(); len(state) > 0 {
		t.Errorf("state holds %v, want nothing", state)
	}
}
