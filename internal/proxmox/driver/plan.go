package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/tfvalue"
)

// Plan is a guest's plan in the making. Here Config tells what is omitted.
type Plan struct {
	Want
	// Have is the guest at the last refresh. It is empty for a new one.
	Have *Guest
	// Replaces lists the root attributes whose change needs another guest.
	Replaces []string
	// Notices are shown even if nothing changes.
	Notices []guest.Notice

	overlay Overlay
}

// Changed reports whether the planned values differ from the prior state.
func (p *Plan) Changed() bool {
	return p.Prior == nil || p.Have.layout.Type.Fields.Changed(p.Values, p.Prior)
}

// Draft gives the steps to the values as they are planned so far.
func (p *Plan) Draft() *Draft { return Steps(p.overlay, p.Have, p.Want) }

// Unsettle marks root attributes as known only after apply, unless they are declared.
func (p *Plan) Unsettle(names ...string) { Unsettle(p.Values, p.Config, names...) }

// Unsettle marks a block's attributes as known only after apply, if it has them
// and they are not declared.
func Unsettle(planned, config tfvalue.Object, names ...string) {
	for _, name := range names {
		if typ := planned[name].Type(); typ != nil && config.Null(name) {
			planned[name] = tfvalue.UnknownOf(typ)
		}
	}
}

// EditBlocks lets edit change each planned block of a root attribute.
func (p *Plan) EditBlocks(name string, edit func(planned, config tfvalue.Object)) {
	EditList(p.Values, name, func(blocks []tfvalue.Object) {
		configs := p.Config.Objects(name)
		for i, block := range blocks {
			edit(block, configs[i])
		}
	})
}

// EditList lets edit change a repeated block, if it is known which there are.
func EditList(parent tfvalue.Object, name string, edit func([]tfvalue.Object)) {
	blocks := parent.Objects(name)
	if len(blocks) == 0 || slices.ContainsFunc(blocks, func(block tfvalue.Object) bool { return block == nil }) {
		return
	}
	edit(blocks)
	parent[name] = tfvalue.Objects(parent[name].Type(), blocks...)
}

// ModifyPlan implements [resource.ResourceWithModifyPlan].
func (r *Resource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	layout, diags := r.Overlay.Layout(), &resp.Diagnostics
	config, prior := tfvalue.AsObject(req.Config.Raw), tfvalue.AsObject(req.State.Raw)
	record := newRecord(config)
	if prior != nil {
		record = layout.loadRecord(ctx, req.Private, prior)
	}
	if req.Plan.Raw.IsNull() {
		r.planDestroy(prior, record, diags)
		return
	}
	if prior != nil && record.Seen == nil {
		// The peer's state, planned without a refresh.
		err := generic.ErrUnconfigured
		if r.Configured {
			err = r.machine(maps.Clone(prior), record).refresh(ctx, record)
		}
		if err != nil {
			diags.AddError("Cannot read "+r.name(prior), err.Error())
			return
		}
		record.store(ctx, resp.Private, diags)
	}
	p := r.plan(config, prior, record)
	switch {
	case len(p.Replaces) > 0:
		// Core plans the new guest in a call of its own.
		resp.RequiresReplace = r.planReplacement(p, diags)
	case p.Changed() || len(record.Owed) > 0 && keepsRunning(p) && !r.neverRestarts(p.Values):
		r.planChanges(ctx, p, diags)
	}
	if guest.Warn(diags, p.Notices...); prior != nil && len(p.Replaces) == 0 {
		p.checkNode(diags)
	}
	resp.Plan.Raw = p.Values.Value(req.Config.Raw.Type())
}

func (r *Resource) plan(config, prior tfvalue.Object, record *Record) *Plan {
	layout := r.Overlay.Layout()
	p := &Plan{Want: Want{Prior: prior, Config: config, Record: record}, Have: record.Seen, overlay: r.Overlay}
	at := place{presence: present}
	if prior == nil {
		p.Have, at.presence = layout.NewGuest(0, nil), coming
		if record.Origin == Cloned {
			at.presence = unforeseen
		}
	}
	root := !r.Configured
	if r.Configured {
		_, root = r.Engine.Root()
		r.Engine.ReserveID(config.Int("vm_id"))
	}
	if layout.Bind != nil {
		config = layout.Bind(p)
	}
	p.Values = planner{p.Have, record.Origin == Made, root}.object(layout.attributes, at, config, prior)
	p.Name = r.name(p.Values)
	if prior != nil {
		p.Replaces = p.otherOrigin()
	}
	r.Overlay.Complete(p)
	return p
}

