package acceptance

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/ovirt/provider"
	"github.com/virtform/virtform/internal/ovirt/vm"
	"github.com/virtform/virtform/internal/wire"
)

// The disk is empty, so no guest system answers a shutdown.
const ovirtConfig = `
data "ovirt_cluster" "test"        { name = %q }
data "ovirt_storage_domain" "test" { name = %q }
data "ovirt_vnic_profile" "test"   { name = %q }

resource "ovirt_vm" "test" {
  name             = %q
  description      = %q
  cluster_id       = data.ovirt_cluster.test.id
  memory           = "1GiB"
  disks            = { root = { bootable = true, size = "%dGiB", storage_domain_id = data.ovirt_storage_domain.test.id } }
  nics             = { nic1 = { vnic_profile_id = data.ovirt_vnic_profile.test.id } }
  power_state      = "running"
  shutdown_timeout = "5s"
}
`

func TestAccOvirtVM(t *testing.T) {
	t.Parallel()
	p := aim(t, acctest.Provider{Name: "ovirt", New: provider.New}, "OVIRT_URL", func() acctest.Provider { return ovirttest.New(t).Provider() })
	client := connect(t, p, func(getenv func(string) string, diags *diag.Diagnostics) *engine.Client {
		return provider.Connect(nil, "test", getenv, diags)
	})
	name := uniqueName()
	mainJob{
		provider: p, address: "ovirt_vm.test",
		config: func(s shape) string {
			return fmt.Sprintf(ovirtConfig, inventory(p, "CLUSTER", "Default"), inventory(p, "STORAGE_DOMAIN", "data"),
				inventory(p, "VNIC_PROFILE", "ovirtmgmt"), name, s.description, s.diskGiB)
		},
		read: func(ctx context.Context, id string) (shape, error) {
			doc, err := client.VM(ctx, id, map[string][]string{"follow": {"disk_attachments.disk"}})
			got := shape{description: doc.String("description"), running: doc.String("status") == engine.VMUp}
			for _, attachment := range doc.Objects("disk_attachments.disk_attachment") {
				got.diskGiB += attachment.Int("disk.provisioned_size") >> 30
			}
			return got, err
		},
		meddle: func(ctx context.Context, id string) error {
			_, err := client.Do(ctx, engine.Call{Op: "UpdateVm", Args: []string{id}, Body: wire.Object{"description": "changed by hand"}})
			return errors.Join(err, client.StopVM(ctx, id, engine.StopOptions{PowerOff: true}))
		},
		gone: func(ctx context.Context, id string) (bool, error) {
			_, err := client.VM(ctx, id, nil)
			return err != nil, engine.IgnoreNotFound(err)
		},
		importID:   func(id string) string { return id + vm.WholeSuffix },
		unimported: []string{"shutdown_timeout", "ip_address", "nics.nic1.ip_addresses", "maximum_memory", "memory_guaranteed"},
	}.run(t)
}
