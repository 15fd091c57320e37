package vm

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

const rollbackName = "rollback_on_failure"

// formerVM is what a rollback returns to. The former boot disk is known by its mark.
type formerVM struct {
	// Settings holds the former value of each setting that is being changed, in MessagePack.
	Settings map[string][]byte `json:"settings,omitempty"`
	Host     string            `json:"host,omitempty"`
	Disks    []Disk            `json:"disks,omitempty"`
	NICs     []NIC             `json:"nics,omitempty"`
}

// rememberFormer records what the guest runs with. What an unfinished earlier apply has recorded stays.
func (m *Machine) rememberFormer() error {
	if m.private.Former == nil {
		m.private.Former = &formerVM{
			Host: m.have.Host, Disks: slices.Clone(m.have.Disks), NICs: slices.Clone(m.have.NICs),
		}
	}
	changed, _ := changedSettings(m.have, m.want)
	values, err := encodeSettings(m.have, slices.AppendSeq(settingNames(changed), maps.Keys(m.have.Running)))
	if err != nil {
		return err
	}
	for name, value := range m.private.BeforeKill {
		// Only someone else can have changed a setting that the configuration omits.
		if !m.config.Null(name) {
			values[name] = value
		}
	}
	maps.Copy(values, m.private.Former.Settings)
	m.private.Former.Settings, m.private.BeforeKill = values, nil
	return nil
}

// rememberBeforeKill keeps the settings that a refresh is about to overwrite, if it finds a restart unfinished.
// After a killed run, they are the only record of what the guest ran with.
func (m *Machine) rememberBeforeKill(before *privateState, refreshed tfvalue.Object) error {
	if !before.Seen || !m.Status().Interrupted() {
		m.private.BeforeKill = nil
		return nil
	}
	var names []string
	for _, s := range settings() {
		if !tfvalue.Equal(m.prior[s.Name], refreshed[s.Name]) {
			names = append(names, s.Name)
		}
	}
	values, err := encodeSettings(fromState(m.prior, m.prior, before), names)
	if err != nil {
		return err
	}
	maps.Copy(values, m.private.BeforeKill)
	m.private.BeforeKill = values
	return nil
}

// encodeSettings returns the values that a VM runs with, as [formerVM] holds them.
func encodeSettings(vm VM, names []string) (map[string][]byte, error) {
	values := map[string][]byte{}
	for _, name := range names {
		s, value := settingNamed(name), vm.current(name)
		switch {
		case name == initializationBlock && value.IsKnown() && !tfvalue.Empty(value):
			value = s.Value(withoutSecrets(vm.Settings.Object(name)))
		case tfvalue.Known(value):
		case s.Type.Is(tftypes.String) && s.Codec == "":
			value = tfvalue.String("") // Only this clears a value.
		default:
			continue
		}
		encoded, err := tfprotov6.NewDynamicValue(s.Type, value)
		if err != nil {
			return nil, err
		}
		values[name] = encoded.MsgPack
	}
	return values, nil
}

// noteMade records a disk or a NIC that this apply has made. It is safe to call from steps that run concurrently.
func (m *Machine) noteMade(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.made = append(m.made, id)
}

// allowMade returns a context in which what this apply has made may be deleted again.
func (m *Machine) allowMade(ctx context.Context) context.Context {
	for _, id := range m.made {
		ctx = effect.AllowOwn(ctx, id)
	}
	return ctx
}