// checkNode deals with a guest that is not on its declared node, and may not migrate.
func (p *Plan) checkNode(diags *diag.Diagnostics) {
	node := p.Values.String("node_name")
	switch {
	case node == "" || node == p.Have.Node || p.Values.Bool("migrate") || p.Values.Unknown("migrate"):
	case node == p.Record.Home:
		diags.AddWarning(fmt.Sprintf("%s has moved to node %q", p.Name, p.Have.Node), fmt.Sprintf(
			"It is left there. Set node_name = %q to accept that, or migrate = true to move it back to %q.", p.Have.Node, node))
	default:
		diags.AddError(fmt.Sprintf("%s cannot change node_name without migrate", p.Name), fmt.Sprintf(
			"It is on node %q. Set migrate = true to move it to %q, or set node_name back.", p.Have.Node, node))
	}
}

func (r *Resource) planChanges(ctx context.Context, p *Plan, diags *diag.Diagnostics) {
	d := p.Draft()
	if p.Prior.Bool("template") && p.Values.Known("template") && !p.Values.Bool("template") {
		d.Refuse(fmt.Sprintf("%s cannot stop being a template", p.Name),
			"Proxmox VE cannot turn a template back. Set template = true again, and clone it or replace it.")
	}
	for _, refusal := range d.Refusals {
		diags.AddError(refusal.Summary, refusal.Detail)
	}
	if r.Configured {
		p.Have.layout.Type.CheckVersion(ctx, r.Engine, p.Config, diags)
		r.checkNeeds(d, diags)
	}
	if p.Prior == nil {
		p.Values["restart_count"] = tfvalue.Int(0)
		return
	}
	guest.Warn(diags, d.Ordered().Notices()...)
	p.Values["restart_count"] = r.restart(p, d).Plan(diags)
	p.Unsettle("pending_changes")
	if d.Readdresses || slices.ContainsFunc([]string{"started", "template", "restart_count"}, func(name string) bool {
		return !tfvalue.Equal(p.Values[name], p.Prior[name])
	}) {
		p.Unsettle(r.Overlay.AddressAttributes()...)
	}
}

func (r *Resource) checkNeeds(d *Draft, diags *diag.Diagnostics) {
	for _, need := range d.Needs {
		switch err := need.Check(r.Engine); {
		case err == nil:
		case need.Repair:
			diags.AddWarning(fmt.Sprintf("This login cannot repair %s of %s", need.Attribute, d.Name), err.Error()+".")
		default:
			diags.AddError(fmt.Sprintf("This login cannot set %s of %s", need.Attribute, d.Name), err.Error()+".")
		}
	}
}

// keepsRunning reports whether the guest runs now, and may still after apply.
func keepsRunning(p *Plan) bool {
	return p.Have.Power != Stopped && (p.Values.Bool("started") || p.Values.Unknown("started")) && !p.Values.Bool("template")
}

// restart gathers what decides on a restart.
func (r *Resource) restart(p *Plan, d *Draft) guest.Restart {
	values := p.Values
	plan := guest.Restart{Guest: p.Name, Count: p.Prior.Int("restart_count"), Never: r.neverRestarts(values), Running: keepsRunning(p)}
	plan.Required, plan.Possible = slices.Concat(d.Ordered().Restarting(), d.owed()), d.mayRestart()
	slices.Sort(plan.Required)
	plan.Required = slices.Compact(plan.Required)
	requested, possible := guest.Triggered(p.Prior["restart_triggers"], values["restart_triggers"])
	if plan.Requested = requested; possible {
		plan.Possible = append(plan.Possible, "restart_triggers")
	}
	for _, name := range []string{"started", "template", "restart", "reboot_after_update"} {
		// An omitted "restart" is the provider's, whose own configuration may be unknown.
		unknown := values.Unknown(name) || name == "restart" && values.Null(name) && !r.Configured && !plan.Never
		if unknown && (plan.Requested || len(plan.Required) > 0) {
			plan.Possible, plan.Required, plan.Requested = append(plan.Possible, name), nil, false
		}
	}
	return plan
}

func (r *Resource) neverRestarts(values tfvalue.Object) bool {
	switch {
	case !values.Null("restart"):
		return values.String("restart") == generic.RestartNever
	case values.Known("reboot_after_update") && !values.Bool("reboot_after_update"):
		return true
	}
	return r.Configured && r.Engine.Restart == generic.RestartNever
}
