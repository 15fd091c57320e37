package inventory_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/server"
)

// The engine keeps a new local domain even if it then fails to attach it. The simulator always attaches it, so
// the test deactivates the domain, and makes the engine report it without a data center.
func TestUnattachedLocalDomainIsRemoved(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	w, dataCenterID := applyLocalDomain(e)
	id := w.Attr(domain, "id")
	path := "/storagedomains/" + id
	e.Send("POST", "/datacenters/"+dataCenterID+path+"/deactivate", body())

	unattached := fmt.Sprintf(`{"id": %q, "name": "d", "type": "data", "status": "unattached",
		"storage": {"type": "localfs", "path": "/data"}}`, id)
	report := e.Inject(server.Rule{
		Method: "GET", Path: "/api" + path + "$", Times: 100,
		Fault: server.Respond(http.StatusOK, "application/json", unattached),
	})
	w.Destroy()
	report.Remove()
	if e.Get(path) != nil {
		t.Error("the destroy succeeded, but the engine still has the domain")
	}
}

// applyLocalDomain applies a local storage domain on a new host, in a data center of its own.
func applyLocalDomain(e *ovirttest.Engine) (w *acctest.Workspace, dataCenterID string) {
	dataCenterID = e.Write("POST", "/datacenters", body("name", "edge", "local", true)).String("id")
	cluster := e.Write("POST", "/clusters", body("name", "edge", "data_center.id", dataCenterID))
	host := e.Write("POST", "/hosts", body("name", "edge", "address", "edge.example.test",
		"root_password", "secret", "cluster.id", cluster.String("id")))
	w = e.Workspace()
	w.Configure(fmt.Sprintf(`
resource "ovirt_storage_domain" "d" {
  name         = "d"
  host_id      = %q
  storage_type = "localfs"
  storage_path = "/data"
}`, host.String("id"))).Apply()
	return w, dataCenterID
}
