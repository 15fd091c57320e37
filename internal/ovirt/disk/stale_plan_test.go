package disk_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func TestADiskAttachedAfterThePlanStaysAndTheApplySaysWhy(t *testing.T) {
	t.Parallel()
	e := ovirttest.New(t)
	vm := e.Write(http.MethodPost, "/vms", wire.Object{
		"name": "db", "cluster": wire.Object{"id": e.IDs.Cluster}, "template": wire.Object{"name": "Blank"},
	}).String("id")
	w := e.Workspace().Configure(acctest.Block(`resource "ovirt_disk_attachments" "all"`,
		fmt.Sprintf("vm_id = %q", vm), "detach_unmanaged = true"))
	w.Plan().ExpectNoWarning()
	e.Send(http.MethodPost, "/vms/"+vm+"/diskattachments", wire.Object{"interface": "virtio", "disk": wire.Object{
		"format": "cow", "provisioned_size": 1 << 30,
		"storage_domains": wire.Object{"storage_domain": []wire.Object{{"id": e.IDs.DataDomain}}},
	}})
	w.TryApply(acctest.PlanFile).ExpectError().ExpectWarning("will be detached", "plan again")
	e.ExpectNoWrites()
}
