package inventory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
)

// expect checks fields of the engine's object at path. A wanted value of "" means that the field is
// absent.
func expect(t *testing.T, e *ovirttest.Engine, path string, want fields) {
	t.Helper()
	object := e.Get(path)
	if object == nil {
		t.Fatalf("the engine has no %s", path)
	}
	for field, value := range want {
		if got := object.String(field); got != value {
			t.Errorf("%s of %s is %q, want %q", field, path, got, value)
		}
	}
}

func TestHostIsInstalledAgainAfterAFailureAndMovesThroughMaintenance(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t, server.Options{VMs: 1})
	config := fmt.Sprintf(`
resource "ovirt_cluster" "other" {
  name           = "other"
  data_center_id = %q
}
resource "ovirt_host" "h" {
  name          = "h"
  address       = "h.example.test"
  cluster_id    = %q
  root_password = "secret"
  port          = 54322
}`, e.IDs.DataCenter, e.IDs.Cluster)
	e.FailNext(ovirt.InstallHost, "No space left on device.")
	w := e.Workspace()
	w.Configure(config).TryApply().ExpectError("install_failed", "No space left")
	w.Apply()
	e.ExpectCount("/hosts", 3)

	id := w.Attr("ovirt_host.h", "id")
	vm := "/vms/" + e.List("/vms")[0].String("id")
	e.Send("POST", vm+"/migrate", body("host.id", id))
	w.Configure(acctest.Edit(t, config, `"`+e.IDs.Cluster+`"`, "ovirt_cluster.other.id")).Apply().
		ExpectOnly("ovirt_host.h", "update").ExpectWarning("maintenance", "migrate")
	expect(t, e, "/hosts/"+id, fields{"status": "up", "port": "54322", "cluster.id": w.Attr("ovirt_cluster.other", "id")})
	expect(t, e, vm, fields{"status": "up"})
}

func TestNetworksShareABondAndAChangeThatCutsTheHostOffIsUndone(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	config := fmt.Sprintf(`
resource "ovirt_network" "n" {
  count          = 2
  name           = "vlan${count.index}"
  data_center_id = %q
  vlan_id        = count.index
}
resource "ovirt_cluster_network" "n" {
  count      = 2
  cluster_id = %q
  network_id = ovirt_network.n[count.index].id
}
resource "ovirt_host_network" "n" {
  count       = length(ovirt_network.n)
  host_id     = %q
  network_id  = ovirt_cluster_network.n[count.index].network_id
  interface   = "bond0"
  bond_slaves = ["eth2", "eth3"]
}`, e.IDs.DataCenter, e.IDs.Cluster, e.IDs.Host1)
	host := "/hosts/" + e.IDs.Host1
	w := e.Workspace()
	e.Inject(server.Rule{Path: "/setupnetworks$", Fault: server.LoseResponse()})
	w.Converge(config)
	e.ExpectCount(host+"/networkattachments", 4)

	config = acctest.Edit(t, config, "length(ovirt_network.n)", "1")
	w.Configure(config).Apply()
	e.ExpectCount(host+"/nics", 5)

	e.FailNext(ovirt.SetupNetworks, "The switch drops everything.")
	withoutBond := acctest.Edit(t, config, "bond0", "eth2", "bond_slaves", "# bond_slaves")
	w.Configure(withoutBond).TryApply().ExpectError("rolled back")
	expect(t, e, host, fields{"status": "up"})
	w.Apply()
	e.ExpectCount(host+"/nics", 4)
	for _, write := range e.Writes() {
		if strings.Contains(write.Path, host) && !strings.Contains(write.Body, `"check_connectivity":true`) {
			t.Errorf("%s %s changed the host without the connectivity check", write.Method, write.Path)
		}
	}
}
