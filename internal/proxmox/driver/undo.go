package driver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
)

// RollbackAttribute says whether a restart that fails is rolled back.
const RollbackAttribute = "rollback_on_failure"

// MayRollBack reports whether a failed restart would be rolled back, which needs all that the guest has now.
func (d Desired) MayRollBack() bool {
	return d.Prior != nil && (d.Values.Bool(RollbackAttribute) || d.Values.Unknown(RollbackAttribute))
}

// Undo is a rollback while its steps are being worked out.
type Undo struct {
	// Changes are those of the update that failed, and Now is the guest after them.
	Changes *ChangeSet
	Now     *Guest
	// Settings holds the text to write to each key, or "" to remove the key.
	Settings Settings
	// Steps run after those writes.
	Steps []Step
}

// touchedKeys lists the keys that the change set or the next boot may change.
func (cs *ChangeSet) touchedKeys() []string {
	// The engine edits the boot order and the machine version along with other keys, and steps swap CD images.
	keys := slices.Concat([]string{"boot", "machine"}, slices.Collect(maps.Keys(cs.Current.Pending)),
		cs.Current.Keys(func(g *Guest, key string) bool { return g.Text(key, "media") == "cdrom" }))
	for _, edit := range cs.Edits() {
		keys = append(keys, edit.Key)
	}
	for _, v := range cs.volumes {
		if !v.stays() {
			keys = append(keys, v.Slot)
		}
	}
	return keys
}

// formerSettings returns what the keys that a restart changes held while the guest last ran well.
func (m *Machine) formerSettings(cs *ChangeSet) Settings {
	current := cs.Current
	former := Settings{}
	for _, key := range cs.touchedKeys() {
		former[key] = current.Live().Settings[key]
	}
	if current.Interrupted && m.PrivateState.Former == nil {
		// A killed run has recorded nothing, so its changes are found by comparing with the last apply.
		applied := current.clone()
		applied.Settings, applied.Pending = merged(m.PrivateState.Applied, nil), nil
		for _, key := range Diff(m.guestType, applied, cs.Desired).touchedKeys() {
			if _, pending := current.Pending[key]; !pending {
				former[key] = applied.Settings[key]
			}
		}
	}
	return merged(former, m.PrivateState.Former)
}

// announceUndo adds what a rollback would detach or delete, other than the volumes that this apply makes.
func (m *Machine) announceUndo(plan *guest.Plan[*Machine], cs *ChangeSet) {
	certain := plan.RestartPlanned || cs.Current.Interrupted || plan.Rebuild != nil && !plan.Rebuild.Possible
	mayRestart := plan.Values.Unknown("restart_count") || plan.Rebuild != nil
	if !cs.MayRollBack() || plan.Power == guest.Stopped || !certain && !mayRestart {
		return
	}
	for _, e := range m.undoEffects(cs) {
		e.Reason = RollbackAttribute + ", if it does not come back"
		e.Possible = e.Possible || !certain || cs.Values.Unknown(RollbackAttribute) || plan.PowerUnknown != ""
		plan.Effects = append(plan.Effects, e)
	}
}

func (m *Machine) undoEffects(cs *ChangeSet) effect.List {
	current := cs.Current
	var effects effect.List
	if r := cs.rebuild; r != nil {
		if r.former != "" {
			effects = r.effects(current, effect.DeleteData, r.boot)
		}
		if !r.returns() {
			effects = append(effects, r.effects(current, effect.DeleteData, r.next)...)
		}
	}
	former := m.formerSettings(cs)
	for _, key := range slices.SortedFunc(maps.Keys(former), compareKeys) {
		if current.Interrupted || current.Live().Settings[key] != current.Settings[key] {
			effects = append(effects, undoEdit(key, former[key]).effects(current)...)
		}
		if IsNIC(current, key) && cs.Creates(key) {
			effects = append(effects, undoEdit(key, former[key]).effects(cs.After())...)
		}
	}
	for _, v := range cs.volumes {
		switch {
		case v.UnknownVolume != "":
			effects = append(effects, effect.Effect{Kind: effect.Detach, Possible: true})
		case v.attaches():
			name := describeVolume(v.Slot, v.Desired)
			effects = append(effects, effect.Effect{Kind: effect.Detach, ID: v.Desired, Name: name})
		}
	}
	if len(cs.unknownBlocks) > 0 {
		effects = append(effects, effect.Effect{Kind: effect.Detach, Possible: true})
	}
	return effects
}

