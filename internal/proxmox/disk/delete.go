package disk

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

func destroyEffects(values tfvalue.Object, _ wire.Object) effect.List {
	id := values.String("id")
	size := values.Int("actual_size") * gibibyte
	effects := effect.List{{Kind: effect.DeleteData, ID: id, Name: "the disk", Size: size}}
	for _, a := range attachmentsOf(values) {
		name := a.slot + " of VM " + a.guestID()
		effects = append(effects, effect.Effect{Kind: effect.Detach, ID: a.slotID(), Name: name})
	}
	return append(effects, cleanupEffects(values)...)
}

func destroyWarning(prior tfvalue.Object) string {
	warning := "The volume is deleted, with its data."
	var slots []string
	for _, a := range attachmentsOf(prior) {
		slots = append(slots, fmt.Sprintf("VM %d (%s)", a.guest, a.slot))
	}
	if len(slots) > 0 {
		warning += fmt.Sprintf(" It is first detached from %s, even while that runs.", strings.Join(slots, " and "))
	}
	return warning
}

// Delete detaches the disk and then deletes it. OpenTofu destroys the disk before it updates a VM that had it,
// and the cluster would delete the volume even while a running guest uses it.
func (s store) Delete(ctx context.Context, req *generic.Request) error {
	ctx = generic.WithWarnings(ctx, req.Diagnostics)
	current, err := s.locationToDelete(ctx, req)
	if errors.As(err, new(maybeMovedError)) {
		return nil
	}
	if errors.Is(err, engine.ErrNoStorage) {
		req.Diagnostics.AddWarning(fmt.Sprintf("Disk %s was not deleted", req.Values.String("id")),
			"Its storage is no longer defined, so the disk only leaves the state.")
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.client.RequireAllGuestsVisible(ctx); errors.Is(err, engine.ErrPermission) {
		req.Diagnostics.AddWarning(fmt.Sprintf("Disk %s was not deleted", current.volume), fmt.Sprintf(
			"A guest that this login cannot see may have it (%v). It has left the state. Delete it by hand, "+
				"or import it with the id %q and destroy it again.", err, current.node+"/"+current.volume))
		return nil
	} else if err != nil {
		return err
	}
	uses, err := usesOf(ctx, s.client, current, true)
	if err != nil {
		return err
	}
	for _, use := range uses {
		if use.Snapshot != "" || use.Guest.Kind != engine.QEMU {
			return fmt.Errorf("%s has the disk, so nothing was deleted; remove that first", use)
		}
		slot := attachment{guest: use.Guest.ID, slot: use.Slot}
		if err := effect.Check(ctx, effect.Detach, slot.slotID()); err != nil {
			return err
		}
	}
	for _, use := range uses {
		if err := detach(ctx, s.client, use); err != nil {
			return err
		}
	}
	if err := s.client.DeleteVolume(ctx, current.node, current.volume); err != nil {
		return err
	}
	// A guest that owns the volume lists it as unused once it is detached.
	uses, err = usesOf(ctx, s.client, current, false)
	for _, use := range uses {
		err = errors.Join(err, removeFromSlot(ctx, s.client, use.Guest.ID, use.Slot, current.volume))
	}
	return err
}

// locationToDelete finds the volume that the plan named, after finishing its interrupted move.
func (s store) locationToDelete(ctx context.Context, req *generic.Request) (location, error) {
	found, err := s.observe(ctx, req, req.Values)
	if err != nil {
		return location{}, err
	}
	if err := effect.Check(ctx, effect.Delete, found.volume); err != nil || len(found.leftovers) == 0 {
		return found.location, err
	}
	if err := effect.Check(ctx, effect.Delete, holderID); err != nil {
		return location{}, err
	}
	h, unlock, err := lockMoves(ctx, s.client, found.location)
	if err != nil {
		return location{}, err
	}
	defer unlock()
	if h == nil {
		// The holder had another disk too, whose destroy has finished the move.
		found, err = s.observe(ctx, req, req.Values)
		return found.location, err
	}
	index := h.indexOf(found.volume)
	if _, err := h.finish(ctx, true); err != nil {
		return location{}, err
	}
	current, _, err := h.currentVolume(ctx, index)
	return current, err
}

// detach removes the disk from a VM. If the guest does not release the disk, it reverts the change and fails.
func detach(ctx context.Context, c *engine.Client, use engine.VolumeUse) error {
	guest := use.Guest.Ref()
	err := removeFromSlot(ctx, c, use.Guest.ID, use.Slot, use.Volume)
	readRunning := api.GetNodeGuestConfig(guest, api.GetNodeGuestConfigParams{Current: new(true)})
	running, readErr := engine.Do(ctx, c, readRunning.Raw())
	if err == nil && readErr == nil && engine.DriveVolume(running.String(use.Slot)) != use.Volume {
		return nil
	}
	if !use.Pending {
		cleanupCtx, cancel := cleanupContext(ctx)
		defer cancel()
		revert := api.PutNodeGuestConfig(guest, api.PutNodeGuestConfigParams{Revert: new(use.Slot)})
		err = errors.Join(err, c.Run(cleanupCtx, revert.Call))
	}
	text := fmt.Sprintf("VM %d still has the disk as %s; stop the VM, or remove the disk from it first",
		use.Guest.ID, use.Slot)
	// The error is not wrapped, so that no caller takes it to mean that the disk is gone.
	if err = errors.Join(err, readErr); err != nil {
		text += " (" + err.Error() + ")"
	}
	return errors.New(text)
}
