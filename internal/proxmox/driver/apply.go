package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

// Observe implements [guest.Applier].
func (m *Machine) Observe(ctx context.Context) (err error) {
	destroying := m.input.Planned == nil
	if destroying {
		_, err = m.awaitUnlocked(ctx)
	} else {
		m.support, err = m.layout.Type.Support(ctx, m.Client)
	}
	if err != nil {
		return err
	}
	m.observed, err = m.find(ctx, true)
	if err != nil {
		return err
	}
	m.resolveOwners(ctx, m.observed)
	_, err = m.readLiveStatus(ctx)
	return err
}

var errHibernated = errors.New("it is hibernated, and Proxmox VE takes no change until it runs again. " +
	"Resume it, or set started = true")

// Steps implements [guest.Applier]. It diffs against the guest that the plan saw, so that apply runs the steps
// that were planned. Each step writes only what it changes, which preserves later changes by others.
func (m *Machine) Steps(ctx context.Context) (guest.Steps[*Machine], error) {
	if m.input.Prior == nil {
		return m.createSteps()
	}
	if m.changes != nil {
		return m.changes.Steps(), nil
	}
	cs := Diff(m.guestType, m.PrivateState.LastRead, m.desired(m.Values))
	if caughtUp := cs.withVolumesInPlace(m.observed); caughtUp != nil {
		cs = Diff(m.guestType, caughtUp, m.desired(m.Values))
	}
	if changed := cs.changedSlots(m.observed); len(changed) > 0 {
		return nil, guest.ChangedSincePlan(joinNames(changed))
	}
	if m.power == Hibernated && (len(cs.Edits()) > 0 || cs.Migrates()) && !m.Values.Bool("started") {
		return nil, errHibernated
	}
	if cs.needsNode() {
		var err error
		if cs.chosenNode, err = m.chooseNode(ctx, cs); err != nil {
			return nil, err
		}
	}
	m.changes = cs
	if cs.MayRollBack() {
		m.PrivateState.Former = m.formerSettings(cs)
	}
	return cs.Steps(), m.checkRequirements(cs)
}

func (m *Machine) checkRequirements(cs *ChangeSet) error {
	for _, requirement := range cs.Requirements {
		if err := requirement.Check(m.Client); err != nil {
			return fmt.Errorf("%s: %w", requirement.Attribute, err)
		}
	}
	return nil
}

// withVolumesInPlace returns a copy of the guest that the plan saw, updated with the slots that have received
// their planned volume since. It returns nil if there are none. This happens when a proxmox_disk moves earlier
// in the same apply.
func (cs *ChangeSet) withVolumesInPlace(now *Guest) *Guest {
	var caughtUp *Guest
	for _, v := range cs.volumes {
		if !v.attaches() || now.volumeIn(v.Slot) != v.Desired || now.Live().volumeIn(v.Slot) != v.Desired {
			continue
		}
		if caughtUp == nil {
			caughtUp = cs.Current.clone()
		}
		caughtUp.Settings[v.Slot] = now.Settings[v.Slot]
	}
	return caughtUp
}

// changedSlots lists the slots that the change set writes and whose device was replaced after the plan.
func (cs *ChangeSet) changedSlots(now *Guest) []string {
	var slots []string
	for _, edit := range cs.Edits() {
		slots = append(slots, edit.Key)
	}
	for _, v := range cs.volumes {
		if v.changes() {
			slots = append(slots, v.Slot)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(slots))), func(slot string) bool {
		device := now.deviceIn(slot)
		return device == "" || device == cs.Current.deviceIn(slot) || device == cs.Current.Live().deviceIn(slot)
	})
}

// deviceIn returns the volume or MAC address that identifies the device in a slot, or "".
func (g *Guest) deviceIn(slot string) string {
	if IsNIC(g, slot) {
		return strings.ToUpper(g.Text(slot, "macaddr") + g.Text(slot, "hwaddr"))
	}
	return g.volumeIn(slot)
}

// ReadBack implements [guest.Applier].
func (m *Machine) ReadBack(ctx context.Context, succeeded bool) (guest.Result, error) {
	if !succeeded {
		m.Invalidate()
	}
	if m.input.Prior == nil {
		return m.readBackCreate(ctx, succeeded)
	}
	m.PrivateState.Unfinished = true
	current, err := m.readAfterApply(ctx)
	if err != nil {
		return guest.Result{}, err
	}
	if succeeded || !current.Interrupted && !m.stopped {
		m.PrivateState.Former = nil
	}
	if !succeeded {
		return guest.Result{Values: m.stateAfterFailure(ctx, current)}, nil
	}
	m.warnOfQueued(current)
	return m.stateAfterSuccess(ctx, current), nil
}

