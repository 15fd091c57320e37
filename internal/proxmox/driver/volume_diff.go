package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
)

// VolumeSpec is the desired state of one slot that holds a volume. VM disks and container mounts are both
// converted to it, and [Draft.DiffVolumes] derives the edits, steps, effects and warnings.
type VolumeSpec struct {
	// Label names the slot's block in messages.
	Slot, Label string
	// Current is the volume in the slot, and Wanted the one that is to be there before any move.
	// Wanted is "" for one that must be created.
	Current, Wanted string
	// UnknownVolume names an attribute whose unknown value may select another volume, or is "".
	UnknownVolume string

	// Allocation holds the fields that make a new volume.
	Allocation Props
	// Lost is true if the slot had a volume that someone deleted. FromImage is true if the new one is not empty.
	Lost, FromImage bool
	// Allocate, if set, makes the volume by other means than a write of the configuration.
	Allocate func(ctx context.Context, m *Machine, edit *Edit) error

	// Storage and Format are where the volume is to end up. Format may be "".
	Storage, Format string
	// StorageAttribute is the attribute of the block that names the storage.
	StorageAttribute string
	// StorageDeclared is true if the configuration sets that attribute.
	StorageDeclared bool
	// Moves is true if the volume must be moved for that, and MayMove if an unknown value decides.
	Moves, MayMove bool
	// MovesOffline is true if the move is to wait until the guest is down.
	MovesOffline bool
	// GrowTo is the size in bytes to grow the volume to, or 0. MayGrow is true if the size is unknown.
	GrowTo  int64
	MayGrow bool

	// NeedsStop is true if the slot's volume can be replaced only while the guest is stopped. Queues is true
	// if the engine accepts the replacement at any time but applies it at the next boot.
	NeedsStop, Queues bool
}

func (v VolumeSpec) stays() bool { return v.Wanted != "" && v.Wanted == v.Current }

func (v VolumeSpec) attaches() bool { return v.Wanted != "" && v.Wanted != v.Current }

func (v VolumeSpec) changes() bool { return !v.stays() || v.Moves || v.GrowTo > 0 }

// DiffVolumes adds the changes that put the desired volume into each slot, and that detach or delete the
// volumes that leave their slots.
func (d *Draft) DiffVolumes(volumes []VolumeSpec) {
	d.volumes = volumes
	for _, v := range volumes {
		switch {
		case v.UnknownVolume != "":
			d.noteUnknownVolume(v)
		case v.attaches():
			d.attach(v)
		case v.Wanted == "":
			d.allocate(v)
		}
	}
	d.diffRemovals()
	for _, v := range volumes {
		if v.UnknownVolume == "" {
			d.moveAndGrow(v)
		}
	}
}

func (d *Draft) noteUnknownVolume(v VolumeSpec) {
	attribute := v.Label + "." + v.UnknownVolume
	if v.NeedsStop || v.Queues {
		d.MayRestart(attribute)
	}
	if v.Current != "" {
		d.May(effect.Detach, attribute)
	}
	if v.MayMove {
		d.May(effect.Migrate, attribute)
	}
	// The volume may be one that would otherwise be detached or deleted.
	d.unknownVolume = attribute
}

// put adds the edit that puts a volume into a slot. The options of the slot's current volume carry over.
func (d *Draft) put(v VolumeSpec, members Props, made func(*Guest) bool) *Edit {
	rules := d.Have.layout.Volumes
	edit := d.Edit(v.Slot)
	set := Props{}
	if v.Current != "" {
		base := d.Have
		if !base.Has(v.Slot) {
			base = base.Live()
		}
		maps.Copy(set, base.Props(v.Slot))
		maps.DeleteFunc(set, func(member, _ string) bool { return slices.Contains(rules.Describing, member) })
		edit.Warn(fmt.Sprintf("%s gets another volume in %s", d.Name, v.Label), d.whereItStays(v.Current))
	}
	maps.Copy(set, edit.Set)
	maps.Copy(set, members)
	edit.Set = set
	edit.Made = made
	edit.Offline = v.NeedsStop
	return edit.serve(v.Label)
}

func (d *Draft) allocate(v VolumeSpec) {
	edit := d.put(v, v.Allocation, func(g *Guest) bool {
		return g.volumeIn(v.Slot) != "" && g.volumeIn(v.Slot) != v.Current
	})
	if v.Lost {
		content := "empty"
		if v.FromImage {
			content = "a fresh copy of its image"
		}
		edit.Warn(fmt.Sprintf("%s has lost %s, which will be made again, %s", d.Name, v.Label, content),
			"Its volume was deleted. To keep its data, restore the volume into the slot before you apply.")
	}
	if v.Allocate == nil {
		return
	}
	d.Take(v.Slot)
	d.Add(Finish, Step{
		Name: "make " + v.Label, Attributes: edit.Attributes, Cost: d.Cost(edit), Notices: edit.Notices,
		Effects: edit.effects(d.Have),
		Run:     func(ctx context.Context, m *Machine) error { return v.Allocate(ctx, m, edit) },
	})
}

