package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
)

// BootDisk is a VM's boot disk, and what a plan wants it to be made from. Its zero value stands for none.
type BootDisk struct {
	// Slot holds the disk, and Cause is the attribute that names its origin.
	Slot, Cause string
	// Origin and PriorOrigin identify the planned origin and the one in state. Either is "" if there is none.
	Origin, PriorOrigin string
	// Unknown is true if the origin is known only after apply.
	Unknown bool
	// Image is the origin if that is a file. Otherwise the origin is the source in the clone block.
	Image string
	// Storage, Format and Size describe a new disk. Format may be "", and Size is a minimum in bytes.
	Storage, Format string
	Size            int64
	// FormatDeclared is false if Format is only that of the present disk.
	FormatDeclared bool
}

// Rebuilds reports whether another origin gives the guest a new boot disk. While a former boot disk is kept, it
// does whatever on_origin_change says, so that reverting the whole configuration brings that disk back.
func (d Desired) Rebuilds(current *Guest) bool {
	return d.Prior != nil && (guest.Rebuilds(d.Values) || current.findNote(hasRole(roleTrial)).Role != "")
}

func hasRole(role DiskRole) func(DiskNote) bool {
	return func(note DiskNote) bool { return note.Role == role }
}

// presentOrigin returns the hash of what the boot disk was made from. State lags behind a rebuild that an apply
// did not see to its end.
func (b BootDisk) presentOrigin(current *Guest, private *PrivateState) string {
	note := current.noteOn(current.volumeIn(b.Slot))
	if note.Role == "" || note.Role == roleBoot && slices.Contains(private.SeenNotes, note) {
		return noteHash(b.PriorOrigin)
	}
	return note.Origin
}

// Changes reports whether the boot disk will or may be replaced. An origin that state lacks is only recorded.
func (b BootDisk) Changes(current *Guest, desired Desired) bool {
	if b.Slot == "" || b.PriorOrigin == "" || !desired.Rebuilds(current) {
		return false
	}
	return b.Unknown || b.Origin != "" && noteHash(b.Origin) != b.presentOrigin(current, desired.PrivateState)
}

// IsEdit reports whether the configuration names another origin than state does.
func (b BootDisk) IsEdit() bool { return b.Origin != b.PriorOrigin }

// warnOfKeptBootDisk warns if the user may expect a rebuild, and there is none.
func (m *Machine) warnOfKeptBootDisk(ctx context.Context, p *Plan) {
	boot := p.BootDisk
	if boot.Slot == "" || boot.Origin == "" || !guest.Rebuilds(p.Values) || boot.Changes(p.Current, p.Desired) {
		return
	}
	warn := func(summary, detail string) {
		m.input.Diagnostics.AddWarning(m.Name+" keeps its boot disk, although "+summary, detail)
	}
	const sameName = "on_origin_change compares ids and not content, and %s stays the same. " +
		"If this is a new image, the VM does not get it. %s"
	file := cmp.Or(OVAOf(boot.Image), boot.Image)
	switch {
	case boot.PriorOrigin == "" && p.PrivateState.Confirmed:
		warn("it gets a "+boot.Cause, "State does not say what the disk was made from, so this origin is only recorded. "+
			"The next change of it replaces the disk.")
	case boot.PriorOrigin == "", !m.input.Configured, !m.Client.IsWritten(cmp.Or(file, boot.Origin)):
	case file != "":
		// A file that is not there is only being put back, as when a rollout is reverted.
		if found, _ := m.Client.HasFile(ctx, p.Current.Node, file); found {
			warn(file+" is replaced", fmt.Sprintf(sameName, boot.Cause, "Give each image a file_name of its own."))
		}
	case m.ReadSource(ctx) != nil:
		warn("VM "+boot.Origin+" is replaced",
			fmt.Sprintf(sameName, boot.Cause, "Give each version of the template a vm_id of its own."))
	}
}

// HasUnfinishedRebuild reports whether an earlier rebuild has left something to delete or to confirm.
func (g *Guest) HasUnfinishedRebuild() bool {
	unfinished := g.findNote(func(note DiskNote) bool { return note.Role != roleBoot })
	return unfinished.Role != "" || len(g.Keys((*Guest).IsBeingPrepared)) > 0
}

// HasLeftovers reports whether an earlier rebuild has left something that can go before the VM is ready.
func (b BootDisk) HasLeftovers(current *Guest) bool {
	found := current.rebuildVolumes(b.Slot)
	return current.HasUnfinishedRebuild() && (found.former == "" || len(found.spare)+len(current.helperEffects()) > 0)
}

// rebuildVolumes are the volumes that have a part in a rebuild.
type rebuildVolumes struct {
	// boot is in the boot disk's slot. former is the last good boot disk, if boot is on trial.
	boot, former string
	// spare lists the volumes that were prepared or tried, and are not in use.
	spare []string
}