func (m *Machine) readAfterApply(ctx context.Context) (*Guest, error) {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return nil, err
	}
	current.Power = m.power
	m.resolveOwners(ctx, current)
	m.recordIdentity(current)
	m.PrivateState.recordRead(current)
	return current, nil
}

func (m *Machine) stateAfterSuccess(ctx context.Context, current *Guest) guest.Result {
	private := m.PrivateState
	planned := m.Values
	current.Pool = planned.String("pool_id")
	private.Applied = current.Settings
	private.DeclaredNode = cmp.Or(planned.String("node_name"), current.Node)
	private.Confirmed = true
	private.Unfinished = false
	private.FailedCreate = nil
	private.SeenNotes = current.Notes
	private.SetAside = nil
	private.recordDeclared(current, planned)
	values := m.layout.state(reader{guest: current, private: private}, planned)
	values[identityAttribute] = m.identity.value()
	if slices.ContainsFunc(m.guestType.AddressAttributes(), planned.Unknown) {
		m.guestType.ReadAddresses(ctx, m, current, values)
	}
	return guest.Result{
		Values:      values,
		NotTaken:    m.notTaken(current),
		WhyNotTaken: "Proxmox VE rewrites some values without a word, or someone changed it meanwhile.",
	}
}

// notTaken lists the attributes that were written but still differ from the plan.
func (m *Machine) notTaken(current *Guest) []string {
	var written []string
	for _, edit := range m.changes.Edits() {
		if edit.Exists == nil && !edit.Remove {
			written = append(written, edit.Attributes...)
		}
	}
	if len(written) == 0 {
		return nil
	}
	again := newChangeSet(current, m.desired(m.Values))
	again.compare(m.layout.attributes, scope{base: current}, m.Values, m.Values)
	var left []string
	for _, edit := range again.Edits() {
		left = append(left, edit.Attributes...)
	}
	return slices.DeleteFunc(left, func(attribute string) bool { return !slices.Contains(written, attribute) })
}

// stateAfterFailure returns the prior state, refreshed, so that the next plan shows what is left.
func (m *Machine) stateAfterFailure(ctx context.Context, current *Guest) tfvalue.Object {
	_, _ = m.readLiveStatus(ctx) // If this fails, the last known power state is used.
	current.Power = m.power
	current.Pool = m.changes.Current.Pool
	current.Missing = m.changes.Current.Missing
	values := m.layout.state(reader{guest: current, private: m.PrivateState}, m.withMadeDevices(current))
	values[identityAttribute] = m.identity.value()
	return values
}

// withMadeDevices returns the prior state plus a block for each device that the failed update created. Without
// their blocks, those devices would count as added by hand.
func (m *Machine) withMadeDevices(current *Guest) tfvalue.Object {
	values := maps.Clone(m.input.Prior)
	for i := range m.layout.attributes {
		a := &m.layout.attributes[i]
		if !a.rule.Exclusive {
			continue
		}
		blocks := values.Objects(a.Name)
		for position, block := range m.Values.Objects(a.Name) {
			slot := a.rule.Key(position, block)
			if a.rule.holds(current, slot) && !m.changes.Current.Has(slot) && !slices.Contains(m.PrivateState.Declared, slot) {
				m.PrivateState.Declared = append(m.PrivateState.Declared, slot)
				blocks = append(blocks, block)
			}
		}
		values[a.Name] = a.Value(blocks...)
	}
	return values
}

// warnOfQueued warns about edits that the plan expected to apply live but that the engine queued.
func (m *Machine) warnOfQueued(current *Guest) {
	restartPlanned := len(m.changes.Steps().Restarting()) > 0
	if queued := current.queued(m.changes.Edits()); len(queued) > 0 && !restartPlanned && !m.stopped {
		m.input.Diagnostics.AddWarning(fmt.Sprintf("%s has changes that wait for a restart: %s", m.Name, joinNames(queued)),
			"The engine could not make them while it runs. The plan announced no restart, so they are pending.")
	}
}

// AddressWait implements [guest.PowerSwitch].
func (m *Machine) AddressWait(ctx context.Context) (*guest.AddressWait, error) {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return nil, err
	}
	return m.guestType.AddressWait(m, current), nil
}

// NewAddressWait returns a wait for the address families that a block's ipv4 and ipv6 attributes select.
func NewAddressWait(families tfvalue.Object, ask func(context.Context) ([]string, error)) *guest.AddressWait {
	return &guest.AddressWait{
		IPv4: families.Bool("ipv4"),
		IPv6: families.Bool("ipv6"),
		Ask: func(ctx context.Context) ([]string, error) {
			addresses, err := ask(ctx)
			return addresses, cannotAskIfForbidden(err)
		},
	}
}

func joinNames(items []string) string { return strings.Join(items, ", ") }
