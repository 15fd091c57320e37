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
// converted to it, and [ChangeSet.DiffVolumes] derives the edits, steps, effects and warnings.
type VolumeSpec struct {
	// Label names the slot's block in messages.
	Slot, Label string
	// Current is the volume in the slot, and Desired is the one that should be there before any move.
	// Desired is "" if the volume must be created.
	Current, Desired string
	// UnknownVolume names an attribute whose unknown value may select another volume, or is "".
	UnknownVolume string

	// Allocation holds the fields that make a new volume.
	Allocation Props
	// Lost is true if the slot had a volume that someone deleted. FromImage is true if the new one is not empty.
	Lost, FromImage bool
	// Allocate, if set, makes the volume by other means than a write of the settings.
	Allocate func(ctx context.Context, m *Machine, edit *Edit) error

	// Storage and Format are where the volume should end up. Format may be "".
	Storage, Format string
	// StorageAttribute is the attribute of the block that names the storage.
	StorageAttribute string
	// StorageDeclared is true if the configuration sets that attribute.
	StorageDeclared bool
	// Moves is true if the volume must be moved for that, and MayMove if an unknown value decides.
	Moves, MayMove bool
	// MovesOffline is true if the move must wait until the guest is down.
	MovesOffline bool
	// GrowTo is the size in bytes to grow the volume to, or 0. MayGrow is true if the size is unknown.
	GrowTo  int64
	MayGrow bool

	// NeedsStop is true if the slot's volume can be replaced only while the guest is stopped. Queues is true
	// if the engine accepts the replacement at any time but applies it at the next boot.
	NeedsStop, Queues bool
}

func (v VolumeSpec) stays() bool { return v.Desired != "" && v.Desired == v.Current }

func (v VolumeSpec) attaches() bool { return v.Desired != "" && v.Desired != v.Current }

func (v VolumeSpec) changes() bool { return !v.stays() || v.Moves || v.GrowTo > 0 }

// DiffVolumes adds the changes that put the desired volume into each slot, and that detach or delete the
// volumes that leave their slots.
func (cs *ChangeSet) DiffVolumes(volumes []VolumeSpec) {
	cs.volumes = volumes
	for _, v := range volumes {
		switch {
		case v.UnknownVolume != "":
			cs.noteUnknownVolume(v)
		case v.attaches():
			cs.attach(v)
		case v.Desired == "":
			cs.allocate(v)
		}
	}
	cs.diffRemovals()
	for _, v := range volumes {
		if v.UnknownVolume == "" {
			cs.moveAndGrow(v)
		}
	}
}

func (cs *ChangeSet) noteUnknownVolume(v VolumeSpec) {
	attribute := v.Label + "." + v.UnknownVolume
	if v.NeedsStop || v.Queues {
		cs.MayRestart(attribute)
	}
	if v.Current != "" {
		cs.MayCause(effect.Detach, attribute)
	}
	if v.MayMove {
		cs.MayCause(effect.Migrate, attribute)
	}
	// The volume may be one that would otherwise be detached or deleted.
	cs.unknownVolume = attribute
}

// put adds the edit that puts a volume into a slot. The options of the slot's current volume carry over.
func (cs *ChangeSet) put(v VolumeSpec, fields Props, exists func(*Guest) bool) *Edit {
	rules := cs.Current.layout.Volumes
	edit := cs.Edit(v.Slot)
	set := Props{}
	if v.Current != "" {
		base := cs.Current
		if !base.Has(v.Slot) {
			base = base.Live()
		}
		maps.Copy(set, base.Props(v.Slot))
		maps.DeleteFunc(set, func(field, _ string) bool { return slices.Contains(rules.VolumeFields, field) })
		edit.Warn(fmt.Sprintf("%s gets another volume in %s", cs.Name, v.Label), cs.explainKeptVolume(v.Current))
	}
	maps.Copy(set, edit.Set)
	maps.Copy(set, fields)
	edit.Set = set
	edit.Exists = exists
	edit.Offline = v.NeedsStop
	return edit.addAttribute(v.Label)
}

