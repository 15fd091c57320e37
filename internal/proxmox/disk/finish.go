package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// finish completes or undoes the move from whatever state it is in, removes the holder, and returns the
// location of the first disk. It is called after a successful move, after a failed one, and for one that a
// killed run left behind. Start is false if the caller will start the guests itself.
func (h *holder) finish(ctx context.Context, start bool) (location, error) {
	if err := h.convertToCDs(ctx); err != nil {
		return location{}, err
	}
	if !h.journal.Copy {
		if err := h.returnToGuest(ctx); err != nil {
			return location{}, err
		}
	}
	current, redundant, err := h.currentVolume(ctx, 0)
	if err != nil {
		return current, err
	}
	if redundant == h.journal.Disks[0].Source {
		if err := h.switchToCopy(ctx); err != nil {
			return current, err
		}
	}
	// The guests are started even if the redundant volume cannot be deleted.
	if redundant != "" {
		err = h.deleteRedundant(ctx, location{h.journal.Node, redundant})
	}
	var startErr error
	if start {
		startErr = startAgain(ctx, h.client, h.journal.Start)
	}
	// If the cluster refuses to start a guest, the holder is still removed. It would block every other disk's move.
	if err != nil || startErr != nil && !errors.As(startErr, new(*engine.TaskError)) {
		return current, errors.Join(err, startErr)
	}
	return current, errors.Join(startErr, h.remove(ctx))
}

// currentVolume returns the volume that has a disk's data. If there are two volumes, it also returns the
// redundant one. A copy becomes current once it is complete and no guest can have written to the source since.
func (h *holder) currentVolume(ctx context.Context, index int) (current location, redundant string, err error) {
	source := location{h.journal.Node, h.journal.Disks[index].Source}
	held := location{h.guest.Node, h.volume(index)}
	switch {
	case held.volume == "":
		return source, "", nil
	case !h.journal.Copy:
		return held, "", nil
	}
	query := engine.UseQuery{Node: held.node, Volumes: []string{source.volume, held.volume}, Except: engine.DiskOwner}
	uses, err := h.client.VolumeUses(ctx, query)
	if err != nil {
		return source, "", err
	}
	uses = slotUses(uses)
	copyInUse := slices.ContainsFunc(uses, func(u engine.VolumeUse) bool { return u.Volume == held.volume })
	unattached := len(uses) == 0 && len(h.journal.Disks[index].Slots) == 0
	sourceExists, sourceErr := volumeExists(ctx, h.client, source)
	// An earlier try at undoing the move may have deleted the copy.
	copyExists, copyErr := volumeExists(ctx, h.client, held)
	if err := errors.Join(sourceErr, copyErr); err != nil {
		return source, "", err
	}
	if copyExists && (copyInUse || unattached || !sourceExists) {
		return held, source.volume, nil
	}
	return source, held.volume, nil
}

// switchToCopy replaces the source with the copy in every guest's slot.
func (h *holder) switchToCopy(ctx context.Context) error {
	disk := h.journal.Disks[0]
	uses, err := usesOf(ctx, h.client, location{h.journal.Node, disk.Source}, false)
	if err != nil {
		return err
	}
	for _, use := range slotUses(uses) {
		status, err := h.client.LiveStatus(ctx, use.Guest.Kind, use.Guest.Node, use.Guest.ID)
		if err != nil {
			return err
		}
		if status.Status != "stopped" {
			return fmt.Errorf("someone started VM %d while its disk was being copied; plan again", use.Guest.ID)
		}
		err = editGuest(ctx, h.client, use.Guest.ID, func(config wire.Object) wire.Object {
			drive := config.String(use.Slot)
			if engine.DriveVolume(drive) != disk.Source {
				return nil
			}
			return wire.Object{use.Slot: withVolume(drive, h.volume(0))}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteRedundant deletes the source of a completed copy, or the copy of a move that was undone.
func (h *holder) deleteRedundant(ctx context.Context, redundant location) error {
	uses, err := usesOf(ctx, h.client, redundant, true)
	if err != nil {
		return err
	}
	needsVolume := func(u engine.VolumeUse) bool { return !u.Unused() || u.Snapshot != "" }
	if index := slices.IndexFunc(uses, needsVolume); index >= 0 {
		generic.Warn(ctx, fmt.Sprintf("Volume %s was not deleted after its disk's move", redundant.volume),
			fmt.Sprintf("It is still in %s. Delete it when that no longer needs it.", uses[index]))
		return nil
	}
	if err := deleteVolume(ctx, h.client, redundant); err != nil {
		return err
	}
	for _, use := range uses {
		// A protected guest keeps the entry, although its volume is gone.
		if err := removeFromSlot(ctx, h.client, use.Guest.ID, use.Slot, redundant.volume); err != nil {
			summary := fmt.Sprintf("The entry %s names the deleted volume %s", use, redundant.volume)
			generic.Warn(ctx, summary, err.Error())
		}
	}
	return nil
}

// returnToGuest attaches the disks that were detached for a migration to their slots again. It first migrates
// them to the node that their guest is on now.
func (h *holder) returnToGuest(ctx context.Context) error {
	slots := h.journal.Disks[0].Slots
	if len(slots) == 0 {
		return nil
	}
	guest, found, err := waitUntilIdle(ctx, h.client, slots[0].Guest)
	if err != nil || !found {
		return err
	}
	if guest.Node != h.guest.Node {
		if err := h.migrate(ctx, guest.Node, ""); err != nil {
			return err
		}
	}
	return editGuest(ctx, h.client, guest.ID, func(config wire.Object) wire.Object {
		changes := wire.Object{}
		for i, disk := range h.journal.Disks {
			volume := disk.Source
			if h.volume(i) != "" {
				volume = h.volume(i)
			}
			for _, slot := range disk.Slots {
				if !config.Has(slot.Key) {
					changes[slot.Key] = withVolume(slot.Drive, volume)
				}
			}
		}
		// Detaching a disk drops it from the boot order.
		if len(changes) > 0 && h.journal.Boot != "" {
			changes["boot"] = h.journal.Boot
		}
		return changes
	})
}