func (g *Guest) rebuildVolumes(bootSlot string) rebuildVolumes {
	found := rebuildVolumes{boot: g.volumeIn(bootSlot)}
	// Unless the boot disk has a note too, someone has rearranged the disks, and a detached one may be needed.
	bootRole := g.noteOn(found.boot).Role
	for _, slot := range g.Keys(g.layout.Volumes.Holds) {
		volume := g.volumeIn(slot)
		switch role := g.noteOn(volume).Role; {
		case !isUnused(slot) && !g.IsBeingPrepared(slot), slot == bootSlot, slices.Contains(found.spare, volume):
		case role == roleFormer && bootRole == roleTrial:
			found.former = volume
		case role == rolePrepared, role == roleTrial && bootRole != "":
			found.spare = append(found.spare, volume)
		}
	}
	return found
}

// rebuild is the part of a change set that replaces the boot disk, or finishes an earlier replacement.
type rebuild struct {
	BootDisk
	rebuildVolumes
	// present is the hash of the boot disk's origin.
	present string
	// announced is nil unless the boot disk will or may be replaced.
	announced *guest.Rebuild
	// next is the volume that becomes the boot disk. It is "" until that has been made.
	next string
}

// returns reports whether the former boot disk is the one that is wanted.
func (r *rebuild) returns() bool { return r.next != "" && r.next == r.former }

// DiffBootDisk adds the steps of a rebuild, and those that are left of an earlier one.
func (cs *ChangeSet) DiffBootDisk(boot BootDisk) {
	current := cs.Current
	r := &rebuild{BootDisk: boot, rebuildVolumes: current.rebuildVolumes(boot.Slot)}
	r.present = boot.presentOrigin(current, cs.PrivateState)
	r.spare = slices.DeleteFunc(r.spare, cs.reuses)
	cs.rebuild = r
	switch changes := boot.Changes(current, cs.Desired); {
	case cs.Prior == nil:
	case changes:
		cs.diffRebuild(r)
	case !current.HasUnfinishedRebuild():
	case cs.staysProtected():
		cs.Notice(cs.Name+" keeps what an unfinished rebuild left",
			"Proxmox VE deletes no disk while protection is on. Set protection = false for one apply.")
	default:
		cs.Add(Discard, cs.tidyStep(r))
		cs.Add(Finish, cs.finishStep(r, r.former))
	}
}

func (cs *ChangeSet) staysProtected() bool {
	return cs.Current.Is("protection") && cs.After().Is("protection") && !cs.Values.Unknown("protection")
}

func (cs *ChangeSet) diffRebuild(r *rebuild) {
	current := cs.Current
	if obstacle := cs.rebuildObstacle(r); obstacle != "" && !r.Unknown {
		cs.RefuseEdit(r.IsEdit(), fmt.Sprintf("%s cannot get a rebuild for its new %s", cs.Name, r.Cause), obstacle)
		return
	}
	for _, volume := range append(slices.Clone(r.spare), r.former) {
		note := current.noteOn(volume)
		fits := current.hasVolumeOn(current.slotOf(volume), r.Storage, r.Format) && note.Role != roleTrial
		if !r.Unknown && fits && note.Origin == noteHash(r.Origin) {
			r.next = volume
		}
	}
	r.spare = slices.DeleteFunc(r.spare, func(volume string) bool { return volume == r.next })
	r.announced = &guest.Rebuild{Cause: r.Cause, OldDisk: describeVolume(r.Slot, r.boot), Possible: r.Unknown}
	cs.DisksChange = true

	tidy := cs.tidyStep(r)
	tidy.Prepares = true
	if edit := cs.edits["protection"]; edit != nil && current.Is("protection") && cs.Changes("protection") {
		// Protection would keep the new disk in its spare slot.
		lift := func(ctx context.Context, m *Machine) error { return m.Write(ctx, edit) }
		cs.Add(Release, Step{Name: "change protection", Prepares: true, Run: lift})
	}
	prepare := Step{Name: "make its new boot disk", Prepares: true, Run: r.prepare}
	for _, slot := range current.Keys((*Guest).IsBeingPrepared) {
		if volume := current.volumeIn(slot); volume == r.next || r.Unknown {
			prepare.Effects = append(prepare.Effects, r.effects(current, effect.Detach, volume)...)
		}
	}
	cs.Add(Release, tidy)
	cs.Add(Release, prepare)

	swap := Step{Name: "swap its boot disk", Attributes: []string{r.Cause}, Cost: guest.Offline, Run: r.swap}
	if current.Interrupted {
		// The deletion, which covers this, is left out if the VM is not to run.
		swap.Effects = r.effects(current, effect.Detach, r.boot)
	}
	if r.Unknown {
		cs.MayRestart(r.Cause)
		swap.Attributes = nil
	}
	cs.Add(Finish, swap)
	finish := cs.finishStep(r, r.boot, r.former)
	finish.Attributes = swap.Attributes
	if !r.Unknown {
		finish.NotInSnapshot = []string{r.boot}
	}
	cs.Add(Finish, finish)
}