// UndoSteps implements [guest.Applier].
func (m *Machine) UndoSteps(ctx context.Context) (steps, error) {
	m.mayHaveChanged = true
	if err := m.reloadWhenStable(ctx, true); err != nil {
		return nil, err
	}
	former := *m.private.Former
	want := Desired{Name: m.want.Name, Settings: tfvalue.Object{}, Secrets: dueSecrets(m.prior, nil, m.planned, m.private)}
	for name, data := range former.Settings {
		// A value fails to decode only if another release has changed the attribute's type since.
		if value, err := (tfprotov6.DynamicValue{MsgPack: data}).Unmarshal(settingNamed(name).Type); err == nil {
			want.Settings[name] = value
		}
	}
	ctx = m.allowMade(ctx)
	removals, restorations := m.undoDiskSteps(ctx, former.Disks)
	configuring := settingSteps(m.have, want)
	if dropsController(m.have, want) {
		configuring, restorations = restorations, configuring
	}
	all := slices.Concat(removals, configuring, restorations, m.undoNICSteps(ctx, former.NICs), m.undoRebuildSteps())
	if len(all) == 0 {
		return nil, nil
	}
	begin := step{Name: "roll it back", Run: func(_ context.Context, m *Machine) (err error) {
		if m.want.Host.Set && former.Host != "" {
			m.want.Host.Value = former.Host
		}
		password := secretValue(passwordField, m.prior, m.config)
		m.initialization, err = completeInitialization(m.observed.current, want, password)
		return err
	}}
	end := step{Name: "roll it back", Run: func(_ context.Context, m *Machine) error {
		m.restoreKeys(former)
		m.private.Former, m.rolledBack = nil, true
		return nil
	}}
	return slices.Concat(steps{begin}, all, catchUpSteps(m.have, want, configuring), steps{end}), nil
}

// undoRebuildSteps returns the steps that go back to the last good boot disk, and delete the new one.
func (m *Machine) undoRebuildSteps() steps {
	fallback := findFallback(m.private.Disks)
	if fallback == nil {
		return nil
	}
	origin := fallback.Mark.Origin
	return steps{{
		Name: "put its former boot disk back",
		Run:  func(ctx context.Context, m *Machine) error { return m.swapBootDisk(ctx, origin, DiskSpec{}) },
	}, {
		Name: "delete the boot disk that failed", Last: true,
		Run: func(ctx context.Context, m *Machine) error { return m.finishRebuild(ctx) },
	}}
}

// undoDiskSteps returns the steps that take new disks away, and those that put the others back as they were.
// A disk cannot shrink, and one that the guard does not let go is unplugged.
func (m *Machine) undoDiskSteps(ctx context.Context, former []Disk) (removals, restorations steps) {
	inRebuild := func(d Disk) bool {
		return m.have.isRebuilding() && (d.Bootable || d.Mark.Origin != "") ||
			d.Mark.Origin != "" && findDisk(former, d.ID) == nil
	}
	for _, d := range disksWhere(m.have.Disks, func(d Disk) bool { return d.Key != "" && !inRebuild(d) }) {
		if before := findDisk(former, d.ID); before == nil || before.Presence != attached {
			removals = append(removals, m.takeAwaySteps(ctx, d)...)
		} else if d.Bootable && !before.Bootable {
			// The boot flag must be free before another disk can have it.
			removals = append(removals, attachmentStep(d, before.Attachment, m.have, d.Key))
		}
	}
	for _, before := range disksWhere(former, func(d Disk) bool { return d.Presence == attached && !inRebuild(d) }) {
		now := findDisk(m.have.Disks, before.ID)
		switch {
		case now == nil && before.Key != "":
			restorations = append(restorations, reattachStep(before))
			continue
		case now == nil || now.Presence != attached:
			continue
		case now.Attachment != before.Attachment:
			restorations = append(restorations, attachmentStep(*now, before.Attachment, m.have, before.Alias))
		}
		w := DiskSpec{Alias: some(before.Alias)}
		if effect.Check(ctx, effect.Migrate, before.ID) == nil {
			w.Domain = some(before.Domain)
		}
		for _, s := range updateDiskSteps("disk "+before.String(), *now, w) {
			s.Last = true // The guest need not wait for this.
			restorations = append(restorations, s)
		}
	}
	return removals, restorations
}

// reattachStep returns the step that attaches a former disk again, unless it is gone or another VM has it.
func reattachStep(d Disk) step {
	return step{Name: "attach " + diskPath(d.Key) + " again", Run: func(ctx context.Context, m *Machine) error {
		users, err := m.client.OtherDiskUsers(ctx, d.ID, "")
		if err != nil || users.Any() && !d.Shareable {
			return engine.IgnoreNotFound(err)
		}
		m.saveDisk(d, detached)
		return m.attachDisk(ctx, d, DiskSpec{}, true)
	}}
}

