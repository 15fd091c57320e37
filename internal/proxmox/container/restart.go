package container

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// QueryAddresses implements [driver.GuestType].
func (containerType) QueryAddresses(ctx context.Context, m *driver.Machine, current *driver.Guest) ([]string, error) {
	reported, err := queryInterfaces(ctx, m)
	return reported.reachableAddresses(current), err
}

// CompleteUndo implements [driver.GuestType]. The id ranges are not among the settings that the API writes.
func (containerType) CompleteUndo(_ context.Context, _ *driver.Machine, undo *driver.Undo) {
	if !slices.Contains(undo.Changes.Steps().Attributes(), "idmap") {
		return
	}
	former := tfvalue.AsObjects(undo.Changes.Prior["idmap"])
	undo.Steps = append(undo.Steps, driver.Step{
		Name: "put its former idmap back",
		Run:  func(ctx context.Context, m *driver.Machine) error { return writeIDMap(ctx, m, former) },
	})
}
