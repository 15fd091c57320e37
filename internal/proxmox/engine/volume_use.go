package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/proxmox/api"
)

// parallelGuestReads bounds how many guests one search for a volume reads at a time.
const parallelGuestReads = 8

// VolumeOwner returns the id of the guest whose deletion also deletes the volume, or 0 if there is none. Only
// the storage knows the owner, since a storage plug-in may name its volumes in any way. Listed is false if the
// volume is missing, or hidden from this login.
func (c *Client) VolumeOwner(ctx context.Context, node, volume string) (owner int64, listed bool, err error) {
	storage, _, isVolume := strings.Cut(volume, ":")
	if !isVolume || strings.HasPrefix(volume, "/") {
		return 0, false, nil
	}
	volumes, err := c.Volumes(ctx, node, storage, "")
	index := slices.IndexFunc(volumes, func(v Volume) bool { return v.ID == volume })
	if index < 0 {
		return 0, false, err
	}
	return volumes[index].Owner, true, nil
}

// RequireAllGuestsVisible returns nil if no guest is hidden from this login. Otherwise the error
// names the privilege that it lacks.
func (c *Client) RequireAllGuestsVisible(ctx context.Context) error {
	return c.Require(ctx, "/vms", "VM.Audit")
}

// VolumeUse is a place where a guest's configuration names a volume.
type VolumeUse struct {
	Guest  Guest
	Volume string
	// Slot is a key such as "scsi1", "mp0" or "unused0", and Drive is its value.
	Slot, Drive string
	// Pending is true if a queued change adds or removes the volume.
	Pending bool
	// Snapshot names the snapshot that has the slot, and is "" for the guest itself.
	Snapshot string
}

// Unused reports whether the guest only lists the volume as a detached disk.
func (u VolumeUse) Unused() bool { return strings.HasPrefix(u.Slot, "unused") }

func (u VolumeUse) String() string {
	if u.Snapshot != "" {
		return fmt.Sprintf("snapshot %q of guest %d", u.Snapshot, u.Guest.ID)
	}
	return fmt.Sprintf("%s of guest %d", u.Slot, u.Guest.ID)
}

// UseQuery says which uses [Client.VolumeUses] looks for.
type UseQuery struct {
	// Node is a node that reaches the volumes. On a storage that is not shared, the same
	// id on another node is another volume.
	Node    string
	Volumes []string
	// Except is a guest to leave out.
	Except int64
	// Snapshots also searches the snapshots. That costs one more request for each guest and each snapshot.
	Snapshots bool
}

// VolumeUses returns the guests' uses of some volumes, ordered by guest. The cluster does not record them, so
// this reads every guest that can reach the storage, and shares those reads until the next write. If a guest
// cannot be read, it returns the remaining uses together with an error.
func (c *Client) VolumeUses(ctx context.Context, query UseQuery) ([]VolumeUse, error) {
	if len(query.Volumes) == 0 {
		return nil, nil
	}
	storages, err := c.Storages(ctx, query.Node)
	if err != nil {
		return nil, err
	}
	guests, err := c.Guests(ctx)
	if err != nil {
		return nil, err
	}
	shared := slices.DeleteFunc(slices.Clone(query.Volumes), func(volume string) bool {
		id, _, _ := SplitVolume(volume)
		return slices.ContainsFunc(storages, func(s Storage) bool { return s.ID == id && !s.Shared })
	})
	found := make([][]VolumeUse, len(guests))
	failures := make([]error, len(guests))
	var group errgroup.Group
	group.SetLimit(parallelGuestReads)
	for i, guest := range guests {
		reachable := shared
		if guest.Node == query.Node {
			reachable = query.Volumes
		}
		if guest.ID == query.Except || len(reachable) == 0 {
			continue
		}
		group.Go(func() error {
			found[i], failures[i] = c.usesBy(ctx, guest, query.Snapshots)
			isOther := func(u VolumeUse) bool { return !slices.Contains(reachable, u.Volume) }
			found[i] = slices.DeleteFunc(found[i], isOther)
			return nil
		})
	}
	_ = group.Wait() // The errors are in failures.
	return slices.Concat(found...), cmp.Or(failures...)
}

