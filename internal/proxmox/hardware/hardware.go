// Package hardware serves the data sources that list nodes' devices and the mappings to them.
package hardware

import (
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays gives those of hardware_mappings and hardware_pci.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"hardware_mappings": {Store: func(c *engine.Client, plain generic.Store) generic.Store { return mappings{plain, c} }},
		"hardware_pci":      {Store: func(c *engine.Client, plain generic.Store) generic.Store { return devices{plain, c} }},
	}
}

type mappings struct {
	generic.Store
	client *engine.Client
}

func (s mappings) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	query := wire.Object{}
	if req.Values.Known("check_node") {
		query["check-node"] = req.Values.String("check_node")
	}
	listed, err := s.client.List(ctx, engine.At("/cluster/mapping/"+req.Values.String("type")), query)
	slices.SortFunc(listed, func(a, b wire.Object) int { return strings.Compare(a.String("id"), b.String("id")) })
	ids, checks := []string{}, []wire.Object{}
	for _, mapping := range listed {
		ids = append(ids, mapping.String("id"))
		// The checks of a USB mapping go by another name.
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
	return slices.DeleteFunc(listed, func(device wire.Object) bool { return !matches(device, req.Values.Object("filters")) }), err
}

// matches compares the start of each member, whatever its case and with or without "0x".
func matches(device wire.Object, filters tfvalue.Object) bool {
	digits := func(text string) string { return strings.TrimPrefix(strings.ToLower(text), "0x") }
	for filter, member := range map[string]string{"id": "id", "class": "class", "vendor_id": "vendor", "device_id": "device"} {
		if !strings.HasPrefix(digits(device.String(member)), digits(filters.String(filter))) {
			return false
		}
	}
	return true
}
