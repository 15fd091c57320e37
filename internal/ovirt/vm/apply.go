package vm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/tfvalue"
)

// Update implements [resource.Resource].
func (r *vmResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	planned, prior := tfvalue.AsObject(req.Plan.Raw), tfvalue.AsObject(req.State.Raw)
	m := newMachine(r.Engine, planned, prior, loadRecord(ctx, req.Private, &resp.Diagnostics))
	if !r.ready(&resp.Diagnostics) {
		return
	}
	ctx, cancel := r.Definition.Type().WithTimeout(ctx, planned, "update")
	defer cancel()
	config := tfvalue.AsObject(req.Config.Raw)
	m.want = readWish(planned, config)
	unlock, err := r.Engine.Lock(ctx, m.id)
	if err == nil {
		defer unlock()
		err = m.lookSettled(ctx, m.restartAnnounced() || m.want.Power == powerStopped)
	}
	if err == nil {
		err = m.checkPlanHolds()
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot update "+m.want.title(), err.Error())
		return
	}
	r.Definition.Type().SetState(&resp.State, m.finish(ctx, m.converge(ctx, config), &resp.Diagnostics))
	m.rec.save(ctx, resp.Private, &resp.Diagnostics)
}

func (m *Machine) restartAnnounced() bool {
	return m.prior != nil && m.planned.Int("restart_count") > m.prior.Int("restart_count")
}

// checkPlanHolds refuses to give a key another disk than the plan showed, and
// leaves a missing device missing where ignore_changes had the plan do so.
func (m *Machine) checkPlanHolds() error {
	for key := range m.want.NICs {
		if tfvalue.AsObject(m.planned.Object("nics")[key]).Null("id") {
			m.want.NICs[key] = NICWish{Frozen: true}
		}
	}
	bound, err := bindDisks(m.have, m.want)
	for _, key := range bound.keys {
		switch entry := tfvalue.AsObject(m.planned.Object("disks")[key]); {
		case entry.Null("id"):
			m.want.Disks[key] = DiskWish{Frozen: true}
		case err == nil && entry.Known("id") && entry.String("id") != bound.disks[key].ID:
			return fmt.Errorf("the disk of %s has gone since the plan was made; plan again", diskPath(key))
		}
	}
	return err
}

// converge takes the VM that was last read to the wanted one.
func (m *Machine) converge(ctx context.Context, config tfvalue.Object) error {
	if _, err := m.prepare(config); err != nil {
		return err
	}
	if err := m.preparePower(ctx); err != nil {
		return err
	}
	all, err := Steps(m.have, m.want)
	if err != nil {
		return err
	}
	running := m.have.power() == powerRunning
	run := guest.Run[*Machine]{
		Guest: m.want.title(), Target: m,
		Running: m.have.alive(), WantRunning: m.have.alive() || m.want.Power == powerRunning,
		Restart: running && m.restartAnnounced(),
		Group:   m.planned.String("restart_group"), Groups: &m.client.Groups,
	}
	m.touched = m.touched || len(all) > 0
	notices, err := run.Apply(ctx, all)
	m.notices = append(m.notices, notices...)
	if err == nil && running && !m.awaited && m.planned.Unknown("ip_address") {
		_, err = m.Ready(ctx)
	}
	return err
}

// prepare settles what the steps take for granted: which device each key stands for, and the secrets.
func (m *Machine) prepare(config tfvalue.Object) (binding, error) {
	bound, err := bindDisks(m.have, m.want)
	if err != nil {
		return bound, err
	}
	bound.commit(m.rec, m.want)
	bindNICs(m.have, m.want).commit(m.rec, m.want)
	m.have.Disks, m.have.NICs = slices.Clone(m.rec.Disks), slices.Clone(m.rec.NICs)
	m.want.Secrets = dueSecrets(m.planned, config, m.prior, m.rec)
	// A queued change would erase the password.
	m.want.Unqueued = m.restartAnnounced() && len(m.have.Running) == 0 && hasUndeclaredPassword(m.planned, config, m.rec)
	m.initialization, err = wholeInitialization(m.seen.current, m.want, secretValue(passwordMember, m.planned, config))
	return bound, err
}