func (d *Draft) attach(v VolumeSpec) {
	member := d.Have.layout.Volumes.Member
	d.put(v, Props{member: v.Wanted}, func(g *Guest) bool { return g.volumeIn(v.Slot) == v.Wanted })
	if StorageOf(v.Wanted) == "" {
		return // A path of the node may be in several slots.
	}
	for _, other := range d.Have.SlotsOf(v.Wanted) {
		switch {
		case isUnused(other):
		case !d.declares(other):
			d.Remove(other, Label(d.Have.layout.Volumes.Block, other)).Offline = v.NeedsStop
		default:
			// That slot gets another volume later, but must release this one first.
			edit := &Edit{Key: other, Remove: true, Offline: v.NeedsStop}
			d.Add(Release, Step{
				Name: "detach " + other, Cost: offlineIf(v.NeedsStop), Effects: edit.effects(d.Have),
				Run: func(ctx context.Context, m *Machine) error { return m.Write(ctx, edit) },
			})
		}
	}
}

func offlineIf(needsStop bool) guest.Cost {
	if needsStop {
		return guest.Offline
	}
	return guest.Live
}

func (d *Draft) declares(slot string) bool {
	return slices.ContainsFunc(d.volumes, func(v VolumeSpec) bool { return v.Slot == slot })
}

// moveAndGrow adds the steps that move and resize a volume. If the volume is already in its slot, they run
// before the edits, since a queued edit would undo them. Otherwise they run after the volume is attached.
func (d *Draft) moveAndGrow(v VolumeSpec) {
	phase, cost := Prepare, guest.Live
	inPlace := v.Wanted != "" && d.Have.Live().volumeIn(v.Slot) == v.Wanted
	if !inPlace || !d.Have.Has(v.Slot) {
		phase = Finish
		cost = offlineIf(!inPlace && (v.NeedsStop || v.Queues))
	}
	moveCost := max(cost, d.Have.layout.Volumes.MoveCost(v.Slot), offlineIf(v.MovesOffline))
	attribute := v.Label + "." + v.StorageAttribute
	switch {
	case v.MayMove:
		d.May(effect.Migrate, attribute)
		if moveCost.NeedsRestart() {
			d.MayRestart(attribute)
		}
	case v.Moves:
		move := effect.Effect{
			Kind: effect.Migrate, ID: v.Wanted, Name: describeVolume(v.Slot, v.Wanted), Size: d.Have.Size(v.Slot),
			Reason: fmt.Sprintf("to storage %q", v.Storage),
		}
		d.Add(phase, Step{
			Name: fmt.Sprintf("move %s to storage %q", v.Label, v.Storage), Attributes: []string{attribute},
			Cost: moveCost, Effects: effect.List{move},
			Run: func(ctx context.Context, m *Machine) error { return m.moveVolume(ctx, v.Slot, v.Storage, v.Format) },
		})
	}
	switch {
	case v.MayGrow && cost.NeedsRestart():
		d.MayRestart(v.Label + ".size")
	case v.GrowTo > 0:
		d.Add(phase, Step{
			Name:       fmt.Sprintf("grow %s to %s", v.Label, attr.FormatSize(v.GrowTo)),
			Attributes: []string{v.Label + ".size"},
			Cost:       cost,
			Run:        func(ctx context.Context, m *Machine) error { return m.Grow(ctx, v.Slot, v.GrowTo) },
		})
	}
}

func (d *Draft) reuses(volume string) bool {
	return slices.ContainsFunc(d.volumes, func(v VolumeSpec) bool { return v.Wanted == volume })
}

// LeavingBlocks returns the prior blocks, by slot, whose volume no planned block has.
func (d *Draft) LeavingBlocks() map[string]tfvalue.Object {
	layout := d.Have.layout
	leaving := map[string]tfvalue.Object{}
	for i, prior := range d.Prior.Objects(layout.Volumes.Block) {
		slot := layout.Blocks[layout.Volumes.Block].Key(i, prior)
		volume := layout.Volumes.Of(prior)
		if volume != "" && !d.declares(slot) && !d.reuses(volume) {
			leaving[slot] = prior
		}
	}
	return leaving
}

// diffRemovals adds the deletion of, or a warning about, each volume that leaves its slot.
func (d *Draft) diffRemovals() {
	rules := d.Have.layout.Volumes
	leaving := d.LeavingBlocks()
	var deleted []string
	for _, slot := range slices.SortedFunc(maps.Keys(leaving), compareKeys) {
		volume := rules.Of(leaving[slot])
		switch unknown := cmp.Or(d.unknownBlocks[rules.Block], d.unknownVolume); {
		case !leaving[slot].Bool("delete_on_remove") || !d.Have.Owns(volume):
		case unknown != "":
			d.May(effect.DeleteData, unknown)
		case d.releases(volume):
			deleted = append(deleted, volume)
			d.deleteVolume(slot, volume)
		}
	}
	for _, edit := range d.Edits() {
		volume := d.Have.volumeIn(edit.Key)
		if edit.Remove && volume != "" && !d.reuses(volume) && !slices.Contains(deleted, volume) {
			summary := fmt.Sprintf("%s will have %s detached, and its data kept", d.Name, list(edit.Attributes))
			edit.Warn(summary, d.whereItStays(volume))
		}
	}
}

