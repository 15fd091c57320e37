package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Create implements [guest.Applier]. It creates the VM with its settings and its template's devices,
// waits for its disks, and reads it.
func (m *Machine) Create(ctx context.Context) error {
	creation := engine.Track(ctx)
	if err := m.add(creation); err != nil {
		return err
	}
	if err := m.awaitShell(ctx, creation); err != nil {
		return err
	}
	guest.Warn(m.diags, inheritedAddressNotice(m.seen.current, m.want)...)
	// Only an error here can tell that a key matches none of the disks of a snapshot or a hidden template.
	bound, err := bindDisks(m.have, m.want)
	if err != nil {
		return err
	}
	var problems diag.Diagnostics
	if bound.checkNew(m.have, m.want, &problems); problems.HasError() {
		return errors.New(problems[0].Detail())
	}
	return nil
}

// StartsWhenCreated implements [guest.Applier].
func (m *Machine) StartsWhenCreated() bool { return m.want.Power == powerRunning }

// add sends the request that creates the VM, and takes its id if it may exist.
func (m *Machine) add(ctx context.Context) error {
	body, err := m.shell(ctx)
	if err != nil {
		return err
	}
	// An id of our choice tells this VM from a namesake when a response is lost.
	id := uuid.NewString()
	body.Set("id", id)
	call := engine.Call{Op: "AddVm", Query: url.Values{}, Body: body}
	for _, parameter := range []string{"clone", "clone_permissions"} {
		if m.planned.Bool(parameter) {
			call.Query.Set(parameter, "true")
		}
	}
	made := m.client.Reading(engine.Call{Op: opGetVM, Args: []string{id}})
	vm, err := m.client.Post(ctx, call, made)
	if engine.Says(err, "Invalid time zone") && !m.want.Settings.Known("timezone") {
		// The origin is of another OS family. For an empty zone the engine takes the default of this one.
		body.Set("time_zone.name", "")
		vm, err = m.client.Post(ctx, call, made)
	}
	if err == nil || errors.Is(err, transport.ErrResponseLost) {
		m.id = cmp.Or(vm.String("id"), id)
		m.planned["id"], m.want.DiskIDSpace = tfvalue.String(m.id), m.id
		return err
	}
	return m.explainNameClash(ctx, err)
}

// explainNameClash names the VM that has this one's name, which a killed run may have left.
func (m *Machine) explainNameClash(ctx context.Context, refusal error) error {
	if !engine.Says(refusal, "already in use") {
		return refusal
	}
	namesakes, _ := m.client.FindByName(ctx, engine.Call{Op: opListVMs}, m.want.Name) // The refusal stands anyway.
	if len(namesakes) > 1 {
		// Names are unique only in a data center.
		namesakes = slices.DeleteFunc(namesakes, func(vm wire.Object) bool {
			return vm.String("cluster.id") != m.planned.String("cluster_id")
		})
	}
	if len(namesakes) != 1 {
		return refusal
	}
	id := namesakes[0].String("id")
	return &guest.ExistsError{Reason: fmt.Sprintf("its name is already in use by the VM %s", id), ImportID: id}
}

// awaitShell reads the new VM once the engine has copied its disks. Creation tracks the request that made it.
func (m *Machine) awaitShell(ctx, creation context.Context) error {
	lookErr := m.look(ctx)
	if lookErr == nil && m.have.Status == engine.VMDown {
		return nil
	}
	var meanwhile errgroup.Group
	if lookErr == nil {
		meanwhile.Go(func() error { return m.headStart(ctx) })
	}
	vm, err := m.client.SettleVM(creation, m.id)
	headStartErr := meanwhile.Wait()
	m.touched = true
	switch {
	case errors.Is(err, engine.ErrNotFound):
		// The engine removes a VM whose disks it failed to copy.
		m.id = ""
		return errors.Join(err, m.discardLooseDisks(ctx))
	case err != nil || headStartErr != nil:
		return cmp.Or(err, headStartErr)
	case lookErr != nil:
		return m.look(ctx)
	}
	m.seen.current.Set("status", vm.Get("status"))
	m.have = recall(m.state(), nil, m.rec)
	m.status = m.have.Status
	return nil
}

// headStart does what the engine allows while it copies the template's disks:
// the NICs, and making the new disks, which the steps then only have to attach.
func (m *Machine) headStart(ctx context.Context) error {
	bound, err := m.prepare()
	if err != nil {
		return err
	}
	all := steps{{Name: "set up its NICs", Run: func(ctx context.Context, m *Machine) error {
		return runEach(ctx, m, bindNICs(m.have, m.want).steps(m.want))
	}}}
	for _, key := range bound.making(m.want) {
		d := bound.draft(key, m.have, m.want)
		if d.Size == 0 || d.Domain == "" {
			continue // Create reports it.
		}
		all = append(all, step{Name: "make " + diskPath(key), Run: func(ctx context.Context, m *Machine) error {
			_, err := m.makeLooseDisk(ctx, d)
			return err
		}})
	}
	return runTogether(ctx, m, all)
}

func (m *Machine) discardLooseDisks(ctx context.Context) error {
	ctx, cancel := guest.CleanupContext(ctx)
	defer cancel()
	var errs []error
	for _, d := range disksWhere(m.rec.Disks, func(d Disk) bool { return d.Presence == detached }) {
		if err := m.client.DeleteDisk(effect.AllowOwn(ctx, d.ID), d.ID); err != nil {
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
	if m.want.Settings.Known(protectionName) {
		body.Set(protectionName, false)
	}
	if m.planned.Known("snapshot_id") {
		body.Delete("template")
		body.Set("snapshots.snapshot", []wire.Object{engine.Ref(m.planned.String("snapshot_id"))})
		return body, nil
	}
	template := cmp.Or(m.planned.String("template_id"), engine.BlankTemplateID)
	body.Set("template.id", template)
	// If the template cannot be read, the steps switch an inherited protection off a moment later.
	if origin, _ := m.client.Lookup(ctx, templateKind.getOp, template); origin.Bool(protectionName) {
		body.Set(protectionName, false)
		m.inheritsProtection = true
	}
	if m.fromBlank() || !overridesDisks(m.want, m.planned) {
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

func (m *Machine) fromBlank() bool {
	template := cmp.Or(m.planned.String("template_id"), engine.BlankTemplateID)
	return template == engine.BlankTemplateID && !m.planned.Known("snapshot_id")
}

// protectLast returns the new VM without delete protection, and a step that switches it on at the
// very end if it is declared or inherited. Any earlier, it would keep a failed create from being destroyed.
func (m *Machine) protectLast() (unprotected Wish, last steps) {
	protected := m.inheritsProtection || m.have.Settings.Bool(protectionName)
	if !option(m.want.Settings[protectionName], tfvalue.AsBool).or(protected) {
		return m.want, nil
	}
	unprotected = m.want
	unprotected.Settings = maps.Clone(m.want.Settings)
	unprotected.Settings[protectionName] = tfvalue.Bool(false)
	protect := func(ctx context.Context, m *Machine) error {
		_, err := m.put(ctx, wire.Object{protectionName: true}, nil)
		return err
	}
	return unprotected, steps{{Name: "switch " + protectionName + " on", Last: true, Run: protect}}
}
