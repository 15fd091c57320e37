package driver

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/tfvalue"
)

// Overlay is what sets one kind of guest apart.
//
// Its schema has id, vm_id, node_name, migrate, pool_id, template, started,
// keep_unmanaged_devices, restart, restart_triggers, restart_group,
// restart_count, pending_changes, shutdown_timeout, force_stop and a clone
// block, none of them with a wire path. These are used where it has them:
// reboot, reboot_after_update, stop_on_destroy, purge_on_destroy and
// delete_unreferenced_disks_on_destroy.
type Overlay interface {
	Layout() *Layout
	// Name gives the guest's own name among its attributes, or "".
	Name(values tfvalue.Object) string
	Limits(values tfvalue.Object) Limits

	// Validate checks a configuration, whose values may be unknown.
	Validate(config tfvalue.Object, diags *diag.Diagnostics)
	// Complete corrects the planned values for what the layout cannot foresee.
	// It may mark omitted ones unknown, and name attributes that replace the guest.
	Complete(*Plan)
	// Draft adds to the edits that the layout has found. It does no I/O.
	Draft(*Draft)
	// Volumes lists those that the engine would free with the guest.
	Volumes(have *Guest, state tfvalue.Object, record *Record) []Volume

	// Make brings a new guest into being with [Machine.Create] or [Machine.Clone].
	// The draft is made against nothing; whatever Make leaves undone follows as steps.
	Make(ctx context.Context, m *Machine, d *Draft) error
	// Inspect adds to have what the configuration does not tell.
	Inspect(ctx context.Context, m *Machine, have *Guest) error
	// Destroyed removes what the engine leaves behind. Have is nil if the guest was gone.
	Destroyed(ctx context.Context, m *Machine, have *Guest) error

	// AddressAttributes names the attributes that Addresses sets.
	AddressAttributes() []string
	// Addresses asks once, and sets what it learns in values. It reports whether the
	// guest answered, which only one that runs can.
	Addresses(ctx context.Context, m *Machine, have *Guest, values tfvalue.Object) bool
	// Ready waits for an address after a start. Running out is a warning.
	Ready(ctx context.Context, m *Machine) (bool, error)
}

// Litterer is an [Overlay] whose guests own more than the engine deletes with them.
type Litterer interface {
	// LeftBehind warns of that, after someone else has deleted the guest.
	LeftBehind(*Machine) []guest.Notice
}

// Resource is the resource of one kind of guest.
type Resource struct {
	generic.Base[*engine.Client]
	Overlay Overlay
}

var (
	_ resource.ResourceWithModifyPlan  = (*Resource)(nil)
	_ resource.ResourceWithImportState = (*Resource)(nil)
)

var validTag = regexp.MustCompile(`^(?i)[a-z0-9_][a-z0-9_+.-]*$`)

// ValidateConfig implements [resource.ResourceWithValidateConfig].
func (r *Resource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	r.Base.ValidateConfig(ctx, req, resp)
	config := tfvalue.AsObject(req.Config.Raw)
	for _, tag := range config.Strings("tags") {
		if tag != "" && !validTag.MatchString(tag) {
			resp.Diagnostics.AddAttributeError(path.Root("tags"), "Invalid tags",
				fmt.Sprintf("%q is not a tag. Use letters, digits and underscores, and after the first character also + - and dots.", tag))
		}
	}
	r.Overlay.Validate(config, &resp.Diagnostics)
}

func (r *Resource) name(values tfvalue.Object) string {
	noun, own, id := r.Overlay.Layout().Noun, r.Overlay.Name(values), values.String("vm_id")
	switch {
	case own != "" && id != "":
		return fmt.Sprintf("%s %q (%s)", noun, own, id)
	case own != "":
		return fmt.Sprintf("%s %q", noun, own)
	case id != "":
		return noun + " " + id
	}
	return "a new " + noun
}

func (r *Resource) machine(values tfvalue.Object, record *Record) *Machine {
	id, _ := strconv.ParseInt(values.String("id"), 10, 64)
	return &Machine{
		Client: r.Engine, ID: id, Node: record.node(), Name: r.name(values), Values: values, Limits: r.Overlay.Limits(values), Record: record,
		overlay: r.Overlay, layout: r.Overlay.Layout(), power: Stopped,
	}
}

// find reads the recorded guest's configuration.
func (m *Machine) find(ctx context.Context, record *Record) (*Guest, error) {
	have, err := m.Have(ctx)
	switch {
	case err != nil:
		return nil, err
	case m.isAnother(ctx, record, have):
		return nil, m.someoneElses()
	}
	return have, nil
}

