package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/wire"
)

// Create implements [resource.Resource]. It makes the shell, then takes the same steps as an update.
func (r *vmResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if !r.ready(&resp.Diagnostics) {
		return
	}
	planned, config := tfvalue.AsObject(req.Plan.Raw), tfvalue.AsObject(req.Config.Raw)
	ctx, cancel := r.Definition.Type().WithTimeout(ctx, planned, "create")
	defer cancel()
	// An id of our choice tells this VM from a namesake when an answer is lost.
	planned["id"] = tfvalue.String(uuid.NewString())
	m := newMachine(r.Engine, planned, nil, &record{})
	m.want, m.arrivals = readWish(planned, config), born

	mayExist, err := m.makeShell(ctx, config)
	if err == nil {
		r.Definition.Type().SetState(&resp.State, m.finish(ctx, m.converge(ctx, config), &resp.Diagnostics))
		m.rec.save(ctx, resp.Private, &resp.Diagnostics)
		return
	}
	resp.Diagnostics.AddError("Cannot create "+m.want.title(), err.Error())
	if mayExist {
		r.Definition.Type().SetState(&resp.State, m.salvage(ctx))
		m.rec.save(ctx, resp.Private, &resp.Diagnostics)
	}
}

// salvage gives the state of a VM whose creation broke off. Should the VM not
// exist after all, the next refresh drops it.
func (m *Machine) salvage(ctx context.Context) tfvalue.Object {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	if m.look(ctx) != nil {
		return m.planned
	}
	return m.state()
}

// makeShell creates the VM with its settings and its template's devices, waits for its disks, and reads it.
func (m *Machine) makeShell(ctx context.Context, config tfvalue.Object) (mayExist bool, err error) {
	body, err := m.shell(ctx)
	if err != nil {
		return false, err
	}
	query := url.Values{}
	for _, parameter := range []string{"clone", "clone_permissions"} {
		if m.planned.Bool(parameter) {
			query.Set(parameter, "true")
		}
	}
	creation := engine.Track(ctx)
	vm, err := m.client.Post(creation, engine.Call{Op: "AddVm", Query: query, Body: body},
		m.client.Reading(engine.Call{Op: opGetVM, Args: []string{m.id}}))
	if err != nil {
		return errors.Is(err, transport.ErrAnswerLost), err
	}
	m.id = cmp.Or(vm.String("id"), m.id)
	m.planned["id"] = tfvalue.String(m.id)

	lookErr := m.look(ctx)
	if lookErr == nil && m.have.Status == engine.VMDown {
		return true, nil
	}
	var meanwhile errgroup.Group
	if lookErr == nil {
		meanwhile.Go(func() error { return m.headStart(ctx, config) })
	}
	vm, err = m.client.SettleVM(creation, m.id)
	headStartErr := meanwhile.Wait()
	switch {
	case errors.Is(err, engine.ErrNotFound):
		// The engine removes a VM whose disks it failed to copy.
		return false, errors.Join(err, m.discardLooseDisks(ctx))
	case err != nil || headStartErr != nil:
		return true, cmp.Or(err, headStartErr)
	case lookErr != nil:
		return true, m.look(ctx)
	}
	m.seen.current.Set("status", vm.Get("status"))
	m.touched = true
	m.have = recall(m.state(), nil, m.rec)
	return true, nil
}

// headStart does what the engine allows while it copies the template's disks:
// the NICs, and making the new disks, which the steps then only have to attach.
func (m *Machine) headStart(ctx context.Context, config tfvalue.Object) error {
	bound, err := m.prepare(config)
	if err != nil {
		return err
	}
	all := steps{{Name: "set up its NICs", Run: func(ctx context.Context, m *Machine) error {
		return runEach(ctx, m, bindNICs(m.have, m.want).steps(m.want))
	}}}
	for _, key := range bound.making(m.want) {
		d := bound.draft(key, m.have, m.want)
		all = append(all, step{Name: "make " + diskPath(key), Run: func(ctx context.Context, m *Machine) error { return m.makeLooseDisk(ctx, d) }})
	}
	return runTogether(ctx, m, all)
}

func (m *Machine) discardLooseDisks(ctx context.Context) error {
	ctx, cancel := afterwards(ctx)
	defer cancel()
	var errs []error
	for _, d := range disksWhere(m.rec.Disks, func(d Disk) bool { return d.Presence == detached }) {
		if err := m.client.DeleteDisk(ctx, d.ID); err != nil {
			errs = append(errs, fmt.Errorf("the empty disk %s that was made for it is left over: %w", d, err))
		}
	}
	return errors.Join(errs...)
}

func (m *Machine) shell(ctx context.Context) (wire.Object, error) {
	body, err := encode(declaredSettings(m.want, func(s setting) bool { return s.send == nil }), m.want.Settings)
	if err != nil {
		return nil, err
	}
	if len(body.Object(initializationMember)) == 0 {
		delete(body, initializationMember) // an empty one would delete the template's
	}
	body.Set("id", m.id)
	if m.planned.Known("snapshot_id") {
		body.Set("snapshots.snapshot", []wire.Object{engine.Ref(m.planned.String("snapshot_id"))})
		return body, nil
	}
	template := cmp.Or(m.planned.String("template_id"), engine.BlankTemplateID)
	body.Set("template.id", template)
	if template == engine.BlankTemplateID || !overridesDisks(m.want, m.planned) {
		return body, nil
	}
	inherited, err := templateDisks(ctx, m.client, template)
	if err != nil {
		return nil, fmt.Errorf("reading the template's disks: %w", err)
	}
	overrides, err := inherited.overrides(m.want, m.planned)
	if len(overrides) > 0 {
		body.Set("disk_attachments.disk_attachment", overrides)
	}
	return body, err
}
