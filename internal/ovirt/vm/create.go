package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/resource"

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

	mayExist, err := m.makeShell(ctx)
	if err == nil {
		err = m.look(ctx)
	}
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

// makeShell creates the VM with its settings and its template's devices, and waits for its disks.
func (m *Machine) makeShell(ctx context.Context) (mayExist bool, err error) {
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
	ctx = engine.Track(ctx)
	vm, err := m.client.Post(ctx, engine.Call{Op: "AddVm", Query: query, Body: body},
		m.client.Reading(engine.Call{Op: opGetVM, Args: []string{m.id}}))
	if err != nil {
		return errors.Is(err, transport.ErrAnswerLost), err
	}
	m.id = cmp.Or(vm.String("id"), m.id)
	m.planned["id"] = tfvalue.String(m.id)
	if vm.String("status") != engine.VMDown {
		_, err = m.client.SettleVM(ctx, m.id)
	}
	// The engine removes a VM whose disks it failed to copy.
	return !errors.Is(err, engine.ErrNotFound), err
}

func (m *Machine) shell(ctx context.Context) (wire.Object, error) {
	body, err := encode(declaredSettings(m.want, func(s setting) bool { return s.send == nil }), m.want.Settings)
	if err != nil {
		return nil, err
	}
	if len(body.Object(initializationMember)) == 0 {
		delete(body, initializationMember) // an empty one would delete the template's
	}
	template := cmp.Or(m.planned.String("template_id"), engine.BlankTemplateID)
	body.Set("id", m.id)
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