// takeAwaySteps returns the step that takes a disk which the failed change has added away from the guest.
func (m *Machine) takeAwaySteps(ctx context.Context, d Disk) steps {
	s := step{Name: "take disk " + d.String() + " away"}
	switch {
	case slices.Contains(m.made, d.ID):
		s.Run = func(ctx context.Context, m *Machine) error { return m.deleteDisk(m.allowMade(ctx), d) }
	case d.Presence != attached:
		return nil
	case !d.Owned && effect.Check(ctx, effect.Detach, d.ID) == nil:
		s.Run = func(ctx context.Context, m *Machine) error { return m.detachDisk(ctx, d) }
	case d.Active || d.Bootable:
		s = attachmentStep(d, Attachment{Interface: d.Interface, ReadOnly: d.ReadOnly}, m.have, d.Key)
	default:
		return nil
	}
	return steps{s}
}

// undoNICSteps returns the steps that put the NICs back. A new one that the guard does not let go is unplugged.
func (m *Machine) undoNICSteps(ctx context.Context, former []NIC) steps {
	var removals, restorations steps
	update := func(name string, n NIC, w NICSpec) steps {
		if !w.differs(name, n) {
			return nil
		}
		return steps{updateNICStep(name, n, Desired{NICs: map[string]NICSpec{name: w}})}
	}
	for _, n := range m.have.NICs {
		switch {
		case n.Key == "" || n.Deleted || slices.ContainsFunc(former, func(old NIC) bool { return old.ID == n.ID }):
		case effect.Check(ctx, effect.Detach, n.ID) == nil:
			s := nicBinding{}.removeStep(n, m.want)
			remove := s.Run
			s.Run = func(ctx context.Context, m *Machine) error { return remove(m.allowMade(ctx), m) }
			removals = append(removals, s)
		default:
			removals = append(removals, update(n.Name, n, NICSpec{Plugged: some(false)})...)
		}
	}
	for _, before := range former {
		w := NICSpec{
			Profile: some(before.Profile), Interface: some(before.Interface), MAC: some(before.MAC),
			Plugged: some(before.Plugged), Linked: some(before.Linked),
		}
		switch now := find(m.have.NICs, func(n NIC) bool { return n.ID == before.ID && !n.Deleted }); {
		case before.Deleted:
		case now != nil:
			restorations = append(restorations, update(before.Name, *now, w)...)
		case before.Key != "":
			restorations = append(restorations, nicBinding{}.addStep(before.Name, w))
		}
	}
	return append(removals, restorations...)
}

// restoreKeys gives the devices the keys that they had before the failed change.
func (m *Machine) restoreKeys(former formerVM) {
	for i, d := range m.private.Disks {
		if before := findDisk(former.Disks, d.ID); before != nil && !d.Spare {
			m.private.Disks[i].Key, m.private.Disks[i].Provenance = before.Key, before.Provenance
		}
	}
	for i, n := range m.private.NICs {
		if before := find(former.NICs, func(old NIC) bool { return old.MAC == n.MAC }); before != nil {
			m.private.NICs[i].Key = before.Key
		}
	}
}

// rollbackEffects lists what a rollback would delete or detach, other than what the apply itself makes.
func (p *plan) rollbackEffects(result *guest.Plan[*Machine]) effect.List {
	if !p.want.RollsBack || result.Power == guest.Stopped {
		return nil
	}
	var effects effect.List
	if target := p.rebuild.target; p.have.isRebuilding() && target != nil && !target.Mark.Fallback {
		effects = append(effects, target.effect(effect.DeleteData))
	}
	mayRestart := p.planned.Unknown("restart_count")
	for _, key := range declaredKeys(p.want.Disks) {
		id := p.want.Disks[key].DiskID
		if id.given() && findDisk(p.have.Disks, id.Value) == nil && (result.RestartPlanned || mayRestart) {
			effects = append(effects, effect.Effect{
				Kind: effect.Detach, ID: id.Value, Name: diskPath(key), Possible: id.Unknown || mayRestart,
			})
		}
	}
	for i := range effects {
		effects[i].Reason = rollbackName + ", if it does not come back"
		effects[i].Possible = effects[i].Possible || p.planned.Unknown(rollbackName) || result.PowerUnknown != ""
	}
	return effects
}
