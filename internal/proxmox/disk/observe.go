package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// maxHops bounds how many moves one refresh follows.
const maxHops = 5

// attachment is a guest's slot that holds the disk, as state records it.
type attachment struct {
	guest   int64
	slot    string
	running bool
}

func (a attachment) guestID() string { return strconv.FormatInt(a.guest, 10) }

// slotID names the slot in effects.
func (a attachment) slotID() string { return a.guestID() + "/" + a.slot }

func attachmentsOf(values tfvalue.Object) []attachment {
	var attachments []attachment
	for _, a := range values.Objects("attachments") {
		attachments = append(attachments, attachment{a.Int("vm_id"), a.String("interface"), a.Bool("running")})
	}
	return attachments
}

// observation is the disk as the cluster has it now.
type observation struct {
	location
	listed engine.Volume
	// uses are the uses of the volume by guests other than the holder.
	uses        []engine.VolumeUse
	attachments []attachment
	// leftovers are the ids of the holder and the redundant volume of an interrupted move.
	leftovers []string
}

// slotUses returns the uses in which a guest has the volume attached. It drops unused entries and snapshots.
func slotUses(uses []engine.VolumeUse) []engine.VolumeUse {
	notInSlot := func(u engine.VolumeUse) bool { return u.Unused() || u.Snapshot != "" }
	return slices.DeleteFunc(slices.Clone(uses), notInSlot)
}

func usesOf(ctx context.Context, c *engine.Client, p location, snapshots bool) ([]engine.VolumeUse, error) {
	query := engine.UseQuery{Node: p.node, Volumes: []string{p.volume}, Except: engine.DiskOwner, Snapshots: snapshots}
	return c.VolumeUses(ctx, query)
}

// observe finds the disk that values describe, wherever it has been moved.
func (s store) observe(ctx context.Context, req *generic.Request, values tfvalue.Object) (observation, error) {
	start := s.lastKnownLocation(ctx, req, values)
	recorded := attachmentsOf(values)
	h, err := holderOf(ctx, s.client, start)
	if err != nil {
		return observation{}, err
	}
	if h != nil {
		return s.observeUnfinished(ctx, h, start)
	}
	since, _ := time.Parse(time.RFC3339, values.String("tracked_since")) // Older state has no such time.
	search := tracker{client: s.client, since: since, recorded: recorded, size: values.Int("actual_size") * gibibyte}
	found, err := search.find(ctx, start)
	if err != nil {
		return found, err
	}
	if found.volume != start.volume {
		req.Diagnostics.AddWarning(fmt.Sprintf("Disk %s was moved, and is now %s", start.volume, found.volume),
			"The resource follows it. If the move kept the old volume, that is no longer managed.")
	}
	found.attachments = s.describeUses(ctx, found.uses)
	if found.uses == nil && search.incomplete {
		found.attachments = recorded
	}
	return found, nil
}

// lastKnownLocation returns where state has the disk. For a shared storage it uses the configured node,
// because the node in state may have been removed.
func (s store) lastKnownLocation(ctx context.Context, req *generic.Request, values tfvalue.Object) location {
	start := locationOf(values)
	if node := req.Values.String("node_name"); node != start.node {
		if storage, _, _ := findStorage(ctx, s.client, node, start.storage()); storage.Shared {
			start.node = node
		}
	}
	return start
}

func (s store) describeUses(ctx context.Context, uses []engine.VolumeUse) []attachment {
	var attachments []attachment
	for _, use := range uses {
		status, err := s.client.Status(ctx, use.Guest.Kind, use.Guest.Node, use.Guest.ID)
		// If its status cannot be read, the guest counts as running, so that a plan announces its restart.
		running := !use.Unused() && (err != nil || status.Status != "stopped")
		attachments = append(attachments, attachment{use.Guest.ID, use.Slot, running})
	}
	return attachments
}

