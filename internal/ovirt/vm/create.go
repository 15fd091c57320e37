package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Create implements [guest.Applier]. It creates the VM with its settings and its template's devices,
// waits for its disks, and reads it.
func (m *Machine) Create(ctx context.Context) error {
	creation := engine.TrackWrites(ctx)
	if err := m.add(creation); err != nil {
		return err
	}
	if err := m.waitForCreation(ctx, creation); err != nil {
		return err
	}
	guest.Warn(m.diags, inheritedAddressNotice(m.observed.current, m.want)...)
	// The plan cannot see the disks of a snapshot or a hidden template, so the keys are checked again here.
	bound, err := bindDisks(m.have, m.want)
	if err != nil {
		return err
	}
	var problems diag.Diagnostics
	bound.checkNew(m.have, m.want, &problems)
	if problems.HasError() {
		return errors.New(problems[0].Detail())
	}
	return nil
}

// StartsWhenCreated implements [guest.Applier].
func (m *Machine) StartsWhenCreated() bool { return m.want.Power == powerRunning }

// add sends the request that creates the VM. It keeps the id if the VM exists or may exist.
func (m *Machine) add(ctx context.Context) error {
	body, err := m.createBody(ctx)
	if err != nil {
		return err
	}
	// Choosing the id lets us tell this VM from another of the same name if the response is lost.
	id := uuid.NewString()
	body.Set("id", id)
	var params api.AddVmParams
	if m.planned.Bool("clone") {
		params.Clone = new(true)
	}
	if m.planned.Bool("clone_permissions") {
		params.ClonePermissions = new(true)
	}
	post := func() (*api.Vm, error) {
		request := api.AddVm(nil, params).WithBody(body)
		return engine.Post(ctx, m.client, request, m.client.LookupByRead(api.GetVm(id).Call))
	}
	vm, err := post()
	if errors.Is(err, engine.ErrInvalidTimeZone) && !m.want.Settings.Known("timezone") {
		// The inherited zone is for another OS family. An empty zone makes the engine use this family's default.
		body.Set("time_zone.name", "")
		vm, err = post()
	}
	if err != nil && !errors.Is(err, transport.ErrResponseLost) {
		return m.explainNameClash(ctx, err)
	}
	m.id = cmp.Or(vm.GetID(), id)
	m.planned["id"] = tfvalue.String(m.id)
	m.want.DiskIDNamespace = m.id
	return err
}

// explainNameClash turns a refused name into an error that identifies the existing VM, which a killed run may
// have left behind. It returns any other error unchanged.
func (m *Machine) explainNameClash(ctx context.Context, refusal error) error {
	if !errors.Is(refusal, engine.ErrAlreadyInUse) {
		return refusal
	}
	sameName, _ := engine.FindByName(ctx, m.client, api.ListVms(), m.want.Name) // On failure, return the refusal.
	if len(sameName) > 1 {
		// Names are unique only within a data center.
		sameName = slices.DeleteFunc(sameName, func(vm *api.Vm) bool {
			return vm.GetCluster().GetID() != m.planned.String("cluster_id")
		})
	}
	if len(sameName) != 1 {
		return refusal
	}
	id := sameName[0].GetID()
	return &guest.ExistsError{Reason: fmt.Sprintf("its name is already in use by the VM %s", id), ImportID: id}
}

// waitForCreation waits until the engine has copied the new VM's disks, and reads the VM. The context creation
// tracks the request that created it.
func (m *Machine) waitForCreation(ctx, creation context.Context) error {
	readErr := m.reload(ctx)
	if readErr == nil && m.have.Status == api.VmStatusDown {
		return nil
	}
	var meanwhile errgroup.Group
	if readErr == nil {
		meanwhile.Go(func() error { return m.setUpWhileCopying(ctx) })
	}
	vm, err := m.client.WaitForNewVM(creation, m.id)
	setUpErr := meanwhile.Wait()
	m.mayHaveChanged = true
	switch {
	case errors.Is(err, engine.ErrNotFound):
		// The engine removes a VM whose disks it failed to copy.
		m.id = ""
		return errors.Join(err, m.deleteUnattachedDisks(ctx))
	case err != nil || setUpErr != nil:
		return cmp.Or(err, setUpErr)
	case readErr != nil:
		return m.reload(ctx)
	}
	m.observed.current.Set("status", string(vm.GetStatus()))
	m.have = fromState(m.state(), nil, m.private)
	m.status = m.have.Status
	return nil
}

// setUpWhileCopying does the work that the engine allows while it copies the template's disks. It sets up the
// NICs and creates the new disks, so that the later steps only have to attach them.
func (m *Machine) setUpWhileCopying(ctx context.Context) error {
	bound, err := m.prepare()
	if err != nil {
		return err
	}
	all := steps{{Name: "set up its NICs", Run: func(ctx context.Context, m *Machine) error {
		return runEach(ctx, m, bindNICs(m.have, m.want).steps(m.want))
	}}}
	for _, key := range bound.keysNeedingNewDisk(m.want) {
		d := bound.newDisk(key, m.have, m.want)
		if d.Size == 0 || d.Domain == "" {
			continue // Create reports it.
		}
		all = append(all, step{Name: "make " + diskPath(key), Run: func(ctx context.Context, m *Machine) error {
			_, err := m.createUnattachedDisk(ctx, d)
			return err
		}})
	}
	return runConcurrently(ctx, m, all)
}

func (m *Machine) deleteUnattachedDisks(ctx context.Context) error {
	ctx, cancel := guest.CleanupContext(ctx)
	defer cancel()
	var errs []error
	for _, d := range disksWhere(m.private.Disks, func(d Disk) bool { return d.Presence == detached }) {
		if err := m.client.DeleteDisk(effect.AllowOwn(ctx, d.ID), d.ID); err != nil {
			errs = append(errs, fmt.Errorf("the empty disk %s that was made for it is left over: %w", d, err))
		}
	}
	return errors.Join(errs...)
}

// createBody returns the body of the request that creates the VM.
func (m *Machine) createBody(ctx context.Context) (wire.Object, error) {
	body, err := encode(declaredSettings(m.want, func(s setting) bool { return s.send == nil }), m.want.Settings)
	if err != nil {
		return nil, err
	}
	if len(body.Object(initializationField)) == 0 {
		delete(body, initializationField) // An empty initialization would delete the template's.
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
	if origin, _ := templateKind.lookup(ctx, m.client, template); origin.Bool(protectionName) {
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

// deferProtection returns the desired VM without delete protection. If protection is declared or inherited, it
// also returns a final step that turns it on. Doing so earlier would keep a failed create from being
// destroyed.
func (m *Machine) deferProtection() (unprotected Desired, last steps) {
	protected := m.inheritsProtection || m.have.Settings.Bool(protectionName)
	if !option(m.want.Settings[protectionName], tfvalue.AsBool).or(protected) {
		return m.want, nil
	}
	unprotected = m.want
	unprotected.Settings = maps.Clone(m.want.Settings)
	unprotected.Settings[protectionName] = tfvalue.Bool(false)
	protect := func(ctx context.Context, m *Machine) error {
		_, err := m.put(ctx, wire.Object{protectionName: true})
		return err
	}
	return unprotected, steps{{Name: "switch " + protectionName + " on", Last: true, Run: protect}}
}
