package vm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
)

// Observe implements [guest.Applier]. It locks the VM against other resources of this run until Close.
func (m *Machine) Observe(ctx context.Context) error {
	unlock, err := m.client.Lock(ctx, m.id)
	if err != nil {
		return err
	}
	m.unlock = unlock
	destroying := m.config == nil
	stopping := destroying || m.announces(effect.Restart) || m.announces(effect.Stop)
	if err := m.reloadWhenStable(ctx, stopping); err != nil {
		return err
	}
	if destroying {
		return nil
	}
	m.want.Restarts = m.announces(effect.Restart)
	if err := m.checkNotInPreview(ctx, m.have, m.want, m.want.Restarts); err != nil {
		return err
	}
	if m.announces(effect.Rollback) {
		if err := m.rememberFormer(); err != nil {
			return err
		}
	}
	return m.checkPlanHolds()
}

func (m *Machine) announces(kind effect.Kind) bool {
	return len(effect.Planned(m.planned).OfKind(kind)) > 0
}

// checkPlanHolds returns an error if a key would now get a different disk than the plan showed. If the plan
// left a missing device alone because of ignore_changes, it makes the apply do the same.
func (m *Machine) checkPlanHolds() error {
	for key := range m.want.NICs {
		if tfvalue.AsObject(m.planned.Object("nics")[key]).Null("id") {
			m.want.NICs[key] = NICSpec{Ignored: true}
		}
	}
	bound, err := bindDisks(m.have, m.want)
	for _, key := range bound.keys {
		switch entry := tfvalue.AsObject(m.planned.Object("disks")[key]); {
		case entry.Null("id"), m.want.Disks[key].Ignored:
			m.want.Disks[key] = DiskSpec{Ignored: true}
		case err == nil && entry.Known("id") && entry.String("id") != bound.disks[key].ID:
			return guest.ChangedSincePlan("the disk of " + diskPath(key))
		}
	}
	return err
}

// Steps implements [guest.Applier].
func (m *Machine) Steps(context.Context) (steps, error) {
	if _, err := m.prepare(); err != nil {
		return nil, err
	}
	want := m.want
	var last steps
	if m.prior == nil {
		want, last = m.deferProtection()
	}
	all, err := Steps(m.have, want)
	m.mayHaveChanged = m.mayHaveChanged || len(all)+len(last) > 0
	return append(all, last...), err
}

// prepare works out what the steps depend on: the device behind each key, and the secrets to write.
func (m *Machine) prepare() (diskBinding, error) {
	bound, err := bindDisks(m.have, m.want)
	if err != nil {
		return bound, err
	}
	bound.save(m.private, m.want)
	bindNICs(m.have, m.want).save(m.private, m.want)
	m.have.Disks = withoutSpares(m.private.Disks)
	m.have.NICs = slices.Clone(m.private.NICs)
	m.want.Secrets = dueSecrets(m.planned, m.config, m.prior, m.private)
	// A queued change would erase the password.
	m.want.SendWhileStopped = m.announces(effect.Restart) && len(m.have.Running) == 0 &&
		hasUndeclaredPassword(m.planned, m.config, m.private)
	password := secretValue(passwordField, m.planned, m.config)
	m.initialization, err = completeInitialization(m.observed.current, m.want, password)
	return bound, err
}

// ReadBack implements [guest.Applier].
func (m *Machine) ReadBack(ctx context.Context, succeeded bool) (guest.Result, error) {
	m.private.KeysSuggested = false
	if m.rolledBack {
		m.planned = maps.Clone(m.prior)
	}
	if succeeded {
		m.private.Former = nil
	}
	if m.mayHaveChanged || m.observed.current == nil {
		if err := m.reload(ctx); err != nil {
			return guest.Result{Values: m.lastKnownState()}, err
		}
	}
	values := m.state()
	if !succeeded {
		m.restorePriorSecrets(values)
		return guest.Result{Values: values}, nil
	}
	m.warnOfFailedHotPlug()
	notTaken := m.unappliedAttributes()
	m.private.Imported = false
	m.private.Drifted = notTaken
	return guest.Result{
		Values:   values,
		NotTaken: notTaken,
		WhyNotTaken: "The engine takes some values without using them, and drops a queued change that is " +
			"no longer valid at the next boot. The VM's events may say more.",
	}, nil
}

// lastKnownState returns the state of a VM that cannot be read. Its main purpose is to keep track of the disks
// that were created for the VM.
func (m *Machine) lastKnownState() tfvalue.Object {
	if m.observed.current != nil {
		return m.state()
	}
	if m.fromBlank() {
		// A VM from Blank starts without disks, so any disk that a refresh finds belongs to someone else.
		return tfvalue.Object{"owned_disk_ids": ownedDiskIDs(nil)}
	}
	return nil
}

// restorePriorSecrets restores the prior values of the secrets after a failed apply. The engine cannot say
// whether they were written, so the next plan must ask for them again.
func (m *Machine) restorePriorSecrets(values tfvalue.Object) {
	if m.prior == nil {
		return
	}
	values[scriptName+"_wo_version"] = m.prior[scriptName+"_wo_version"]
	if block := values.Object(initializationBlock); block != nil {
		before := m.prior.Object(initializationBlock)
		for _, name := range []string{passwordField, passwordField + "_wo_version", licenseField + "_wo_version"} {
			block[name] = before[name]
		}
		values[initializationBlock] = fields().Get(initializationBlock).Value(block)
	}
}

func (m *Machine) warnOfFailedHotPlug() {
	waiting := slices.DeleteFunc(m.failedHotPlugs, func(name string) bool { return m.have.Running[name].Type() == nil })
	if len(waiting) > 0 {
		guest.Warn(m.diags, m.want.notice("needs a restart to finish changing "+strings.Join(waiting, ", "),
			"The engine could not hot-plug this. The plan announced no restart, so the change is pending.")...)
	}
}

// unappliedAttributes lists the attributes for which the engine accepted the new value but still holds a
// different one.
func (m *Machine) unappliedAttributes() []string {
	left, _ := changedSettings(m.have, m.want)
	if m.have.hasGuest() && !m.started && len(withCost(guest.Offline, settingSteps(m.have, m.want))) > 0 {
		// Changes that wait for a stop were not sent, and have a warning of their own.
		waits := func(s setting) bool { return s.Cost != costLive || s.rootField == "placement_policy" }
		left = slices.DeleteFunc(left, waits)
	}
	attributes := settingNames(left)
	if bound, err := bindDisks(m.have, m.want); err == nil && m.started {
		attributes = append(attributes, bound.diskSteps(m.have, m.want).Restarting()...)
	}
	return attributes
}
