package discovery

import (
	"context"
	"errors"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// listSnapshots reads the snapshots of each VM and container.
func listSnapshots(ctx context.Context, s *search) (all []candidate, err error) {
	for _, kind := range guestKinds {
		guests, guestsErr := listGuests(ctx, s, kind, "vm_id")
		listed, listErr := s.Each(ctx, guests, func(ctx context.Context, owner candidate) (found []candidate, _ error) {
			guest := engine.Guest{ID: owner.Values.Int("vm_id"), Kind: kind, Node: owner.Values.String("node_name")}
			snapshots, err := s.Engine.Snapshots(ctx, guest)
			for _, snapshot := range snapshots {
				doc := wire.Object{"description": snapshot.Description}
				found = append(found, owner.Child(snapshot.Name, doc, tfvalue.Object{"name": tfvalue.String(snapshot.Name)}))
			}
			return found, err
		})
		all = append(all, listed...)
		err = errors.Join(err, guestsErr, listErr)
	}
	return all, err
}

// isTakenBeforeRestart reports whether a snapshot belongs to its guest's snapshots_before_restart.
func isTakenBeforeRestart(c candidate) bool {
	return strings.Contains(c.Doc.String("description"), "(virtform-snapshot-")
}
