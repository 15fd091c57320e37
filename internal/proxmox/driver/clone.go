package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Clone creates the guest on its declared node from the source in its clone block. If the clone has to be
// migrated there, Clone first calls beforeMove, which may be nil.
func (m *Machine) Clone(ctx context.Context, beforeMove func(context.Context, *Machine) error) error {
	targetNode := m.Node
	source, original, err := m.cloneSource(ctx, m.Values)
	if errors.Is(err, guest.ErrGone) {
		return fmt.Errorf("clone.vm_id is %d, and no guest has that id", source.ID)
	}
	// Cloning does not need permission to read the source.
	if err != nil && !errors.Is(err, engine.ErrPermission) {
		return err
	}
	common := m.cloneParams(original)
	storage := ""
	if m.Values.Bool("clone.full") {
		storage = m.Values.String("clone.datastore_id")
	}
	copyTo := func(node, storage string) error {
		m.Node = node
		return m.createUnderFreeID(ctx, func(ctx context.Context, id int64) (engine.Task, error) {
			params := common
			params.Newid = new(id)
			if node != source.Node {
				params.Target = new(node)
			}
			if storage != "" {
				params.Storage = new(storage)
			}
			return engine.Start(ctx, m.Client, api.PostNodeGuestClone(source.Ref(), params))
		})
	}
	// Only a source on shared storage can be cloned directly to another node. Any other source is cloned on
	// its own node, and the clone is then migrated.
	err = copyTo(targetNode, storage)
	nodeDown := errors.Is(err, engine.ErrNodeDown) && !errors.Is(err, engine.ErrStorageUnavailable)
	if targetNode == source.Node || m.ID != 0 || !errors.As(err, new(*engine.Fault)) || nodeDown {
		return err
	}
	found, _, err := m.Client.FindStorage(ctx, source.Node, storage)
	if err != nil {
		return err
	}
	sourceStorage := ""
	if found != nil {
		sourceStorage = storage
	}
	if err := copyTo(source.Node, sourceStorage); err != nil {
		return err
	}
	return m.moveCloneToNode(effect.AllowOwn(ctx, formatID(m.ID)), targetNode, storage, beforeMove)
}

// moveCloneToNode migrates a new clone to its declared node. If storage is not "", it also moves the volumes there.
func (m *Machine) moveCloneToNode(
	ctx context.Context, targetNode, storage string, beforeMove func(context.Context, *Machine) error,
) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	m.recordIdentity(current) // The writes below remove the token.
	if beforeMove != nil {
		if err := beforeMove(ctx, m); err != nil {
			return err
		}
	}
	targets := map[string]string{}
	for _, slot := range current.Keys(m.layout.Volumes.Holds) {
		if from := StorageOf(current.volumeIn(slot)); from != "" && storage != "" {
			targets[from] = storage
		}
	}
	if err := m.migrate(ctx, targetNode, targets); err != nil || storage == "" {
		return err
	}
	// A migration leaves a volume on shared storage where it is.
	if current, err = m.ReadGuest(ctx); err != nil {
		return err
	}
	for _, slot := range current.Keys(m.layout.Volumes.Holds) {
		if volume := current.volumeIn(slot); StorageOf(volume) != "" && !isUnused(slot) {
			if err := m.moveVolume(effect.AllowOwn(ctx, volume), slot, storage, ""); err != nil {
				return fmt.Errorf("could not move %s to storage %q: %w", slot, storage, err)
			}
		}
	}
	return nil
}

// cloneParams returns the clone parameters that do not depend on the node. The original is nil if the source
// could not be read.
func (m *Machine) cloneParams(original *Guest) api.PostNodeGuestCloneParams {
	description := ""
	if original != nil {
		description = original.Settings["description"]
	}
	params := api.PostNodeGuestCloneParams{
		Full:        new(m.Values.Bool("clone.full")),
		Description: new(withToken(description, m.identity.token)),
	}
	switch name := m.Values.String(m.layout.NameAttribute); {
	case name == "":
	case m.layout.Kind == engine.LXC:
		params.Hostname = new(name)
	default:
		params.Name = new(name)
	}
	if pool := m.Values.String("pool_id"); pool != "" {
		params.Pool = new(pool)
	}
	return params
}

// cloneSource finds the guest to clone, and reads it.
func (m *Machine) cloneSource(ctx context.Context, values tfvalue.Object) (*Machine, *Guest, error) {
	source := &Machine{
		Client:       m.Client,
		ID:           values.Int("clone.vm_id"),
		Node:         cmp.Or(values.String("clone.node_name"), values.String("node_name")),
		PrivateState: &PrivateState{},
		layout:       m.layout,
	}
	original, err := source.ReadGuest(ctx)
	return source, original, err
}