// observeUnfinished reports the disk as it will be once its interrupted move is finished.
func (s store) observeUnfinished(ctx context.Context, h *holder, start location) (observation, error) {
	index := h.indexOf(start.volume)
	current, redundant, err := h.currentVolume(ctx, index)
	if err != nil {
		return observation{}, err
	}
	found := observation{location: current, leftovers: []string{holderID}}
	if redundant != "" {
		found.leftovers = append(found.leftovers, redundant)
	}
	listed, exists, err := s.client.Volume(ctx, current.node, current.volume)
	if !exists {
		return found, cmp.Or(err, fmt.Errorf("VM %s is moving the disk: %w", holderID, generic.ErrUnreachable))
	}
	found.listed = listed
	found.uses, _ = usesOf(ctx, s.client, current, false) // The journal has the uses that matter.
	found.attachments = s.describeUses(ctx, found.uses)
	for _, slot := range h.journal.Disks[index].Slots {
		journaled := attachment{slot.Guest, slot.Key, slices.Contains(h.journal.Start, slot.Guest)}
		at := slices.IndexFunc(found.attachments, func(a attachment) bool { return a.slotID() == journaled.slotID() })
		if at < 0 {
			found.attachments = append(found.attachments, journaled)
		} else if journaled.running {
			found.attachments[at] = journaled
		}
	}
	return found, nil
}

// tracker follows one disk through the moves that were made since state was saved.
type tracker struct {
	client *engine.Client
	// since, recorded and size come from state.
	since    time.Time
	recorded []attachment
	size     int64
	// incomplete is set if some guest could not be read.
	incomplete bool
}

// find follows the disk from its last known location to its current one.
func (t *tracker) find(ctx context.Context, p location) (observation, error) {
	p.node = t.nodeOfGuest(ctx, p)
	for range maxHops {
		listed, exists, listErr := t.client.Volume(ctx, p.node, p.volume)
		if listErr != nil && !errors.Is(listErr, engine.ErrStorageUnavailable) {
			return observation{}, listErr
		}
		found := observation{location: p, listed: listed}
		mayExist := exists || listErr != nil
		if mayExist {
			var err error
			found.uses, err = usesOf(ctx, t.client, p, false)
			t.incomplete = err != nil
		}
		if len(slotUses(found.uses)) > 0 || t.incomplete {
			return found, listErr
		}
		// A move keeps its source unless told otherwise, so a volume that exists may be stale.
		next, err := t.successor(ctx, found, mayExist)
		switch {
		case next.volume != "":
			p = next
		case mayExist:
			return found, listErr
		default:
			return found, cmp.Or(err, t.confirmDeleted(ctx, p), generic.ErrNotFound)
		}
	}
	return observation{}, fmt.Errorf("the disk was moved too often to follow, last to %s; import it again", p.volume)
}

// nodeOfGuest returns the node to which a guest has taken a disk on local storage.
func (t *tracker) nodeOfGuest(ctx context.Context, p location) string {
	for _, a := range t.recorded {
		if use, ok := t.slot(ctx, a.guest, a.slot); ok && use.Volume == p.volume && use.Guest.Node != p.node {
			if storage, found, _ := findStorage(ctx, t.client, use.Guest.Node, p.storage()); found && !storage.Shared {
				return use.Guest.Node
			}
		}
	}
	return p.node
}

// slot returns the volume that a guest has in a slot.
func (t *tracker) slot(ctx context.Context, id int64, slot string) (engine.VolumeUse, bool) {
	guest, found, _ := t.client.Locate(ctx, id)
	if !found {
		return engine.VolumeUse{}, false
	}
	uses, err := t.client.GuestVolumes(ctx, guest)
	if err != nil {
		t.incomplete = true
	}
	index := slices.IndexFunc(uses, func(u engine.VolumeUse) bool { return u.Slot == slot })
	if index < 0 {
		return engine.VolumeUse{}, false
	}
	return uses[index], true
}