// releases reports whether the guest lists a volume, and will have it in no slot after the edits.
func (d *Draft) releases(volume string) bool {
	slots := d.Have.SlotsOf(volume)
	staysAttached := slices.ContainsFunc(slots, func(slot string) bool { return !isUnused(slot) && !d.Removes(slot) })
	return !staysAttached && len(slots)+len(d.Have.Live().SlotsOf(volume)) > 0
}

// deleteVolume adds the steps that delete a volume once the engine lists it as unused. They also apply if
// someone has already detached it.
func (d *Draft) deleteVolume(slot, volume string) {
	rules := d.Have.layout.Volumes
	live := d.Have.Live()
	label := Label(rules.Block, slot)
	needsStop := slices.ContainsFunc(live.SlotsOf(volume), func(slot string) bool {
		return !isUnused(slot) && rules.NeedsStopToLeave(live, slot)
	})
	d.Add(Release, Step{
		Name: "delete " + label,
		Run:  func(ctx context.Context, m *Machine) error { return m.checkDeletable(ctx, volume) },
	})
	d.Add(Discard, Step{
		Name: "delete " + label, Attributes: []string{label}, Cost: offlineIf(needsStop),
		Effects: effect.List{{
			Kind: effect.DeleteData, ID: volume, Name: describeVolume(slot, volume), Size: live.Size(slot),
		}},
		Notices: []guest.Notice{{
			Summary: fmt.Sprintf("%s will have %s deleted, with its data", d.Name, label),
			Detail:  fmt.Sprintf("Its block had delete_on_remove = true, so %s is not kept.", volume),
		}},
		Run: func(ctx context.Context, m *Machine) error { return m.deleteVolume(ctx, volume) },
	})
}

func (d *Draft) whereItStays(volume string) string {
	noun := d.Have.layout.Noun
	if !d.Have.Owns(volume) {
		return fmt.Sprintf("%s is not this %s's own, and stays where it is, also when the %[2]s is destroyed, "+
			"unless a resource of its own is replaced or destroyed.", volume, noun)
	}
	return fmt.Sprintf("%s stays on its storage as an unused disk of the %s. Proxmox VE frees every volume named "+
		"with the %[2]s's id when the %[2]s is destroyed, this one too. To have a declared one deleted now, "+
		"apply delete_on_remove = true before removing its block.", volume, noun)
}

// storageTargets maps each storage in use to the storage that its volumes should have after a migration. A
// storage maps to another only if all its volumes move there, since it may not exist on the new node.
func (d *Draft) storageTargets() map[string]string {
	targets := map[string]string{}
	for _, v := range d.volumes {
		switch from := StorageOf(v.Wanted); {
		case from == "" || !v.stays() || !d.Have.Owns(v.Wanted):
		case v.Moves && (targets[from] == "" || targets[from] == v.Storage):
			targets[from] = v.Storage
		default:
			targets[from] = from
		}
	}
	return targets
}

// changesDisks reports whether the change set may change what a destroy would delete or detach.
func (d *Draft) changesDisks() bool {
	guestChanges := d.Migrates() || d.Converts() || d.Record.FailedCreate != nil || len(d.Have.Pending) > 0
	volumesChange := d.DisksChange || slices.ContainsFunc(d.volumes, VolumeSpec.changes)
	return guestChanges || volumesChange || len(d.Ordered().Effects()) > 0
}

// protectDisks keeps a CD or cloud-init drive out of a slot that holds a disk, unless the same plan removes
// that disk's block.
func (d *Draft) protectDisks() {
	for _, edit := range d.Edits() {
		volume := d.Have.volumeIn(edit.Key)
		if volume == "" || edit.Remove || d.declares(edit.Key) || !edit.replacesVolume(d.Have) {
			continue
		}
		_, leaves := d.LeavingBlocks()[edit.Key]
		if leaves && slices.Contains(d.Record.Declared, edit.Key) || d.reuses(volume) {
			edit.Warn(fmt.Sprintf("%s will have the disk in %s detached", d.Name, edit.Key), d.whereItStays(volume))
			continue
		}
		d.Take(edit.Key)
		summary := fmt.Sprintf("%s has a disk in %s, where %s is to go", d.Name, edit.Key, list(edit.Attributes))
		detail := fmt.Sprintf("A drive never takes the place of a disk. Set its interface to a free slot, or move %s "+
			"out of %s.", volume, edit.Key)
		// If someone has put the disk in the drive's place, an error would block a destroy too.
		applied := d.Applied()
		d.RefuseEdit(!applied.Has(edit.Key) || applied.volumeIn(edit.Key) != "", summary, detail)
	}
}