// sense reads the power state, and the addresses into m.Values. A guest that ran
// before is asked for those first, since an answer tells that it still does.
func (m *Machine) sense(ctx context.Context, have *Guest) error {
	ran := m.Record.Seen != nil && m.Record.Seen.Power == Running
	if ran {
		if m.power = Running; m.overlay.Addresses(ctx, m, have, m.Values) {
			return nil
		}
	}
	_, err := m.status(ctx)
	if err == nil && (!ran || !m.Running()) {
		m.overlay.Addresses(ctx, m, have, m.Values)
	}
	return err
}

// refresh reads all that a plan needs into the record and m.Values.
func (m *Machine) refresh(ctx context.Context, record *Record) error {
	have, err := m.find(ctx, record)
	if err != nil {
		return err
	}
	if err := m.sense(ctx, have); err != nil {
		return err
	}
	have.Power = m.power
	first := record.Seen == nil
	// Pools cost a request, so only one that state names is followed.
	if pool := m.Values.String("pool_id"); pool != "" || first && record.Origin == Imported {
		if have.Pool, err = m.Client.PoolOf(ctx, m.ID, pool); err != nil {
			return err
		}
	}
	if err := m.overlay.Inspect(ctx, m, have); err != nil {
		return err
	}
	if first {
		record.adopt(have)
		record.declare(have, m.Values)
		// Nothing tells whether a device in the peer's state came with the origin.
		record.Inherited = slices.DeleteFunc(record.Inherited, func(slot string) bool { return slices.Contains(record.Declared, slot) })
	}
	record.see(have)
	return nil
}

// Read implements [resource.Resource].
func (r *Resource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if !r.Configured {
		return
	}
	ctx = engine.WithWarnings(ctx, &resp.Diagnostics)
	layout, prior := r.Overlay.Layout(), tfvalue.AsObject(req.State.Raw)
	record := layout.loadRecord(ctx, req.Private, prior)
	importing := record.Origin == Imported && record.Seen == nil
	m := r.machine(prior, record)
	switch err := m.refresh(ctx, record); {
	case errors.Is(err, errGone):
		if litter, ok := r.Overlay.(Litterer); ok {
			guest.Warn(&resp.Diagnostics, litter.LeftBehind(m)...)
		}
		resp.State.RemoveResource(ctx)
		return
	case errors.Is(err, engine.ErrNodeDown) && !importing:
		resp.Diagnostics.AddWarning(fmt.Sprintf("%s was not refreshed: node %q does not answer", m.Name, m.Node),
			"It keeps its last known state, and is neither started nor stopped. "+err.Error())
		return
	case err != nil:
		resp.Diagnostics.AddError("Cannot read "+m.Name, err.Error())
		return
	}
	have := record.Seen
	values := layout.state(have, record, prior, importing)
	if importing {
		record.Home = have.Node
		record.declare(have, values)
	}
	if have.Is("template") && !values.Bool("template") {
		resp.Diagnostics.AddWarning(m.Name+" was converted to a template",
			"That cannot be undone, and it will not be started. Set template = true to accept it, or replace it.")
	}
	layout.Type.SetState(&resp.State, values)
	record.store(ctx, resp.Private, &resp.Diagnostics)
}

// ImportState implements [resource.ResourceWithImportState].
func (r *Resource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	node, number, placed := strings.Cut(req.ID, "/")
	if !placed {
		node, number = "", req.ID
	}
	id, err := strconv.ParseInt(number, 10, 64)
	switch {
	case err != nil || id <= 0 || placed && node == "":
		resp.Diagnostics.AddError(fmt.Sprintf("Invalid import id %q", req.ID), `Give the node and the id, as in "pve/100", or the id alone.`)
		return
	case !r.Configured:
		resp.Diagnostics.AddError("Cannot import "+req.ID, generic.ErrUnconfigured.Error())
		return
	case !placed:
		listed, found, err := r.Engine.Locate(ctx, id)
		if err == nil && !found {
			err = fmt.Errorf("this login sees no guest with id %d", id)
		}
		if err != nil {
			resp.Diagnostics.AddError("Cannot import "+req.ID, err.Error())
			return
		}
		node = listed.Node
	}
	r.Overlay.Layout().Type.SetState(&resp.State, tfvalue.Object{
		"id": tfvalue.String(formatID(id)), "vm_id": tfvalue.Int(id), "node_name": tfvalue.String(node),
	})
	(&Record{Origin: Imported, Home: node}).store(ctx, resp.Private, &resp.Diagnostics)
}
