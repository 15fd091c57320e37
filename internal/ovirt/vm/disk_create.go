package vm

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// newDiskID returns the id for a key's next new disk. The id depends only on state, so that the run after a
// killed one, which saves nothing, recognizes the disk as its own. The seed changes after each use, so that a
// key never gets back a disk that it gave up.
func (w Desired) newDiskID(key string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(w.DiskIDNamespace+"/"+key)).String()
}

// createUnattachedDisk creates a key's disk without attaching it, and returns the disk with its id. The id is
// saved first, because a slow engine may create the disk after the request has failed.
func (m *Machine) createUnattachedDisk(ctx context.Context, d Disk) (Disk, error) {
	if !d.Requested {
		d.ID = m.want.newDiskID(d.Key)
	}
	d.Provenance = Provenance{Owned: true}
	d.Requested = true
	m.updatePrivate(func(private *privateState) { private.DiskSeed = uuid.NewString() })
	exists, err := m.leftByEarlierRun(ctx, d)
	if err != nil {
		return d, err
	}
	m.saveDisk(d, detached)
	ctx = engine.TrackWrites(ctx)
	if !exists {
		if _, err := m.client.AddDisk(ctx, d.image()); err != nil {
			return d, err
		}
		m.noteMade(d.ID)
	}
	image, err := m.client.WaitForNewDisk(ctx, d.ID)
	if err != nil {
		return d, err
	}
	d.readImage(image)
	m.saveDisk(d, detached)
	return d, nil
}

// leftByEarlierRun reports whether the disk that is about to be made exists already.
func (m *Machine) leftByEarlierRun(ctx context.Context, d Disk) (bool, error) {
	if m.prior == nil {
		return false, nil
	}
	users, err := m.client.OtherDiskUsers(ctx, d.ID, "")
	switch {
	case errors.Is(err, engine.ErrNotFound):
		return false, nil
	case err == nil && users.Any():
		return false, fmt.Errorf("an earlier run made the disk %s, and another VM has it now. "+
			"Apply again for a new one", d.ID)
	}
	return err == nil, err
}

// createDisk creates a key's disk and attaches it. A single request could do both, but the engine would then
// choose the id, and a retried request would create a second disk.
func (m *Machine) createDisk(ctx context.Context, d Disk, w DiskSpec) error {
	d, err := m.createUnattachedDisk(ctx, d)
	if err != nil {
		return err
	}
	// A disk from an earlier run may have been made for other values.
	if err := m.updateDisk(effect.AllowOwn(ctx, d.ID), d, w); err != nil {
		return err
	}
	return m.attachDisk(ctx, d, w, true)
}
