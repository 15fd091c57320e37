// Package fleet lists a cluster's VMs and containers for adoption.
package fleet

import (
	"context"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/proxmox/container"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/proxmox/schemas"
	"github.com/virtform/virtform/internal/proxmox/vm"
)

var kinds = map[engine.Kind]*adopt.Kind{
	engine.QEMU: {
		Noun: "vm", Definition: schemas.VMResource, New: vm.NewResource,
		Leading: []string{
			"name", "node_name", "vm_id", "description", "tags", "pool_id", "started",
			"cpu", "cpu.cores", "memory", "memory.dedicated",
			"disk", "disk.interface", "disk.datastore_id", "disk.size",
			"network_device", "network_device.interface", "network_device.bridge",
			"cdrom.interface", "efi_disk.datastore_id", "tpm_state.datastore_id", "initialization.datastore_id",
		},
		Hidden: []string{
			"kvm_arguments", // a command line may hold a password
			// The engine chose these, and keeps them.
			"mac_addresses", "network_device.mac_address", "smbios.uuid",
			"disk.file_format", "efi_disk.file_format", "initialization.file_format",
		},
	},
	engine.LXC: {
		Noun: "container", Definition: schemas.ContainerResource, New: container.NewResource,
		Leading: []string{
			"node_name", "vm_id", "description", "tags", "pool_id", "started", "unprivileged",
			"initialization", "cpu", "memory", "memory.dedicated", "disk", "disk.datastore_id", "disk.size",
			"mount_point", "mount_point.interface", "mount_point.path", "mount_point.volume",
			"network_interface", "network_interface.interface", "network_interface.name", "network_interface.bridge",
		},
		Hidden: []string{
			"environment_variables", "initialization.entrypoint", // either may hold a password
			"network_interface.mac_address",
		},
	},
}

// Fleet implements [adopt.Fleet].
type Fleet struct{ Client *engine.Client }

// Guests lists the guests of every node, templates too.
func (f Fleet) Guests(ctx context.Context) ([]adopt.Guest, error) {
	listed, err := f.Client.Guests(ctx)
	guests := make([]adopt.Guest, len(listed))
	for i, g := range listed {
		// The cluster's listing lags by seconds. If the node does not respond, reading the guest later reports that.
		if live, err := f.Client.Status(ctx, g.Kind, g.Node, g.ID); err == nil {
			g.Name, g.Tags = live.Name, live.Tags
		}
		id := strconv.FormatInt(g.ID, 10)
		guests[i] = adopt.Guest{
			Kind: kinds[g.Kind], ID: id, Name: g.Name, ImportID: g.Node + "/" + id, Tags: property.SplitList(g.Tags),
			Places: map[string][]string{"node": {g.Node}, "pool": {g.Pool}},
		}
	}
	return guests, err
}

// engineDefaults holds the values that the engine uses for attributes that have no default in the schema.
var engineDefaults = tfvalue.Object{
	"allow_ksm": tfvalue.Bool(true), "kvm": tfvalue.Bool(true), "hotplug": tfvalue.String("network,disk,usb"),
}

// Trim removes the values that are the engine's defaults, or that follow from the order of the blocks or from
// the guest's id.
func (Fleet) Trim(values tfvalue.Object) {
	adopt.Drop(values, engineDefaults)
	families := map[string]string{"network_device": "net", "network_interface": "net", "mount_point": "mp"}
	for name, family := range families {
		adopt.EditObjects(values, name, func(position string, device tfvalue.Object) {
			adopt.Drop(device, tfvalue.Object{"interface": tfvalue.String(family + position)})
		})
	}
	adopt.EditObjects(values, "disk", func(_ string, disk tfvalue.Object) {
		if disk.String("datastore_id") != "" {
			delete(disk, "path_in_datastore")
		}
		// Sizes are in whole GiB, so a smaller disk reads as 0.
		adopt.Drop(disk, tfvalue.Object{"size": tfvalue.Int(0), "replicate": tfvalue.Bool(true)})
	})
}

// Lookup finds nothing, since Proxmox VE refers to everything by name.
func (Fleet) Lookup(string, string) (adopt.Lookup, bool) { return adopt.Lookup{}, false }
