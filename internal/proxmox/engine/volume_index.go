package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// volumeIndexMaxAge is how long one run trusts what it has read about which guests have which volumes.
const volumeIndexMaxAge = 10 * time.Minute

// volumeIndex tells which guests had a volume. Nothing on the engine records that, and reading every
// guest again for each one that is destroyed would take time in the square of the fleet's size.
type volumeIndex struct {
	guests map[string][]Guest
	// incomplete is why some guest could not be read.
	incomplete error
}

// NoteAttached records that a guest has a volume that is not its own, which an index may be too old to know.
func (c *Client) NoteAttached(guest Guest, volume string) {
	use := VolumeUse{Guest: Guest{ID: guest.ID, Kind: guest.Kind, Node: guest.Node}, Volume: volume}
	c.cache.attached.Store(use, true)
}

// OtherUses returns how guests other than the given one have its volumes. If some guest that could have
// one cannot be read, it returns the other uses with an error.
func (c *Client) OtherUses(ctx context.Context, of Guest, volumes []string) ([]VolumeUse, error) {
	var uses []VolumeUse
	var failures []error
	for _, volume := range volumes {
		candidates, err := c.candidates(ctx, of.Node, volume)
		failures = append(failures, err)
		for _, guest := range candidates {
			if guest.ID == of.ID {
				continue
			}
			current, err := c.usesBy(ctx, guest, false)
			failures = append(failures, err)
			for _, use := range current {
				if use.Volume == volume && !slices.Contains(uses, use) {
					uses = append(uses, use)
				}
			}
		}
	}
	return uses, errors.Join(slices.Compact(failures)...)
}

// candidates lists the guests that had a volume, among those that reach it from a node.
func (c *Client) candidates(ctx context.Context, node, volume string) ([]Guest, error) {
	storageID, _, _ := SplitVolume(volume)
	storage, _, err := c.FindStorage(ctx, node, storageID)
	if err != nil {
		return nil, err
	}
	// On a storage that is not shared, the same id on another node is another volume.
	onlyOn := ""
	if storage != nil && !storage.Shared {
		onlyOn = node
	}
	index, err := c.cache.volumeIndexes.Get(ctx, onlyOn, func(ctx context.Context) (volumeIndex, error) {
		return c.indexVolumes(ctx, onlyOn)
	})
	if err != nil {
		return nil, err
	}
	guests := slices.Clone(index.guests[volume])
	for key := range c.cache.attached.Range {
		if use, _ := key.(VolumeUse); use.Volume == volume && (onlyOn == "" || use.Guest.Node == onlyOn) {
			guests = append(guests, use.Guest)
		}
	}
	return guests, index.incomplete
}

// indexVolumes reads the guests of one node, or of the cluster if node is "".
func (c *Client) indexVolumes(ctx context.Context, node string) (volumeIndex, error) {
	guests, err := c.Guests(ctx)
	if err != nil {
		return volumeIndex{}, err
	}
	guests = slices.DeleteFunc(guests, func(g Guest) bool { return node != "" && g.Node != node })
	uses := make([][]VolumeUse, len(guests))
	failures := make([]error, len(guests))
	var group errgroup.Group
	group.SetLimit(parallelGuestReads)
	for i, guest := range guests {
		group.Go(func() error {
			uses[i], failures[i] = c.usesBy(ctx, guest, false)
			return nil
		})
	}
	_ = group.Wait() // Each guest's failure is kept apart.
	index := volumeIndex{guests: map[string][]Guest{}}
	for _, use := range slices.Concat(uses...) {
		index.guests[use.Volume] = append(index.guests[use.Volume], use.Guest)
	}
	for _, failure := range failures {
		switch {
		case errors.Is(failure, ErrNodeDown):
			index.incomplete = failure
		case failure != nil:
			// A passing failure must not be remembered.
			return volumeIndex{}, failure
		}
	}
	return index, nil
}
