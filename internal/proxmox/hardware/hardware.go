// Package hardware serves the data sources that list nodes' devices and the mappings to them.
package hardware

import (
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlays of the two data sources.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"hardware_mappings": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return mappings{plain, c} },
		},
		"hardware_pci": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return devices{plain, c} },
		},
	}
}

type mappings struct {
	generic.Store
	client *engine.Client
}

// listMappings returns the request for the mappings of one type, which the schema has validated.
func listMappings(values tfvalue.Object) api.ListRequest[wire.Object] {
	var node *string
	if values.Known("check_node") {
		node = new(values.String("check_node"))
	}
	switch values.String("type") {
	case "dir":
		return api.GetClusterMappingDir(api.GetClusterMappingDirParams{CheckNode: node}).Raw()
	case "usb":
		return api.GetClusterMappingUsb(api.GetClusterMappingUsbParams{CheckNode: node}).Raw()
	default:
		return api.GetClusterMappingPci(api.GetClusterMappingPciParams{CheckNode: node}).Raw()
	}
}

func (s mappings) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	listed, err := engine.List(ctx, s.client, listMappings(req.Values))
	slices.SortFunc(listed, func(a, b wire.Object) int { return strings.Compare(a.String("id"), b.String("id")) })
	ids, checks := []string{}, []wire.Object{}
	for _, mapping := range listed {
		ids = append(ids, mapping.String("id"))
		// A USB mapping reports its checks as "errors".
		for _, check := range slices.Concat(mapping.Objects("checks"), mapping.Objects("errors")) {
			check["mapping_id"] = mapping.String("id")
			checks = append(checks, check)
		}
	}
	return wire.Object{"ids": ids, "checks": checks}, err
}

type devices struct {
	generic.Store
	client *engine.Client
}

func (s devices) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	path, query := engine.PathOf(req.Type.List, req)
	if req.Values.Known("pci_class_blacklist") {
		query["pci-class-blacklist"] = strings.Join(req.Values.Strings("pci_class_blacklist"), ";")
	}
	listed, err := s.client.List(ctx, path, query)
	filters := req.Values.Object("filters")
	return slices.DeleteFunc(listed, func(device wire.Object) bool { return !matches(device, filters) }), err
}

// filterFields maps each filter to the field of a device that it applies to.
var filterFields = map[string]string{"id": "id", "class": "class", "vendor_id": "vendor", "device_id": "device"}

// matches reports whether each filter is a prefix of its field, ignoring case and a leading "0x".
func matches(device wire.Object, filters tfvalue.Object) bool {
	digits := func(text string) string { return strings.TrimPrefix(strings.ToLower(text), "0x") }
	for filter, field := range filterFields {
		if !strings.HasPrefix(digits(device.String(field)), digits(filters.String(filter))) {
			return false
		}
	}
	return true
}