func undoEdit(key, text string) *Edit {
	return &Edit{Key: key, Attributes: []string{key}, Set: Props{WholeValue: text}, Remove: text == ""}
}

// UndoSteps implements [guest.Applier].
func (m *Machine) UndoSteps(ctx context.Context) (guest.Steps[*Machine], error) {
	m.Invalidate()
	now, err := m.ReadGuest(ctx)
	if err != nil {
		return nil, err
	}
	cs := m.changes
	undo := &Undo{Changes: cs, Now: now, Settings: merged(m.PrivateState.Former, nil)}
	for key := range undo.Settings {
		if now.layout.Volumes.Holds(m.layout.NewGuest(m.ID, undo.Settings), key) && undo.Settings[key] != "" {
			m.chooseVolume(ctx, undo, key)
		}
	}
	if r := cs.rebuild; r != nil && r.boot != "" {
		r.undo(undo)
	}
	m.guestType.CompleteUndo(ctx, m, undo)
	if cs.pool() != cs.Current.Pool {
		undo.Steps = append(undo.Steps, Step{Name: "change its pool back", Run: func(ctx context.Context, m *Machine) error {
			return m.setPool(ctx, cs.Current.Pool)
		}})
	}
	return m.stepsOf(ctx, undo), nil
}

// chooseVolume decides which volume a slot gets back. One that has moved or grown since stays as it is now.
func (m *Machine) chooseVolume(ctx context.Context, undo *Undo, slot string) {
	now := undo.Now
	volume := m.layout.NewGuest(m.ID, undo.Settings).volumeIn(slot)
	moved := now.Node != undo.Changes.Current.Node ||
		slices.ContainsFunc(undo.Changes.volumes, func(v VolumeSpec) bool { return v.Slot == slot && v.Moves })
	available := now.slotOf(volume) != "" || StorageOf(volume) == ""
	if !available && !now.Owns(volume) {
		_, available, _ = m.Client.Volume(ctx, m.Node, volume) // What cannot be found is not attached.
	}
	switch {
	case now.volumeIn(slot) != "" && (now.volumeIn(slot) == volume || moved || !available):
		undo.useVolume(slot, now.Props(slot))
	case !available:
		delete(undo.Settings, slot)
	}
}

// useVolume gives a slot's former options the volume that these fields describe.
func (u *Undo) useVolume(slot string, fields Props) {
	layout := u.Now.layout
	set := Props{}
	for _, field := range layout.Volumes.VolumeFields {
		set[field] = fields[field]
	}
	// The text is the engine's own, so it parses.
	u.Settings[slot], _ = layout.merge(slot, cmp.Or(u.Settings[slot], u.Now.Settings[slot]), set)
}

// undo brings the last good boot disk back, and deletes the new one once the VM runs again.
func (r *rebuild) undo(undo *Undo) {
	switch found := undo.Now.rebuildVolumes(r.Slot); {
	case found.former != "":
		undo.useVolume(r.Slot, Props{"file": found.former})
	case undo.Now.HasUnfinishedRebuild():
		undo.useVolume(r.Slot, undo.Now.Props(r.Slot))
	default:
		return
	}
	undo.Steps = append(undo.Steps, Step{Name: "delete the boot disk that failed", Last: true, Run: r.abandon})
}

