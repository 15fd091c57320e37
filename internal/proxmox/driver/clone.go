package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Clone makes the guest from the source in its clone block, on its own node. NameKey is the key and
// parameter that holds the name. BeforeMove, unless it is nil, prepares a clone that must be migrated.
func (m *Machine) Clone(ctx context.Context, nameKey string, beforeMove func(context.Context, *Machine) error) error {
	home := m.Node
	source, original, err := m.cloneSource(ctx, m.Values)
	if errors.Is(err, guest.ErrGone) {
		return fmt.Errorf("clone.vm_id is %d, and no guest has that id", source.ID)
	}
	// Cloning needs no right to read the source.
	if err != nil && !errors.Is(err, engine.ErrPermission) {
		return err
	}
	params := m.cloneParams(nameKey, original)
	storage := ""
	if m.Values.Bool("clone.full") {
		storage = m.Values.String("clone.datastore_id")
	}
	copyTo := func(node, storage string) error {
		m.Node = node
		return m.createUnderFreeID(ctx, func(ctx context.Context, id int64) (engine.Task, error) {
			return m.Client.Start(ctx, http.MethodPost, source.At("/clone"), placed(params, id, source.Node, node, storage))
		})
	}
	// Only a source on shared storage can be cloned to another node. Any other
	// is cloned beside itself, and the clone is migrated.
	err = copyTo(home, storage)
	nodeDown := errors.Is(err, engine.ErrNodeDown) && !errors.Is(err, engine.ErrStorageAway)
	if home == source.Node || m.ID != 0 || !errors.As(err, new(*engine.Fault)) || nodeDown {
		return err
	}
	beside := ""
	if found, _, err := m.Client.FindStorage(ctx, source.Node, storage); err != nil {
		return err
	} else if found != nil {
		beside = storage
	}
	if err := copyTo(source.Node, beside); err != nil {
		return err
	}
	return m.bringHome(effect.AllowOwn(ctx, formatID(m.ID)), home, storage, beforeMove)
}

// bringHome migrates a new clone to its node, and puts its volumes on the storage, unless that is "".
func (m *Machine) bringHome(
	ctx context.Context, home, storage string, beforeMove func(context.Context, *Machine) error,
) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	m.recognise(have) // The writes below take the token away.
	if beforeMove != nil {
		if err := beforeMove(ctx, m); err != nil {
			return err
		}
	}
	targets := map[string]string{}
	for _, slot := range have.Keys(m.layout.Volumes.Holds) {
		if from := StorageOf(have.volumeIn(slot)); from != "" && storage != "" {
			targets[from] = storage
		}
	}
	if err := m.migrate(ctx, home, targets); err != nil || storage == "" {
		return err
	}
	// A migration leaves a volume on shared storage where it is.
	if have, err = m.Have(ctx); err != nil {
		return err
	}
	for _, slot := range have.Keys(m.layout.Volumes.Holds) {
		if volume := have.volumeIn(slot); StorageOf(volume) != "" && !isUnused(slot) {
			if err := m.moveVolume(effect.AllowOwn(ctx, volume), slot, storage, ""); err != nil {
				return fmt.Errorf("could not move %s to storage %q: %w", slot, storage, err)
			}
		}
	}
	return nil
}

// cloneParams returns what a clone takes wherever it is made. The original is nil if it cannot be read.
func (m *Machine) cloneParams(nameKey string, original *Guest) wire.Object {
	description := ""
	if original != nil {
		description = original.Config["description"]
	}
	params := wire.Object{"full": m.Values.Bool("clone.full"), "description": withToken(description, m.identity.token)}
	if name := m.Values.String(m.layout.NameAttribute); name != "" {
		params[nameKey] = name
	}
	if pool := m.Values.String("pool_id"); pool != "" {
		params["pool"] = pool
	}
	return params
}

func placed(common wire.Object, id int64, from, to, storage string) wire.Object {
	params := common.Clone()
	params["newid"] = id
	if to != from {
		params["target"] = to
	}
	if storage != "" {
		params["storage"] = storage
	}
	return params
}

// cloneSource finds the guest that is to be cloned, and reads it.
func (m *Machine) cloneSource(ctx context.Context, values tfvalue.Object) (*Machine, *Guest, error) {
	source := &Machine{
		Client: m.Client,
		ID:     values.Int("clone.vm_id"),
		Node:   cmp.Or(values.String("clone.node_name"), values.String("node_name")),
		Record: &Record{},
		layout: m.layout,
	}
	original, err := source.Have(ctx)
	return source, original, err
}
