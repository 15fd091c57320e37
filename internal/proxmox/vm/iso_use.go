package vm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
)

// parallelISOSearches bounds how many guests one search reads at a time.
const parallelISOSearches = 8

type guestKey struct {
	client *engine.Client
	node   string
	id     int64
}

// recentISOUses caches which cloud-init ISOs each guest refers to. Unlike the cache behind
// [engine.Client.VolumeUses], it survives writes. Otherwise, destroying a fleet would read every guest once
// per ISO. A guest gets another guest's ISO only by being cloned, so each clone clears the cache.
var recentISOUses = transport.Shared[guestKey, []engine.VolumeUse]{MaxAge: time.Minute}

// findISOUse returns one guest or snapshot that names the image, or nil if there is none.
func findISOUse(ctx context.Context, m *driver.Machine, image volume) (*engine.VolumeUse, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	if err != nil {
		return nil, err
	}
	guests, err := m.Client.Guests(ctx)
	if err != nil {
		return nil, err
	}
	// On a local storage, the same volume id on another node is another file.
	local := slices.ContainsFunc(storages, func(s engine.Storage) bool { return s.ID == image.storage() && !s.Shared })
	var likely, others []engine.Guest
	for _, g := range guests {
		switch {
		case g.Kind != engine.QEMU || local && g.Node != m.Node:
		case g.ID == m.ID || g.ID == parseISOName(image).vmID:
			likely = append(likely, g)
		default:
			others = append(others, g)
		}
	}
	if use, err := searchGuests(ctx, m.Client, likely, image, false); use != nil || err != nil {
		return use, err
	}
	return searchGuests(ctx, m.Client, others, image, true)
}

// searchGuests returns a use if it finds one, even if some guests could not be read.
func searchGuests(
	ctx context.Context, client *engine.Client, guests []engine.Guest, image volume, cached bool,
) (*engine.VolumeUse, error) {
	found := make([]*engine.VolumeUse, len(guests))
	var group errgroup.Group
	group.SetLimit(parallelISOSearches)
	for i, g := range guests {
		read := func(ctx context.Context) ([]engine.VolumeUse, error) { return isoUsesOf(ctx, client, g) }
		group.Go(func() error {
			// A locked guest may be an unfinished clone, which does not show its drives yet.
			if cached && g.Lock == "" {
				uses, err := recentISOUses.Get(ctx, guestKey{client, g.Node, g.ID}, read)
				if err != nil || useOf(uses, image) == nil {
					return err
				}
			}
			uses, err := read(ctx)
			found[i] = useOf(uses, image)
			return err
		})
	}
	err := group.Wait()
	if use := cmp.Or(found...); use != nil {
		return use, nil
	}
	return nil, err
}

func useOf(uses []engine.VolumeUse, image volume) *engine.VolumeUse {
	if i := slices.IndexFunc(uses, func(use engine.VolumeUse) bool { return use.Volume == string(image) }); i >= 0 {
		return &uses[i]
	}
	return nil
}

func isoUsesOf(ctx context.Context, client *engine.Client, g engine.Guest) ([]engine.VolumeUse, error) {
	uses, err := client.GuestVolumes(ctx, g)
	if err == nil {
		var inSnapshots []engine.VolumeUse
		inSnapshots, err = client.SnapshotVolumes(ctx, g)
		uses = append(uses, inSnapshots...)
	}
	if err != nil {
		if free, _ := client.IDFree(ctx, g.ID); free {
			return nil, nil
		}
		// The cause is not wrapped, so that no caller mistakes it for its own object being gone.
		return nil, fmt.Errorf("guest %d could not be read: %s", g.ID, err.Error())
	}
	isOtherVolume := func(use engine.VolumeUse) bool { return !isoVolumePattern.MatchString(use.Volume) }
	return slices.DeleteFunc(uses, isOtherVolume), nil
}