// slotOf returns the first key that names a volume, or "".
func (g *Guest) slotOf(volume string) string { return append(g.SlotsOf(volume), "")[0] }

// rebuildObstacle says why the boot disk cannot be replaced and what to do, or returns "".
func (cs *ChangeSet) rebuildObstacle(r *rebuild) string {
	const first = " Apply that first, with the former origin."
	current := cs.Current
	switch {
	case r.boot == "":
		return fmt.Sprintf("Its boot disk is missing from %s, and must be back.", r.Slot) + first
	case !current.Owns(r.boot):
		return fmt.Sprintf("Its boot disk %s is not its own, and a rebuild would delete it. Give the VM a boot disk "+
			"of its own, or add the origin to lifecycle.ignore_changes.", r.boot)
	case slices.ContainsFunc(cs.volumes, func(v VolumeSpec) bool { return v.Slot == r.Slot && !v.stays() }),
		cs.Removes(r.Slot), current.Live().volumeIn(r.Slot) != r.boot:
		return fmt.Sprintf("The disk in %s is also to be removed or exchanged.", r.Slot) + first
	case current.Is("template") || cs.Values.Bool("template"):
		return "A template is never started, and its disks are read-only. Leave on_origin_change out, and replace it."
	case cs.staysProtected():
		return "Proxmox VE deletes no disk while protection is on. Set protection = false for this apply, " +
			"and back to true afterwards, which needs no restart."
	case cs.Migrates() && len(cs.migrationUnknowns()) == 0:
		return "It is also to move to another node, which can rename its volumes." + first
	}
	return ""
}

// effects returns an effect on each of the volumes, leaving out "".
func (r *rebuild) effects(g *Guest, kind effect.Kind, volumes ...string) effect.List {
	var effects effect.List
	for _, volume := range volumes {
		if volume != "" {
			e := g.volumeEffect(kind, g.slotOf(volume))
			e.Reason = r.Cause
			e.Possible = r.announced != nil && r.Unknown
			effects = append(effects, e)
		}
	}
	return effects
}

// tidyStep deletes what earlier attempts made and nothing needs.
func (cs *ChangeSet) tidyStep(r *rebuild) Step {
	step := Step{
		Name:    "delete what an earlier rebuild left",
		Effects: slices.Concat(r.effects(cs.Current, effect.DeleteData, r.spare...), cs.Current.helperEffects()),
		Run: func(ctx context.Context, m *Machine) error {
			if err := m.deleteHelper(ctx); err != nil {
				return err
			}
			// The new disk may get the name of one that is deleted, so none is deleted twice.
			spare := r.spare
			r.spare = nil
			return m.discardVolumes(ctx, spare...)
		},
	}
	if names := effectNames(step.Effects); names != "" {
		step.Notices = []guest.Notice{{
			Summary: cs.Name + " will have what an unfinished rebuild left deleted",
			Detail:  "It does not use " + names + ".",
		}}
	}
	return step
}

func effectNames(effects effect.List) string {
	names := make([]string, len(effects))
	for i, e := range effects {
		names[i] = e.Name
	}
	return joinNames(names)
}

// finishStep deletes the boot disks that the VM has had, and records that the present one is good.
func (cs *ChangeSet) finishStep(r *rebuild, old ...string) Step {
	old = slices.DeleteFunc(old, func(volume string) bool {
		return volume == "" || volume == r.next || volume != r.boot && cs.reuses(volume)
	})
	step := Step{
		Name: "delete its former boot disk", AfterReady: len(old) > 0,
		Effects: r.effects(cs.Current, effect.DeleteData, old...),
		Run: func(ctx context.Context, m *Machine) error {
			if err := m.discardVolumes(ctx, old...); err != nil {
				return err
			}
			return r.settleNotes(ctx, m)
		},
	}
	if slices.Contains(old, r.former) {
		step.Notices = []guest.Notice{{
			Summary: fmt.Sprintf("%s will have its former boot disk %s deleted, to finish a rebuild", cs.Name, r.former),
			Detail:  "An earlier apply gave it a new boot disk. The former one is deleted once the VM is ready.",
		}}
	}
	return step
}

// MakesBootDisk reports whether a rebuild has yet to copy its origin.
func (cs *ChangeSet) MakesBootDisk() bool {
	return cs.rebuild.announced != nil && cs.rebuild.next == ""
}