// usesBy returns one guest's uses of volumes. The guest may have been deleted or migrated since it was listed.
func (c *Client) usesBy(ctx context.Context, guest Guest, snapshots bool) ([]VolumeUse, error) {
	uses, err := c.GuestVolumes(ctx, guest)
	if err == nil && snapshots {
		var more []VolumeUse
		more, err = c.SnapshotVolumes(ctx, guest)
		uses = append(uses, more...)
	}
	if err == nil {
		return uses, nil
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrUnexplained) {
		if free, _ := c.IDFree(ctx, guest.ID); free {
			return nil, nil
		}
	}
	if errors.Is(err, ErrNotFound) {
		now, _ := c.listCluster(ctx) // If this fails too, the error below stands.
		if i := slices.IndexFunc(now, func(g Guest) bool { return g.ID == guest.ID && g.Node != guest.Node }); i >= 0 {
			return c.usesBy(ctx, now[i], snapshots)
		}
		// The error is not wrapped, so that no caller takes it to mean that the volume is missing.
		return nil, fmt.Errorf("guest %d changed while its disks were read; try again (%s)", guest.ID, err.Error())
	}
	return nil, fmt.Errorf("cannot read the disks of guest %d: %w", guest.ID, err)
}

var volumeSlot = regexp.MustCompile(`^((ide|sata|scsi|virtio|efidisk|tpmstate|mp|unused)\d+|rootfs|vmstate)$`)

// DriveVolume returns the volume in the value of a drive or a mount point.
func DriveVolume(drive string) string {
	for part := range strings.SplitSeq(drive, ",") {
		key, value, named := strings.Cut(part, "=")
		if !named {
			return part
		}
		if key == "file" || key == "volume" {
			return value
		}
	}
	return ""
}

// GuestVolumes returns the volumes that a guest has now, or will have at its next boot.
func (c *Client) GuestVolumes(ctx context.Context, guest Guest) ([]VolumeUse, error) {
	rows, err := SharedList(ctx, c, api.GetNodeGuestPending(guest.Ref()))
	var uses []VolumeUse
	for _, row := range rows {
		slot := row.GetKey()
		if !volumeSlot.MatchString(slot) {
			continue
		}
		current := row.GetValue()
		next := cmp.Or(row.GetPending(), current)
		if row.GetDelete() != 0 {
			next = ""
		}
		changes := DriveVolume(current) != DriveVolume(next)
		useOf := func(drive string) VolumeUse {
			return VolumeUse{Guest: guest, Volume: DriveVolume(drive), Slot: slot, Drive: drive, Pending: changes}
		}
		if next != "" {
			uses = append(uses, useOf(next))
		}
		if current != "" && changes {
			uses = append(uses, useOf(current))
		}
	}
	slices.SortStableFunc(uses, func(a, b VolumeUse) int { return cmp.Compare(a.Slot, b.Slot) })
	return uses, err
}

// SnapshotVolumes returns the volumes that a guest's snapshots name.
func (c *Client) SnapshotVolumes(ctx context.Context, guest Guest) ([]VolumeUse, error) {
	snapshots, err := SharedList(ctx, c, api.GetNodeGuestSnapshot(guest.Ref()))
	if err != nil {
		return nil, err
	}
	var uses []VolumeUse
	for _, snapshot := range snapshots {
		name := snapshot.GetName()
		if name == CurrentSnapshot {
			continue
		}
		held, err := c.VolumesInSnapshot(ctx, guest, name)
		if err != nil {
			return nil, err
		}
		uses = append(uses, held...)
	}
	return uses, nil
}
