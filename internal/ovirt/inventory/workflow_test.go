package inventory_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/ovirt/schemas"
	"github.com/virtform/virtform/internal/sim/server"
)

func countObjects(e *ovirttest.Engine) map[string]int {
	counts := map[string]int{}
	for _, collection := range []string{
		"datacenters", "clusters", "hosts", "storagedomains", "storageconnections",
		"networks", "vnicprofiles", "users", "vms", "disks",
	} {
		counts[collection] = len(e.List("/" + collection))
	}
	return counts
}

func TestDataCenterFromNothing(t *testing.T) {
	t.Parallel()
	versions := schemas.Catalog.Versions
	for name, version := range map[string]string{"oldest": versions[0], "newest": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := ovirttest.New(t, server.Options{EngineVersion: version})
			before := countObjects(e)
			w := e.Workspace()
			w.Converge(acctest.File(t, "examples", "workflows", "ovirt-datacenter", "main.tf")).ExpectNoWarning()
			vm := e.Get("/vms/" + w.Output("vm_id"))
			if vm.String("status") != "up" || vm.String("host.id") != w.Attr("ovirt_host.node1", "id") {
				t.Errorf("the VM is %s on host %s, want up on the new one", vm.String("status"), vm.String("host.id"))
			}
			w.Destroy().ExpectWarning("destroys", "ovirt_storage_domain", "data stays")
			if diff := cmp.Diff(before, countObjects(e)); diff != "" {
				t.Errorf("destroy left objects behind:\n%s", diff)
			}
		})
	}
}