// stepsOf returns the steps of a rollback. A device that cannot be taken off the guest stays, with a warning.
func (m *Machine) stepsOf(ctx context.Context, undo *Undo) guest.Steps[*Machine] {
	now := undo.Now
	var removals, settings, order, protection []*Edit
	for _, key := range slices.SortedFunc(maps.Keys(undo.Settings), compareKeys) {
		edit := undoEdit(key, undo.Settings[key])
		isForbidden := func(e effect.Effect) bool { return effect.Check(m.allowNew(ctx, now), e.Kind, e.ID) != nil }
		isDrive := now.volumeIn(key) != "" || now.Text(key, "media") == "cdrom"
		switch {
		case m.layout.equal(key, undo.Settings[key], now.Settings[key]) && key != "boot":
		case slices.ContainsFunc(edit.effects(now), isForbidden), edit.Remove && isDrive && now.Is("protection"):
			generic.Warn(ctx, fmt.Sprintf("%s keeps %s in its rollback", m.Name, key),
				"It is protected, or the plan did not announce that this device would be detached.")
		case key == "boot":
			order = append(order, edit)
		case key == "protection":
			protection = append(protection, edit)
		case edit.Remove:
			removals = append(removals, edit)
		default:
			settings = append(settings, edit)
		}
	}
	sameOrder := len(order) == 0 || undo.Settings["boot"] == now.Settings["boot"]
	if len(removals)+len(settings)+len(protection)+len(undo.Steps) == 0 && sameOrder {
		return nil
	}
	putBack := Step{Name: "put its former settings back", Run: func(ctx context.Context, m *Machine) error {
		// The engine edits the boot order as devices come and go, so that is written last.
		for _, edits := range [][]*Edit{removals, settings, order} {
			if err := m.Write(m.allowNew(ctx, now), edits...); err != nil {
				return err
			}
		}
		m.noteSetAside(ctx, now, removals)
		m.PrivateState.Former = nil
		return nil
	}}
	protect := Step{Name: "protect it again", Last: true, Run: func(ctx context.Context, m *Machine) error {
		return m.Write(ctx, protection...)
	}}
	release := Step{Name: "end the error state of its HA resource", Run: leaveHAError}
	return slices.Concat([]Step{putBack}, undo.Steps, []Step{release, protect})
}

// leaveHAError disables an HA resource whose start has failed. Until then, the HA manager takes no other request.
func leaveHAError(ctx context.Context, m *Machine) error {
	if !m.managedByHA {
		return nil
	}
	sid := map[engine.Kind]string{engine.QEMU: "vm:", engine.LXC: "ct:"}[m.layout.Kind] + formatID(m.ID)
	disable := api.PutClusterHaResource(sid, api.PutClusterHaResourceParams{State: new("disabled")})
	sent := false
	return m.Timeouts.Start.Run(transport.Repeatable(ctx), func(ctx context.Context) error {
		return wait.Until(ctx, "the HA manager to disable it", func(ctx context.Context) (bool, error) {
			status, err := m.readLiveStatus(ctx)
			if err == nil && status.HAState == "error" && !sent {
				sent = true
				err = m.Client.Run(ctx, disable.Call)
			}
			return status.HAState != "error", err
		})
	})
}

// allowNew returns a context in which the disks that this apply has made may be taken off the guest.
func (m *Machine) allowNew(ctx context.Context, now *Guest) context.Context {
	for _, v := range m.changes.volumes {
		if volume := now.volumeIn(v.Slot); v.Desired == "" && volume != "" && m.observed.slotOf(volume) == "" {
			ctx = effect.AllowOwn(ctx, volume)
		}
	}
	return m.allowMade(ctx)
}

// noteSetAside records the new disks that a rollback has detached. The guest may have written to them, so they
// are kept for the next attempt.
func (m *Machine) noteSetAside(ctx context.Context, before *Guest, removals []*Edit) {
	for _, edit := range removals {
		if volume := before.volumeIn(edit.Key); before.Owns(volume) {
			m.PrivateState.SetAside = merged(m.PrivateState.SetAside, Settings{edit.Key: volume})
			generic.Warn(ctx, fmt.Sprintf("%s had %s detached in its rollback", m.Name, describeVolume(edit.Key, volume)),
				"It stays as an unused disk, and returns to its slot when the change is applied again.")
		}
	}
}

// SetAsideFrom returns the unused volume that a rollback took out of a slot, or "".
func (r *PrivateState) SetAsideFrom(current *Guest, slot string) string {
	if volume := r.SetAside[slot]; isUnused(current.slotOf(volume)) && current.noteOn(volume).Role == "" {
		return volume
	}
	return ""
}
