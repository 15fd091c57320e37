package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
)

// UpdateUnchanged implements [generic.NoChangeUpdater], since finishing a move changes no field.
func (s store) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	return s.Update(ctx, req)
}

// Update moves and grows the disk.
func (s store) Update(ctx context.Context, req *generic.Request) error {
	ctx = generic.WithWarnings(ctx, req.Diagnostics)
	began := time.Now()
	found, err := s.observe(ctx, req, req.Prior)
	if err != nil {
		return err
	}
	if found.volume != req.Prior.String("id") && len(req.Prior.Strings("leftovers")) == 0 {
		return errors.New("someone moved the disk after the plan was made; plan again")
	}
	current := found.location
	// The plan leaves tracked_since unknown exactly when the disk may move.
	if req.Values.Unknown("tracked_since") {
		err := inRestartGroups(ctx, s.client, found.uses, func() (err error) {
			current, err = s.move(ctx, req, current)
			return err
		})
		if err != nil {
			return err
		}
	}
	if storage, _, _ := findStorage(ctx, s.client, req.Values.String("node_name"), current.storage()); storage.Shared {
		current.node = req.Values.String("node_name")
	}
	if err := s.grow(ctx, current, req.Values.Int("size")); err != nil {
		return err
	}
	current.writeTo(req.Values, began)
	return nil
}

// move finishes any interrupted move of the disk, and then moves it to the planned destination.
func (s store) move(ctx context.Context, req *generic.Request, current location) (_ location, err error) {
	unfinished, unlock, err := lockMoves(ctx, s.client, current)
	if err != nil {
		return current, err
	}
	defer unlock()
	// The guests that the interrupted move shut down stay stopped until the disk has arrived.
	var toStart []int64
	if unfinished != nil {
		if err := effect.Check(ctx, effect.Delete, holderID); err != nil {
			return current, err
		}
		toStart = unfinished.journal.Start
		defer func() {
			cleanupCtx, cancel := cleanupContext(ctx)
			defer cancel()
			if !errors.As(err, new(unfinishedError)) {
				err = errors.Join(err, startAgain(cleanupCtx, s.client, toStart))
			}
		}()
		index := unfinished.indexOf(current.volume)
		if _, err := unfinished.finish(ctx, false); err != nil {
			return current, unfinishedError{errors.New("an earlier run was interrupted"), err}
		}
		if current, _, err = unfinished.currentVolume(ctx, index); err != nil {
			return current, err
		}
	}
	listed, exists, err := s.client.Volume(ctx, current.node, current.volume)
	if err != nil || !exists {
		return current, errors.Join(fmt.Errorf("cannot find %s on node %q", current.volume, current.node), err)
	}
	from := observation{location: current, listed: listed}
	steps, err := planCheckedRoute(ctx, s.client, &from, destinationOf(req.Values))
	if err != nil || len(steps) == 0 {
		return current, err
	}
	running, err := s.checkAnnounced(ctx, req, from)
	if err != nil {
		return current, err
	}
	for _, step := range steps {
		j := journal{Node: current.node, Copy: step.copies, Disks: []journalDisk{{current.volume, slotsOf(from.uses)}}}
		if step.copies {
			j.Node = step.node
			j.Start = slices.Compact(slices.Sorted(slices.Values(append(running, toStart...))))
		}
		if current, err = withHolder(ctx, s.client, j, func(h *holder) error { return step.run(ctx, h) }); err != nil {
			return current, err
		}
	}
	return current, nil
}

// checkAnnounced fails unless the plan announced all that the move does. It returns the guests to restart.
func (s store) checkAnnounced(ctx context.Context, req *generic.Request, from observation) ([]int64, error) {
	if err := effect.Check(ctx, effect.Migrate, req.Prior.String("id")); err != nil {
		return nil, err
	}
	var running []int64
	for _, a := range s.describeUses(ctx, slotUses(from.uses)) {
		if err := effect.Check(ctx, effect.Detach, a.slotID()); err != nil {
			return nil, err
		}
		if !a.running {
			continue
		}
		if s.client.Restart == generic.RestartNever {
			return nil, errRestartForbidden(a)
		}
		if err := effect.Check(ctx, effect.Restart, strconv.FormatInt(a.guest, 10)); err != nil {
			return nil, err
		}
		running = append(running, a.guest)
	}
	if deadline, bounded := ctx.Deadline(); bounded && len(running) > 0 && time.Until(deadline) < shutdownTimeout {
		return nil, fmt.Errorf("too little time is left to restart VM %d; raise timeouts.update", running[0])
	}
	return running, nil
}

func errRestartForbidden(a attachment) error {
	return fmt.Errorf(`VM %d must be shut down while its disk is copied, and the provider has restart = "never". `+
		"Stop the VM first", a.guest)
}

func (l moveStep) run(ctx context.Context, h *holder) error {
	if !l.copies {
		return h.migrate(ctx, l.node, l.storage)
	}
	for _, id := range h.journal.Start {
		if err := shutDown(ctx, h.client, id); err != nil {
			return err
		}
	}
	if err := h.copyTo(ctx, l.storage, l.format); err != nil {
		return err
	}
	if err := h.convertToCDs(ctx); err != nil {
		return err
	}
	return h.switchToCopy(ctx)
}

// grow resizes the disk through a VM that has it, or else through the holder.
func (s store) grow(ctx context.Context, p location, gibibytes int64) error {
	listed, _, err := s.client.Volume(ctx, p.node, p.volume)
	if err != nil || listed.Size >= gibibytes*gibibyte {
		return err
	}
	resize := func(guest engine.Guest, slot string) error {
		params := api.PutNodeGuestResizeParams{Disk: new(slot), Size: new(fmt.Sprintf("%dG", gibibytes))}
		return s.client.Run(transport.Repeatable(ctx), api.PutNodeGuestResize(guest.Ref(), params).Call)
	}
	uses, err := usesOf(ctx, s.client, p, false)
	uses = slotUses(uses)
	if len(uses) > 0 {
		return resize(uses[0].Guest, uses[0].Slot)
	}
	// A guest that could not be read may be running with the disk. Growing its image file then could corrupt it.
	if err = errors.Join(err, checkPrivileges(ctx, s.client, observation{location: p}, nil)); err != nil {
		return err
	}
	unfinished, unlock, err := lockMoves(ctx, s.client, p)
	if err != nil {
		return err
	}
	defer unlock()
	if unfinished != nil {
		return errors.New("a move of the disk was interrupted after the plan was made; plan again")
	}
	j := journal{Node: p.node, Disks: []journalDisk{{Source: p.volume}}}
	_, err = withHolder(ctx, s.client, j, func(h *holder) error {
		if err := h.attachDisks(ctx); err != nil {
			return err
		}
		return resize(h.guest, holderSlot(0))
	})
	return err
}