func (cs *ChangeSet) allocate(v VolumeSpec) {
	edit := cs.put(v, v.Allocation, func(g *Guest) bool {
		return g.volumeIn(v.Slot) != "" && g.volumeIn(v.Slot) != v.Current
	})
	if v.Lost {
		content := "empty"
		if v.FromImage {
			content = "a fresh copy of its image"
		}
		edit.Warn(fmt.Sprintf("%s has lost %s, which will be made again, %s", cs.Name, v.Label, content),
			"Its volume was deleted. To keep its data, restore the volume into the slot before you apply.")
	}
	if v.Allocate == nil {
		return
	}
	cs.Withdraw(v.Slot)
	cs.Add(Finish, Step{
		Name: "make " + v.Label, Attributes: edit.Attributes, Cost: cs.Cost(edit), Notices: edit.Notices,
		Effects: edit.effects(cs.Current),
		Run:     func(ctx context.Context, m *Machine) error { return v.Allocate(ctx, m, edit) },
	})
}

func (cs *ChangeSet) attach(v VolumeSpec) {
	field := cs.Current.layout.Volumes.Field
	cs.put(v, Props{field: v.Desired}, func(g *Guest) bool { return g.volumeIn(v.Slot) == v.Desired })
	if StorageOf(v.Desired) == "" {
		return // A path of the node may be in several slots.
	}
	for _, other := range cs.Current.SlotsOf(v.Desired) {
		switch {
		case isUnused(other):
		case !cs.declares(other):
			cs.Remove(other, Label(cs.Current.layout.Volumes.Block, other)).Offline = v.NeedsStop
		default:
			// That slot gets another volume later, but must release this one first.
			edit := &Edit{Key: other, Remove: true, Offline: v.NeedsStop}
			cs.Add(Release, Step{
				Name: "detach " + other, Cost: offlineIf(v.NeedsStop), Effects: edit.effects(cs.Current),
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

func (cs *ChangeSet) declares(slot string) bool {
	return slices.ContainsFunc(cs.volumes, func(v VolumeSpec) bool { return v.Slot == slot })
}

// moveAndGrow adds the steps that move and resize a volume. If the volume is already in its slot, they run
// before the edits, since a queued edit would undo them. Otherwise they run after the volume is attached.
func (cs *ChangeSet) moveAndGrow(v VolumeSpec) {
	phase, cost := Prepare, guest.Live
	inPlace := v.Desired != "" && cs.Current.Live().volumeIn(v.Slot) == v.Desired
	if !inPlace || !cs.Current.Has(v.Slot) {
		phase = Finish
		cost = offlineIf(!inPlace && (v.NeedsStop || v.Queues))
	}
	moveCost := max(cost, cs.Current.layout.Volumes.MoveCost(v.Slot), offlineIf(v.MovesOffline))
	attribute := v.Label + "." + v.StorageAttribute
	switch {
	case v.MayMove:
		cs.MayCause(effect.Migrate, attribute)
		if moveCost.NeedsRestart() {
			cs.MayRestart(attribute)
		}
	case v.Moves:
		move := effect.Effect{
			Kind: effect.Migrate, ID: v.Desired, Name: describeVolume(v.Slot, v.Desired), Size: cs.Current.Size(v.Slot),
			Reason: fmt.Sprintf("to storage %q", v.Storage),
		}
		var notInSnapshot []string
		isEdit := StorageOf(cs.Applied().volumeIn(v.Slot)) != v.Storage
		if isEdit && cs.Current.Owns(v.Desired) && !cs.Migrates() {
			notInSnapshot = []string{v.Desired}
		}
		cs.Add(phase, Step{
			Name: fmt.Sprintf("move %s to storage %q", v.Label, v.Storage), Attributes: []string{attribute},
			Cost: moveCost, Effects: effect.List{move}, NotInSnapshot: notInSnapshot,
			Run: func(ctx context.Context, m *Machine) error { return m.moveVolume(ctx, v.Slot, v.Storage, v.Format) },
		})
	}
	switch {
	case v.MayGrow && cost.NeedsRestart():
		cs.MayRestart(v.Label + ".size")
	case v.GrowTo > 0:
		cs.Add(phase, Step{
			Name:       fmt.Sprintf("grow %s to %s", v.Label, attr.FormatSize(v.GrowTo)),
			Attributes: []string{v.Label + ".size"},
			Cost:       cost,
			Run:        func(ctx context.Context, m *Machine) error { return m.Grow(ctx, v.Slot, v.GrowTo) },
		})
	}
}

func (cs *ChangeSet) reuses(volume string) bool {
	return slices.ContainsFunc(cs.volumes, func(v VolumeSpec) bool { return v.Desired == volume })
}

// LeavingBlocks returns the prior blocks, by slot, whose volume no planned block has.
func (cs *ChangeSet) LeavingBlocks() map[string]tfvalue.Object {
	layout := cs.Current.layout
	leaving := map[string]tfvalue.Object{}
	for i, prior := range cs.Prior.Objects(layout.Volumes.Block) {
		slot := layout.Blocks[layout.Volumes.Block].Key(i, prior)
		volume := layout.Volumes.VolumeOf(prior)
		if volume != "" && !cs.declares(slot) && !cs.reuses(volume) {
			leaving[slot] = prior
		}
	}
	return leaving
}

// diffRemovals adds the deletion of, or a warning about, each volume that leaves its slot.
func (cs *ChangeSet) diffRemovals() {
	rules := cs.Current.layout.Volumes
	leaving := cs.LeavingBlocks()
	var deleted []string
	for _, slot := range slices.SortedFunc(maps.Keys(leaving), compareKeys) {
		volume := rules.VolumeOf(leaving[slot])
		switch unknown := cmp.Or(cs.unknownBlocks[rules.Block], cs.unknownVolume); {
		case !leaving[slot].Bool("delete_on_remove") || !cs.Current.Owns(volume):
		case unknown != "":
			cs.MayCause(effect.DeleteData, unknown)
		case cs.releases(volume):
			deleted = append(deleted, volume)
			cs.deleteVolume(slot, volume)
		}
	}
	for _, edit := range cs.Edits() {
		volume := cs.Current.volumeIn(edit.Key)
		if edit.Remove && volume != "" && !cs.reuses(volume) && !slices.Contains(deleted, volume) {
			summary := fmt.Sprintf("%s will have %s detached, and its data kept", cs.Name, joinNames(edit.Attributes))
			edit.Warn(summary, cs.explainKeptVolume(volume))
		}
	}
}

// releases reports whether the guest lists a volume, and will have it in no slot after the edits.
func (cs *ChangeSet) releases(volume string) bool {
	slots := cs.Current.SlotsOf(volume)
	staysAttached := slices.ContainsFunc(slots, func(slot string) bool { return !isUnused(slot) && !cs.Removes(slot) })
	return !staysAttached && len(slots)+len(cs.Current.Live().SlotsOf(volume)) > 0
}

// deleteVolume adds the steps that delete a volume once the engine lists it as unused. They also apply if
// someone has already detached it.
func (cs *ChangeSet) deleteVolume(slot, volume string) {
	rules := cs.Current.layout.Volumes
	live := cs.Current.Live()
	label := Label(rules.Block, slot)
	needsStop := slices.ContainsFunc(live.SlotsOf(volume), func(slot string) bool {
		return !isUnused(slot) && rules.NeedsStopToLeave(live, slot)
	})
	cs.Add(Release, Step{
		Name: "delete " + label,
		Run:  func(ctx context.Context, m *Machine) error { return m.checkDeletable(ctx, volume) },
	})
	// A rollback needs the volume. A migration could rename it, so that it would not be found afterwards.
	waits := cs.MayRollBack() && !cs.Migrates()
	cs.Add(Discard, Step{Attributes: []string{label}, Cost: offlineIf(needsStop)})
	cs.Add(Discard, Step{
		Name: "delete " + label, Attributes: []string{label}, Cost: offlineIf(needsStop),
		AfterReady: waits, NotInSnapshot: []string{volume},
		Effects: effect.List{{
			Kind: effect.DeleteData, ID: volume, Name: describeVolume(slot, volume), Size: live.Size(slot),
		}},
		Notices: []guest.Notice{{
			Summary: fmt.Sprintf("%s will have %s deleted, with its data", cs.Name, label),
			Detail:  fmt.Sprintf("Its block had delete_on_remove = true, so %s is not kept.", volume),
		}},
		Run: func(ctx context.Context, m *Machine) error { return m.deleteVolume(ctx, volume) },
	})
}

func (cs *ChangeSet) explainKeptVolume(volume string) string {
	noun := cs.Current.layout.Noun
	if !cs.Current.Owns(volume) {
		return fmt.Sprintf("%s is not this %s's own, and stays where it is, also when the %[2]s is destroyed, "+
			"unless a resource of its own is replaced or destroyed.", volume, noun)
	}
	return fmt.Sprintf("%s stays on its storage as an unused disk of the %s. Proxmox VE frees every volume named "+
		"with the %[2]s's id when the %[2]s is destroyed, this one too. To have a declared one deleted now, "+
		"apply delete_on_remove = true before removing its block.", volume, noun)
}

// storageTargets maps each storage in use to the storage that its volumes should have after a migration. A
// storage maps to another only if all its volumes move there, since it may not exist on the new node.
func (cs *ChangeSet) storageTargets() map[string]string {
	targets := map[string]string{}
	for _, v := range cs.volumes {
		switch from := StorageOf(v.Desired); {
		case from == "" || !v.stays() || !cs.Current.Owns(v.Desired):
		case v.Moves && (targets[from] == "" || targets[from] == v.Storage):
			targets[from] = v.Storage
		default:
			targets[from] = from
		}
	}
	return targets
}

// changesDisks reports whether the change set may change what a destroy would delete or detach.
func (cs *ChangeSet) changesDisks() bool {
	guestChanges := cs.Migrates() || cs.BecomesTemplate() || len(cs.Current.Pending) > 0
	volumesChange := cs.DisksChange || cs.PrivateState.FailedCreate != nil ||
		slices.ContainsFunc(cs.volumes, VolumeSpec.changes)
	return guestChanges || volumesChange || len(cs.Steps().Effects()) > 0
}

// protectDisks keeps a CD or cloud-init drive out of a slot that holds a disk, unless the same plan removes
// that disk's block.
func (cs *ChangeSet) protectDisks() {
	for _, edit := range cs.Edits() {
		volume := cs.Current.volumeIn(edit.Key)
		if volume == "" || edit.Remove || cs.declares(edit.Key) || !edit.replacesVolume(cs.Current) {
			continue
		}
		_, leaves := cs.LeavingBlocks()[edit.Key]
		if leaves && slices.Contains(cs.PrivateState.Declared, edit.Key) || cs.reuses(volume) {
			edit.Warn(fmt.Sprintf("%s will have the disk in %s detached", cs.Name, edit.Key), cs.explainKeptVolume(volume))
			continue
		}
		cs.Withdraw(edit.Key)
		summary := fmt.Sprintf("%s has a disk in %s, where %s is to go", cs.Name, edit.Key, joinNames(edit.Attributes))
		detail := fmt.Sprintf("A drive never takes the place of a disk. Set its interface to a free slot, or move %s "+
			"out of %s.", volume, edit.Key)
		// If someone has put the disk in the drive's place, an error would block a destroy too.
		applied := cs.Applied()
		cs.RefuseEdit(!applied.Has(edit.Key) || applied.volumeIn(edit.Key) != "", summary, detail)
	}
}
