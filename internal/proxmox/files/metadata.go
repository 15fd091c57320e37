package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

const gibibyte = 1 << 30

func validateMetadata(config tfvalue.Object, diags *diag.Diagnostics) {
	_, content, name := engine.SplitVolume(config.String("file_id"))
	isAppliance := content == importContent && slices.Contains([]string{".ova", ".ovf"}, path.Ext(name))
	if config.Known("file_id") && !isAppliance {
		addInvalid(diags, "file_id", errors.New(`give the id of an OVA or OVF file, as in "local:import/appliance.ova"`))
	}
}

// metadataStore serves proxmox_import_metadata.
type metadataStore struct {
	generic.Store
	client *engine.Client
}

func (m metadataStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	node, id := req.Values.String("node_name"), req.Values.String("file_id")
	storage, volume, _ := strings.Cut(id, ":")
	params := api.GetNodeStorageImportMetadataParams{Volume: &volume}
	metadata, err := engine.Do(ctx, m.client, api.GetNodeStorageImportMetadata(node, storage, params))
	if err != nil {
		// For a missing OVA the cluster reports only the exit code of tar.
		if _, found, listErr := m.client.Volume(ctx, node, id); listErr == nil && !found {
			return nil, fmt.Errorf("file_id: node %s has no file %s: %w", node, id, err)
		}
		return nil, fmt.Errorf("file_id: %w", err)
	}
	settings := metadata.CreateArgs
	order := property.SplitList(strings.TrimPrefix(settings.String("boot"), "order="))
	models, warnings := []string{}, []string{}
	for i := range len(metadata.Net) {
		models = append(models, metadata.Net.Object(fmt.Sprintf("net%d", i)).String("model"))
	}
	for _, warning := range metadata.Warnings {
		warnings = append(warnings, warning.GetType())
	}
	return wire.Object{
		"name": settings["name"], "cores": settings["cores"], "memory": settings["memory"], "os_type": settings["ostype"],
		"bios": cmp.Or(settings.String("bios"), "seabios"), "boot_order": order,
		"disks": listDisks(metadata.Disks, order), "network_models": models, "warnings": warnings,
	}, nil
}

// listDisks returns the disks that have a file, in boot order. An EFI disk has none.
func listDisks(bySlot wire.Object, order []string) []wire.Object {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(bySlot)), func(slot string) bool {
		return slices.Contains(order, slot)
	})
	disks := []wire.Object{}
	for _, slot := range slices.Concat(order, others) {
		found := bySlot.Object(slot)
		if !found.Has("volid") {
			continue
		}
		disk := wire.Object{"interface": slot, "import_from": found.String("volid")}
		if found.Has("size") {
			disk["size"] = (found.Int("size") + gibibyte - 1) / gibibyte
		}
		disks = append(disks, disk)
	}
	return disks
}
