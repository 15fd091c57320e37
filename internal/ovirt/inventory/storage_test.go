package inventory_test

import (
	"fmt"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
)

const domain = "ovirt_storage_domain.d"

func domainConfig(e *ovirttest.Engine, storage string) string {
	return fmt.Sprintf(`
resource "ovirt_storage_domain" "d" {
  name           = "d"
  data_center_id = %q
  host_id        = %q
  %s
}`, e.IDs.DataCenter, e.IDs.Host1, storage)
}

// The engine gives a domain its old id when it finds its data on the storage.
func TestDomainKeepsItsDataUnlessToldToFormat(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := domainConfig(e, `storage_type = "nfs"
  storage_address = "nfs.example.test"
  storage_path    = "/exports/d"
  format          = false`)
	w := e.Workspace()
	e.Inject(server.Rule{Method: "POST", Path: "/storagedomains$", Times: 2, Fault: server.LoseResponse()})
	w.Configure(config).Apply()
	id := w.Attr(domain, "id")

	disk := e.Write("POST", "/storagedomains/"+id+"/disks",
		body("alias", "precious", "format", "cow", "provisioned_size", 1<<30))
	w.TryApply("-destroy").ExpectError("precious", "force_detach")
	expect(t, e, "/datacenters/"+e.IDs.DataCenter+"/storagedomains/"+id, fields{"status": "active"})
	e.Send("DELETE", "/disks/"+disk.String("id"), nil)
	w.Destroy()

	w.Configure(acctest.Edit(t, config, "false", "true")).Apply()
	w.ExpectAttrs(domain, fields{"id": id})
	w.Destroy().ExpectWarning("destroys", "erased")
	w.Apply()
	if w.Attr(domain, "id") == id {
		t.Error("the domain's data outlived format = true")
	}
}

func TestBlockDomainGrowsAndDetachesButNeverShrinks(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := domainConfig(e, `storage_type = "iscsi"
  storage_address = "san.example.test"
  storage_target  = "iqn.2020-01.test.example:d"
  storage_username    = "chap"
  storage_password_wo = "secret"
  lun_ids         = ["lun1"]`)
	w := e.Workspace()
	w.Configure(config).Apply()
	grown := acctest.Edit(t, config, `"lun1"`, `"lun1", "lun2"`, e.IDs.DataCenter, "")
	w.Converge(grown).ExpectOnly(domain, "update").ExpectWarning("detaches")
	stored := e.Get("/storagedomains/" + w.Attr(domain, "id"))
	luns := stored.Objects("storage.volume_group.logical_units.logical_unit")
	if len(luns) != 2 || stored.String("status") != "unattached" {
		t.Errorf("the domain is %s with %d LUNs, want unattached with 2", stored.String("status"), len(luns))
	}
	w.Configure(config).TryPlan().ExpectError("shrink", "lun2")
}

func TestLocalDomainIsRemovedWithoutFormatting(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w, dataCenterID := applyLocalDomain(e)
	id := w.Attr(domain, "id")
	w.Destroy()
	w.Apply()
	w.ExpectAttrs(domain, fields{"id": id, "status": "active", "data_center_id": dataCenterID})
}
