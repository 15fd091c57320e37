package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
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
	_, err = m.status(ctx)
	return err
}

var errHibernated = errors.New("it is hibernated, and Proxmox VE takes no change until it runs again. " +
	"Resume it, or set started = true")

// Steps implements [guest.Applier]. It diffs against the guest that the plan saw, so that apply runs the steps
// that were planned. Each step writes only what it changes, which preserves later changes by others.
func (m *Machine) Steps(context.Context) (guest.Steps[*Machine], error) {
	if m.input.Prior == nil {
		return m.createSteps()
	}
	if m.draft != nil {
		return m.draft.Ordered(), nil
	}
	d := Steps(m.overlay, m.Record.Seen, m.want(m.Values))
	if caughtUp := d.withVolumesInPlace(m.observed); caughtUp != nil {
		d = Steps(m.overlay, caughtUp, m.want(m.Values))
	}
	if changed := d.changedSlots(m.observed); len(changed) > 0 {
		return nil, guest.ChangedSincePlan(list(changed))
	}
	if m.power == Hibernated && len(d.Edits()) > 0 && !m.Values.Bool("started") {
		return nil, errHibernated
	}
	m.draft = d
	return d.Ordered(), m.checkNeeds(d)
}

func (m *Machine) checkNeeds(d *Draft) error {
	for _, need := range d.Needs {
		if err := need.Check(m.Client); err != nil {
			return fmt.Errorf("%s: %w", need.Attribute, err)
		}
	}
	return nil
}

// withVolumesInPlace returns a copy of the guest that the plan saw, updated with the slots that have received
// their planned volume since. It returns nil if there are none. This happens when a proxmox_disk moves earlier
// in the same apply.
func (d *Draft) withVolumesInPlace(now *Guest) *Guest {
	var caughtUp *Guest
	for _, v := range d.volumes {
		if !v.attaches() || now.volumeIn(v.Slot) != v.Wanted || now.Live().volumeIn(v.Slot) != v.Wanted {
			continue
		}
		if caughtUp == nil {
			caughtUp = d.Have.clone()
		}
		caughtUp.Config[v.Slot] = now.Config[v.Slot]
	}
	return caughtUp
}

// changedSlots lists the slots that the change set writes and whose device was replaced after the plan.
func (d *Draft) changedSlots(now *Guest) []string {
	var slots []string
	for _, edit := range d.Edits() {
		slots = append(slots, edit.Key)
	}
	for _, v := range d.volumes {
		if v.changes() {
			slots = append(slots, v.Slot)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(slots))), func(slot string) bool {
		device := now.deviceIn(slot)
		return device == "" || device == d.Have.deviceIn(slot) || device == d.Have.Live().deviceIn(slot)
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
		m.Forget()
	}
	if m.input.Prior == nil {
		return m.readBackCreate(ctx, succeeded)
	}
	m.Record.Unfinished = true
	have, err := m.readAfterApply(ctx)
	if err != nil {
		return guest.Result{}, err
	}
	if !succeeded {
		return guest.Result{Values: m.stateAfterFailure(ctx, have)}, nil
	}
	m.warnOfQueued(have)
	return m.stateAfterSuccess(ctx, have), nil
}

func (m *Machine) readAfterApply(ctx context.Context) (*Guest, error) {
	have, err := m.Have(ctx)
	if err != nil {
		return nil, err
	}
	have.Power = m.power
	m.resolveOwners(ctx, have)
	m.recognise(have)
	m.Record.see(have)
	return have, nil
}

func (m *Machine) stateAfterSuccess(ctx context.Context, have *Guest) guest.Result {
	record := m.Record
	planned := m.Values
	have.Pool = planned.String("pool_id")
	record.Applied = have.Config
	record.Home = planned.String("node_name")
	record.Confirmed = true
	record.Unfinished = false
	record.FailedCreate = nil
	record.declare(have, planned)
	values := m.layout.state(reader{guest: have, record: record}, planned)
	values[identityAttribute] = m.identity.value()
	if slices.ContainsFunc(m.overlay.AddressAttributes(), planned.Unknown) {
		m.overlay.Addresses(ctx, m, have, values)
	}
	return guest.Result{
		Values:      values,
		NotTaken:    m.notTaken(have),
		WhyNotTaken: "Proxmox VE rewrites some values without a word, or someone changed it meanwhile.",
	}
}