// copyInSlot returns the volume in a guest's slot, if it could be the result of moving the disk. Otherwise it
// returns the zero location.
func (t *tracker) copyInSlot(ctx context.Context, id int64, slot string) location {
	use, ok := t.slot(ctx, id, slot)
	if !ok || use.Unused() {
		return location{}
	}
	listed, _, err := t.client.Volume(ctx, use.Guest.Node, use.Volume)
	if err != nil && !errors.Is(err, engine.ErrStorageUnavailable) {
		t.incomplete = true
	}
	if listed.Owner != id || listed.Size < t.size {
		return location{}
	}
	return location{use.Guest.Node, use.Volume}
}

// successor returns where the volume was moved to, or the zero location.
func (t *tracker) successor(ctx context.Context, found observation, sourceKept bool) (location, error) {
	next, err := t.searchTasks(ctx, found.location, sourceKept)
	if next.volume != "" {
		return next, nil
	}
	// The task may be hidden from this login, or too old to be listed.
	for _, a := range t.recorded {
		leftUnused := slices.ContainsFunc(found.uses, func(u engine.VolumeUse) bool { return u.Guest.ID == a.guest })
		if sourceKept && !leftUnused {
			continue
		}
		next := t.copyInSlot(ctx, a.guest, a.slot)
		if next.volume != "" && (next.storage() != found.storage() || next.node != found.node) {
			return next, nil
		}
	}
	return location{}, err
}

// confirmDeleted fails if the volume may be missing from its listing for another reason than deletion.
func (t *tracker) confirmDeleted(ctx context.Context, p location) error {
	// A listing leaves out the disks that the caller may not see.
	if err := t.client.Require(ctx, "/storage/"+p.storage(), "Datastore.Allocate"); err != nil {
		return err
	}
	if err := t.client.CheckListed(ctx, p.node, p.storage(), "images"); err != nil {
		return err
	}
	if t.incomplete {
		return fmt.Errorf("the volume is missing, and a guest that may have it cannot be read: %w",
			generic.ErrUnreachable)
	}
	reason := t.unseenMove(ctx, p.node)
	if reason == "" {
		return nil
	}
	storages, err := t.client.Storages(ctx, p.node)
	for _, storage := range storages {
		if storage.ID == p.storage() || !storage.Active {
			continue
		}
		volumes, _ := t.client.Volumes(ctx, p.node, storage.ID, "")
		for _, volume := range volumes {
			isDisk := volume.Content == "images" || volume.Content == "rootdir"
			if isDisk && volume.Owner != engine.DiskOwner && volume.Size >= t.size && t.mayBeNew(volume) {
				return maybeMovedError{volume.ID, reason}
			}
		}
	}
	return err
}

// unseenMove returns advice if a move could have gone unnoticed, and "" otherwise.
func (t *tracker) unseenMove(ctx context.Context, node string) string {
	if len(t.recorded) > 0 {
		return ""
	}
	if t.client.Require(ctx, "/nodes/"+node, "Sys.Audit") != nil {
		return fmt.Sprintf("Grant Sys.Audit on /nodes/%s, so that a move can be followed", node)
	}
	query := api.GetNodeTasksParams{
		Typefilter: new("move_volume"), Since: new(max(0, t.since.Unix())), Limit: new(int64(1)),
	}
	if tasks, err := t.client.ListTasks(ctx, node, query); err != nil || len(tasks) > 0 {
		return "A container's volume was moved, and nothing tells which. If it was this one, " +
			"it now belongs to that container; declare it there, and remove this resource"
	}
	return ""
}

// maybeMovedError means that the volume is missing, but an administrator may have moved it. A refresh then
// keeps the resource in state.
type maybeMovedError struct{ candidate, advice string }

func (e maybeMovedError) Error() string {
	return fmt.Sprintf("the volume is missing, and may have been moved to %s. %s. "+
		"If it was deleted, apply with -replace to make an empty disk", e.candidate, e.advice)
}

func (maybeMovedError) Unwrap() error { return generic.ErrUnreachable }

// mayBeNew reports whether a volume may be newer than the disk. Some storages report no creation time.
func (t *tracker) mayBeNew(volume engine.Volume) bool {
	return volume.Changed.Unix() == 0 || !volume.Changed.Before(t.since)
}
