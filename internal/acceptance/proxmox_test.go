package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/proxmox/provider"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/wire"
)

// The disk is empty, so no guest system answers a shutdown.
const proxmoxConfig = `
resource "proxmox_virtual_environment_vm" "test" {
  node_name       = %q
  name            = %q
  description     = %q
  on_boot         = false
  stop_on_destroy = true

  disk {
    interface    = "scsi0"
    datastore_id = %q
    size         = %d
  }
  network_device {
    bridge = %q
  }
}
`

func TestAccProxmoxVM(t *testing.T) {
	t.Parallel()
	p := aim(t, acctest.Provider{Name: "proxmox", New: provider.New}, "PROXMOX_VE_ENDPOINT", func() acctest.Provider { return pvetest.New(t).Provider() })
	client := connect(t, p, func(getenv func(string) string, diags *diag.Diagnostics) *engine.Client {
		return provider.Connect(nil, "test", getenv, diags)
	})
	name, node := uniqueName(), inventory(p, "NODE", "pve")
	at := func(id, rest string) engine.Path { return engine.At("/nodes/{node}/qemu/{vmid}/"+rest, node, id) }
	mainJob{
		provider: p, address: "proxmox_virtual_environment_vm.test",
		config: func(s shape) string {
			return fmt.Sprintf(proxmoxConfig, node, name, s.description, inventory(p, "DATASTORE", "local-lvm"), s.diskGiB, inventory(p, "BRIDGE", "vmbr0"))
		},
		read: func(ctx context.Context, id string) (shape, error) {
			config, configErr := client.Get(ctx, at(id, "config"), nil)
			status, statusErr := client.Get(ctx, at(id, "status/current"), nil)
			drive, _ := property.VM("scsi0")
			disk, diskErr := drive.Parse(config.String("scsi0"))
			size, sizeErr := property.ParseSize(disk.String("size"))
			return shape{strings.TrimSpace(config.String("description")), size >> 30, status.String("status") == "running"},
				errors.Join(configErr, statusErr, diskErr, sizeErr)
		},
		meddle: func(ctx context.Context, id string) error {
			_, editErr := client.Write(ctx, http.MethodPut, at(id, "config"), wire.Object{"description": "changed by hand"})
			_, stopErr := client.Write(ctx, http.MethodPost, at(id, "status/stop"), nil)
			return errors.Join(editErr, stopErr)
		},
		gone: func(ctx context.Context, id string) (bool, error) {
			number, err := strconv.ParseInt(id, 10, 64)
			if err != nil {
				return false, err
			}
			return client.IDFree(ctx, number)
		},
		importID:   func(id string) string { return node + "/" + id },
		unimported: []string{"stop_on_destroy"},
	}.run(t)
}