// notTaken lists the attributes that were written but still differ from the plan.
func (m *Machine) notTaken(have *Guest) []string {
	var written []string
	for _, edit := range m.draft.Edits() {
		if edit.Made == nil && !edit.Remove {
			written = append(written, edit.Attributes...)
		}
	}
	if len(written) == 0 {
		return nil
	}
	again := newDraft(have, m.want(m.Values))
	again.compare(m.layout.attributes, scope{base: have}, m.Values, m.Values)
	var left []string
	for _, edit := range again.Edits() {
		left = append(left, edit.Attributes...)
	}
	return slices.DeleteFunc(left, func(attribute string) bool { return !slices.Contains(written, attribute) })
}

// stateAfterFailure returns the prior state, refreshed, so that the next plan shows what is left.
func (m *Machine) stateAfterFailure(ctx context.Context, have *Guest) tfvalue.Object {
	_, _ = m.status(ctx) // If this fails, the last known power state is used.
	have.Power = m.power
	have.Pool = m.draft.Have.Pool
	have.Missing = m.draft.Have.Missing
	values := m.layout.state(reader{guest: have, record: m.Record}, m.withMadeDevices(have))
	values[identityAttribute] = m.identity.value()
	return values
}

// withMadeDevices returns the prior state plus a block for each device that the failed update created. Without
// their blocks, those devices would count as added by hand.
func (m *Machine) withMadeDevices(have *Guest) tfvalue.Object {
	values := maps.Clone(m.input.Prior)
	for i := range m.layout.attributes {
		a := &m.layout.attributes[i]
		if !a.rule.Exclusive {
			continue
		}
		blocks := values.Objects(a.Name)
		for position, block := range m.Values.Objects(a.Name) {
			slot := a.rule.Key(position, block)
			if a.rule.holds(have, slot) && !m.draft.Have.Has(slot) && !slices.Contains(m.Record.Declared, slot) {
				m.Record.Declared = append(m.Record.Declared, slot)
				blocks = append(blocks, block)
			}
		}
		values[a.Name] = a.Value(blocks...)
	}
	return values
}

// warnOfQueued warns about edits that the plan expected to apply live but that the engine queued.
func (m *Machine) warnOfQueued(have *Guest) {
	foreseen := len(m.draft.Ordered().Restarting()) > 0
	if queued := have.queued(m.draft.Edits()); len(queued) > 0 && !foreseen && !m.stopped {
		m.input.Diagnostics.AddWarning(fmt.Sprintf("%s has changes that wait for a restart: %s", m.Name, list(queued)),
			"The engine could not make them while it runs. The plan announced no restart, so they are pending.")
	}
}

// AddressWait implements [guest.PowerSwitch].
func (m *Machine) AddressWait(ctx context.Context) (*guest.AddressWait, error) {
	have, err := m.Have(ctx)
	if err != nil {
		return nil, err
	}
	return m.overlay.AddressWait(m, have), nil
}

// NewAddressWait returns a wait for the address families that a block's ipv4 and ipv6 attributes select.
func NewAddressWait(families tfvalue.Object, ask func(context.Context) ([]string, error)) *guest.AddressWait {
	return &guest.AddressWait{
		IPv4: families.Bool("ipv4"),
		IPv6: families.Bool("ipv6"),
		Ask: func(ctx context.Context) ([]string, error) {
			addresses, err := ask(ctx)
			if errors.Is(err, engine.ErrPermission) {
				err = fmt.Errorf("%w: %w", guest.ErrCannotAsk, err)
			}
			return addresses, err
		},
	}
}

func list(items []string) string { return strings.Join(items, ", ") }
