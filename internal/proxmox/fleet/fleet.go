// Package fleet is the part of adopt that knows Proxmox VE.
package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/cli/adopt"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/proxmox/schemas"
)

var definitions = map[engine.Kind]*generic.Definition{
	engine.QEMU: schemas.VMResource, engine.LXC: schemas.ContainerResource,
}

var styles = map[*generic.Definition]adopt.Style{
	schemas.VMResource: {
		Leading: []string{
			"name", "node_name", "vm_id", "description", "tags", "pool_id", "started",
			"cpu", "cpu.sockets", "cpu.cores", "memory", "memory.dedicated",
			"disk", "disk.interface", "disk.datastore_id", "disk.size",
			"network_device", "network_device.interface", "network_device.bridge",
			"cdrom.interface", "efi_disk.datastore_id", "tpm_state.datastore_id", "initialization.datastore_id",
		},
		FreeText: []string{"kvm_arguments"},
		Hidden: []string{
			// The engine chose these, and keeps them.
			"mac_addresses", "network_device.mac_address", "smbios.uuid",
			"disk.file_format", "efi_disk.file_format", "initialization.file_format",
		},
	},
	schemas.ContainerResource: {
		Leading: []string{
			"node_name", "vm_id", "description", "tags", "pool_id", "started", "unprivileged",
			"initialization", "cpu", "cpu.cores", "memory", "memory.dedicated",
			"disk", "disk.datastore_id", "disk.size",
			"mount_point", "mount_point.interface", "mount_point.path", "mount_point.volume",
			"network_interface", "network_interface.interface", "network_interface.name", "network_interface.bridge",
		},
		FreeText: []string{"environment_variables", "initialization.entrypoint"},
		Hidden:   []string{"network_interface.mac_address"},
	},
}

// Fleet implements [adopt.Fleet].
type Fleet struct{ Client *engine.Client }

// Styles returns the styles of a VM and a container.
func (Fleet) Styles() map[*generic.Definition]adopt.Style { return styles }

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
			Definition: definitions[g.Kind], Name: g.Name, ImportID: g.Node + "/" + id + driver.WholeSuffix,
			Keys:      tfvalue.Object{"id": tfvalue.String(id), "vm_id": tfvalue.Int(g.ID)},
			Tags:      property.SplitList(g.Tags),
			Temporary: g.ID == engine.DiskOwner || strings.HasPrefix(g.Name, driver.RebuildHelperPrefix),
			Places:    map[string][]string{"node": {g.Node}, "pool": {g.Pool}},
		}
	}
	return guests, err
}

// Secrets returns a VM's cloud-init password and user data, if it has them. The engine does not tell whether a
// container has a password.
func (Fleet) Secrets(values tfvalue.Object, private []byte) (paths []string, _ error) {
	var state driver.PrivateState
	err := json.Unmarshal(private, &state)
	if state.LastRead != nil && state.LastRead.Has("cipassword") {
		paths = append(paths, "initialization.user_account.password")
	}
	if values.Known("initialization.iso_file_id") {
		paths = append(paths, "initialization.user_data")
	}
	return paths, err
}

// engineDefaults holds the values that the engine uses for attributes that have no default in the schema.
var engineDefaults = tfvalue.Object{
	"allow_ksm": tfvalue.Bool(true), "kvm": tfvalue.Bool(true), "hotplug": tfvalue.String("network,disk,usb"),
}

// standaloneDisk starts the volume name of a disk that belongs to no guest.
var standaloneDisk = fmt.Sprintf("vm-%d-", engine.DiskOwner)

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
		switch {
		case strings.HasPrefix(path.Base(disk.String("path_in_datastore")), standaloneDisk):
			delete(disk, "size") // proxmox_disk manages it
		case disk.String("datastore_id") != "":
			delete(disk, "path_in_datastore")
		}
		// Sizes are in whole GiB, so a smaller disk reads as 0.
		adopt.Drop(disk, tfvalue.Object{"size": tfvalue.Int(0), "replicate": tfvalue.Bool(true)})
	})
}

// Owned returns the certificates that ACME orders and renews.
func (Fleet) Owned(
	ctx context.Context, definition *generic.Definition, find generic.FindFunc,
) (map[string]string, error) {
	if definition != schemas.CertificateResource {
		return nil, nil
	}
	ordered, err := find(ctx, schemas.ACMECertificateResource, generic.Filter{})
	owned := map[string]string{}
	for _, certificate := range ordered {
		id, _ := definition.Type().ID.Expand(certificate.Values)
		owned[id] = "proxmox_acme_certificate manages them"
	}
	if errors.Is(err, generic.ErrUnreachable) {
		return owned, nil // the certificate of a node that is down is not listed either
	}
	return owned, err
}

// Refused reports whether the cluster answered with a fault of its own, or said that a node is down.
func (Fleet) Refused(err error) bool {
	if errors.Is(err, engine.ErrPermission) || errors.Is(err, generic.ErrUnreachable) {
		return true
	}
	var fault *engine.Fault
	return errors.As(err, &fault) && fault.Status <= http.StatusNotImplemented && !errors.Is(err, engine.ErrCredentials)
}

// NodeAttribute returns the attribute that names an object's node.
func (Fleet) NodeAttribute() string { return "node_name" }
