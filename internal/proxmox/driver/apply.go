package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/tfvalue"
)

// Create implements [resource.Resource].
func (r *Resource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	ctx = engine.WithWarnings(ctx, &resp.Diagnostics)
	planned := tfvalue.AsObject(req.Plan.Raw)
	record := newRecord(planned)
	m := r.machine(planned, record)
	err := m.create(ctx, Want{Name: m.Name, Values: planned, Config: tfvalue.AsObject(req.Config.Raw), Record: record})
	if m.ID != 0 {
		planned["id"], planned["vm_id"] = tfvalue.String(formatID(m.ID)), tfvalue.Int(m.ID)
		values, readErr := m.settle(ctx, record)
		if err == nil && readErr != nil {
			// An error would have a healthy guest replaced.
			resp.Diagnostics.AddWarning(m.Name+" was made, but could not be read back", "The next refresh fills in its state. "+readErr.Error())
		}
		m.layout.Type.SetState(&resp.State, values)
		record.store(ctx, resp.Private, &resp.Diagnostics)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot create "+m.Name, err.Error())
	}
}

// create makes the shell, and then runs the same steps as an update.
func (m *Machine) create(ctx context.Context, want Want) error {
	if err := m.overlay.Make(ctx, m, Steps(m.overlay, m.layout.NewGuest(0, nil), want)); err != nil {
		return err
	}
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	have.Pool = want.Values.String("pool_id")
	want.Record.adopt(have)
	if _, err := m.run(ctx, Steps(m.overlay, have, want), false); err != nil || !m.Running() || !want.Values.Bool("reboot") {
		return err
	}
	_, err = guest.Run[*Machine]{Guest: m.Name, Target: m, Running: true, WantRunning: true, Restart: true, Groups: m.Client.Groups}.Apply(ctx, nil)
	return err
}

// Update implements [resource.Resource].
func (r *Resource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx = engine.WithWarnings(ctx, &resp.Diagnostics)
	planned, prior := tfvalue.AsObject(req.Plan.Raw), tfvalue.AsObject(req.State.Raw)
	record := r.Overlay.Layout().loadRecord(ctx, req.Private, prior)
	m := r.machine(planned, record)
	d := Steps(r.Overlay, record.Seen, Want{Name: m.Name, Values: planned, Prior: prior, Config: tfvalue.AsObject(req.Config.Raw), Record: record})
	_, err := m.find(ctx, record)
	if err == nil {
		_, err = m.status(ctx)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot update "+m.Name, err.Error())
		return
	}
	restart := planned.Int("restart_count") > prior.Int("restart_count")
	notices, err := m.run(ctx, d, restart)
	guest.Warn(&resp.Diagnostics, notices...)
	var values tfvalue.Object
	if err == nil {
		values, err = m.settle(ctx, record)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot update "+m.Name, err.Error())
		values = m.salvage(ctx, d, restart)
	}
	m.layout.Type.SetState(&resp.State, values)
	record.store(ctx, resp.Private, &resp.Diagnostics)
}

var errHibernated = errors.New("it is hibernated, and Proxmox VE takes no change until it runs again. Resume it, or set started = true")

// run applies a draft, and changes the power state only where the plan did.
func (m *Machine) run(ctx context.Context, d *Draft, restart bool) ([]guest.Notice, error) {
	for _, need := range d.Needs {
		if err := need.Check(m.Client); err != nil {
			return nil, fmt.Errorf("%s: %w", need.Attribute, err)
		}
	}
	run := guest.Run[*Machine]{
		Guest: m.Name, Target: m, Running: m.power != Stopped, WantRunning: m.power != Stopped,
		Restart: restart, Group: d.Values.String("restart_group"), Groups: m.Client.Groups,
	}
	steps := d.Ordered()
	switch {
	case d.Values.Bool("template") || d.Have.Is("template"):
		run.WantRunning = false
	case !tfvalue.Equal(d.Values["started"], d.Prior["started"]):
		run.WantRunning = d.Values.Bool("started")
		if run.Running && run.WantRunning && !m.Running() {
			steps = slices.Insert(steps, 0, Step{Name: "resume it", Run: func(ctx context.Context, m *Machine) error { return m.Start(ctx) }})
		}
	case m.power == Hibernated && len(d.Edits()) > 0:
		return nil, errHibernated
	}
	if run.Running && !run.WantRunning {
		if err := m.Write(ctx, d.rescues()...); err != nil {
			return nil, fmt.Errorf("could not take back a queued removal: %w", err)
		}
	}
	notices, err := run.Apply(ctx, steps)
	if err != nil || len(notices) > 0 || !run.Running || m.stopped {
		return notices, err
	}
	return m.unforeseen(ctx, d)
}

// unforeseen warns of edits that the plan took for live, and the engine queued.
func (m *Machine) unforeseen(ctx context.Context, d *Draft) ([]guest.Notice, error) {
	have, err := m.Have(ctx)
	if err != nil {
		return nil, err
	}
	queued := have.queued(d.Edits())
	if len(queued) == 0 {
		return nil, nil
	}
	return []guest.Notice{{
		Summary: fmt.Sprintf("%s has changes that wait for a restart: %s", m.Name, list(queued)),
		Detail:  "The engine could not make them while it runs. The plan announced no restart, so they are pending.",
	}}, nil
}

// observe reads the guest after an apply, even one that was interrupted.
func (m *Machine) observe(ctx context.Context, record *Record, pool string) (*Guest, error) {
	ctx, cancel := Afterwards(ctx)
	defer cancel()
	have, err := m.Have(ctx)
	if err != nil {
		return nil, err
	}
	have.Power, have.Pool = m.power, pool
	record.see(have)
	return have, nil
}

// settle gives the planned values with the unknown ones read from the engine.
func (m *Machine) settle(ctx context.Context, record *Record) (tfvalue.Object, error) {
	planned := m.Values
	have, err := m.observe(ctx, record, planned.String("pool_id"))
	if err != nil {
		return planned, err
	}
	if record.Applied, record.Unfinished = have.Config, false; m.stopped {
		record.Owed = nil
	}
	record.Confirmed, record.Home = true, planned.String("node_name")
	record.declare(have, planned)
	read := m.layout.state(have, record, planned, false)
	if slices.ContainsFunc(m.overlay.AddressAttributes(), planned.Unknown) {
		m.overlay.Addresses(ctx, m, have, read)
	}
	values := make(tfvalue.Object, len(planned))
	for name, v := range planned {
		values[name] = generic.Fill(v, read[name])
	}
	return values, nil
}

// salvage gives the state after a failed update: the prior one, refreshed, so
// that the next plan shows what is left. That includes a restart that is still owed.
func (m *Machine) salvage(ctx context.Context, d *Draft, restart bool) tfvalue.Object {
	record := d.Record
	record.Unfinished = true
	if restart && !m.stopped {
		record.Owed = append(record.Owed, m.written...)
	}
	m.Forget()
	have, err := m.observe(ctx, record, d.Have.Pool)
	if err != nil {
		return d.Prior
	}
	have.Missing = d.Have.Missing
	values := m.layout.state(have, record, d.Prior, false)
	if restart && m.stopped {
		values["restart_count"], values["restart_triggers"] = d.Values["restart_count"], d.Values["restart_triggers"]
	}
	return values
}

func list(items []string) string { return strings.Join(items, ", ") }
