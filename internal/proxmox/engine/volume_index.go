package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// volumeIndexMaxAge is how long a run keeps using a volumeIndex.
const volumeIndexMaxAge = 10 * time.Minute

// volumeIndex maps each volume to the guests that used it when the index was built. The cluster does not
// record that. Without the index, each destroyed guest would read all the others, which takes quadratic time.
type volumeIndex struct {
	guests map[string][]Guest
	// incomplete is the error of a guest that could not be read, if there was one.
	incomplete error
}

// NoteAttached records that a guest uses a volume that it does not own. An index may be too old to show that.
func (c *Client) NoteAttached(guest Guest, volume string) {
	use := VolumeUse{Guest: Guest{ID: guest.ID, Kind: guest.Kind, Node: guest.Node}, Volume: volume}
	c.cache.attached.Store(use, true)
}

// OtherUses returns the other guests' uses of a guest's volumes. If a guest that may use one cannot be read,
// it returns the remaining uses together with an error.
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

// candidates returns the guests that may use the volume that has this id on the given node.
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
	_ = group.Wait() // The errors are in failures.
	index := volumeIndex{guests: map[string][]Guest{}}
	for _, use := range slices.Concat(uses...) {
		index.guests[use.Volume] = append(index.guests[use.Volume], use.Guest)
	}
	for _, failure := range failures {
		switch {
		case errors.Is(failure, ErrNodeDown):
			index.incomplete = failure
		case failure != nil:
			// Returning the error keeps a temporary failure out of the cache.
			return volumeIndex{}, failure
		}
	}
	return index, nil
}