// preparePower stops or resumes the guest first, since that changes what the steps cost.
func (m *Machine) preparePower(ctx context.Context) error {
	var err error
	switch have, want := m.have.power(), m.want.Power; {
	case want == "" || want == have:
	case have == powerUnknown && want != m.prior.String("power_state"):
		err = m.unreachable(ctx)
	case have == powerUnknown, have == powerStopped:
	case want == powerStopped:
		err = m.Stop(ctx)
	default:
		if _, err = m.client.StartVM(ctx, m.id, nil); err == nil {
			err = m.look(ctx)
		}
	}
	if err != nil {
		m.touched = true
		return fmt.Errorf("%s: could not set power_state to %s: %w", m.want.title(), m.want.Power, err)
	}
	return nil
}

// finish reads the VM once more, however apply ended, and gives the state to store.
func (m *Machine) finish(ctx context.Context, failure error, diags *diag.Diagnostics) tfvalue.Object {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	var stale error
	if m.touched {
		stale = m.look(ctx)
	}
	values := m.state()
	m.rec.Owed = m.restartAnnounced() && !m.started && !tfvalue.Empty(values["pending_changes"])
	guest.Warn(diags, m.notices...)
	if stale != nil {
		diags.AddWarning(m.want.title()+" could not be read after its changes", stale.Error()+". The next refresh brings its state up to date.")
	}
	if failure != nil {
		diags.AddError("Cannot finish changing "+m.want.title(), failure.Error())
		m.keepUnfinished(values)
		return values
	}
	m.rec.Imported = false
	if stale == nil {
		m.warnUnfinished(diags)
	}
	typ := fields().ObjectType()
	return tfvalue.AsObject(generic.Fill(m.planned.Value(typ), values.Value(typ)))
}

// keepUnfinished puts back the prior values that only state can tell apart from
// the planned ones, so that the next plan asks again for what may not have happened.
func (m *Machine) keepUnfinished(values tfvalue.Object) {
	if m.prior == nil {
		return
	}
	if m.restartAnnounced() && !m.started {
		values["restart_count"], values["restart_triggers"] = m.prior["restart_count"], m.prior["restart_triggers"]
	}
	values[scriptName+"_wo_version"] = m.prior[scriptName+"_wo_version"]
	if block, before := values.Object(initializationBlock), m.prior.Object(initializationBlock); block != nil {
		for _, name := range []string{passwordMember, passwordMember + "_wo_version", licenseMember + "_wo_version"} {
			block[name] = before[name]
		}
		values[initializationBlock] = fields().Get(initializationBlock).Value(block)
	}
}

// warnUnfinished names the values that the engine accepted and does not hold, or not yet run with.
func (m *Machine) warnUnfinished(diags *diag.Diagnostics) {
	waiting := slices.DeleteFunc(m.unplugged, func(name string) bool { return m.have.Running[name].Type() == nil })
	if len(waiting) > 0 {
		guest.Warn(diags, m.want.notice("needs a restart to finish changing "+strings.Join(waiting, ", "),
			"The engine could not hot-plug this. The plan announced no restart, so the change is pending.")...)
	}
	left, _ := changes(m.have, m.want)
	left = slices.DeleteFunc(left, func(s setting) bool {
		// What waits for a stop has a warning of its own.
		return m.have.alive() && !m.started && (s.Cost != markLive || s.member == "placement_policy")
	})
	if len(left) > 0 {
		guest.Warn(diags, m.want.notice("was changed, but the engine holds another value for "+strings.Join(names(left), ", "),
			"The engine takes some values without using them: an instance type overrides memory, CPUs and high availability, "+
				"and an os_type that it does not know becomes \"other\". The next plan shows the difference.")...)
	}
}
