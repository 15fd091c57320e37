package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
)

// Plan is a guest's plan while it is being built. Its Config shows which attributes the user omitted.
type Plan struct {
	Want
	// Have is the guest at the last refresh. It is empty for a new one.
	Have *Guest
	// Replaces lists the root attributes whose change forces a replacement.
	Replaces []string
	// Notices are shown even if nothing changes.
	Notices []guest.Notice

	overlay Overlay
}

// Changed reports whether the planned values differ from the prior state.
func (p *Plan) Changed() bool {
	return p.Prior == nil || p.Have.layout.Type.Fields.Changed(p.Values, p.Prior)
}

// Draft returns the changes that lead to the values planned so far.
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

// EditBlocks calls edit for each planned block of a root attribute, and stores the result.
func (p *Plan) EditBlocks(name string, edit func(planned, config tfvalue.Object)) {
	EditList(p.Values, name, func(blocks []tfvalue.Object) {
		configs := p.Config.Objects(name)
		for i, block := range blocks {
			edit(block, configs[i])
		}
	})
}

// EditList calls edit with the blocks of a list and stores the result. It does nothing if any block is
// unknown.
func EditList(parent tfvalue.Object, name string, edit func([]tfvalue.Object)) {
	blocks := parent.Objects(name)
	if len(blocks) == 0 || slices.ContainsFunc(blocks, func(block tfvalue.Object) bool { return block == nil }) {
		return
	}
	edit(blocks)
	parent[name] = tfvalue.Objects(parent[name].Type(), blocks...)
}

// Plan implements [guest.Planner].
func (m *Machine) Plan(ctx context.Context) *guest.Plan[*Machine] {
	diags := m.input.Diagnostics
	if m.input.Prior != nil && m.Record.Seen == nil {
		// The state was written by the bpg provider and is being planned without a refresh.
		err := generic.ErrUnconfigured
		if m.input.Configured {
			err = m.refresh(ctx)
		}
		if err != nil {
			diags.AddError("Cannot read "+m.Name, err.Error())
			return nil
		}
	}
	p := m.planValues()
	guest.Warn(diags, p.Notices...)
	plan := &guest.Plan[*Machine]{Values: p.Values, Changed: p.Changed(), Replace: p.Replaces}
	m.planned = maps.Clone(p.Values)
	if len(p.Replaces) > 0 {
		return plan
	}
	m.Name = p.Name
	if p.Prior != nil {
		p.checkNode(diags)
		plan.Power, plan.PowerUnknown = p.wantedPower()
		plan.Restart = p.restartPolicy()
	}
	if !plan.Changed && len(p.Have.Pending) == 0 {
		return plan
	}
	d := p.Draft()
	m.draft = d
	plan.StillPending = d.stillPending()
	if plan.Changed {
		plan.Steps = d.Ordered()
		plan.Effects = d.possibleEffects
		plan.MayRestart = d.mayRestart()
		plan.DisksChange = d.changesDisks()
		plan.AwaitsAddress = d.AwaitsAddress
	}
	return plan
}

func (m *Machine) planValues() *Plan {
	config := m.input.Config
	prior := m.input.Prior
	record := m.Record
	p := &Plan{
		Want:    Want{Prior: prior, Config: config, Record: record},
		Have:    record.Seen,
		overlay: m.overlay,
	}
	at := place{presence: present}
	if prior == nil {
		p.Have = m.layout.NewGuest(0, nil)
		at.presence = coming
		if record.Origin == Cloned {
			at.presence = unforeseen
		}
	}
	root := !m.input.Configured
	if m.input.Configured {
		_, root = m.Client.Root()
		m.Client.ReserveID(config.Int("vm_id"))
	}
	if m.layout.Bind != nil {
		config = m.layout.Bind(p)
	}
	values := planner{have: p.Have, defaultsCount: record.Origin == Made, root: root}
	p.Values = values.object(m.layout.attributes, at, config, prior)
	p.Name = m.layout.describe(p.Values)
	if prior != nil {
		p.Replaces = p.otherOrigin()
	}
	m.overlay.Complete(p)
	return p
}

// otherOrigin lists the changed attributes that force a replacement. The engine cannot report a clone's
// source, so a source that is missing from state is only recorded.
func (p *Plan) otherOrigin() []string {
	var names []string
	if !tfvalue.Equal(p.Values["vm_id"], p.Prior["vm_id"]) {
		names = append(names, "vm_id")
	}
	differs := func(name string) bool { return !tfvalue.Equal(p.Values.Get(name), p.Prior.Get(name)) }
	switch {
	case !IsClone(p.Values):
	case !IsClone(p.Prior):
		if p.Record.Origin == Made && p.Record.Confirmed {
			names = append(names, "clone")
		}
	case differs("clone.vm_id") || differs("clone.full"):
		names = append(names, "clone")
	}
	return names
}

// checkNode reports a guest that is not on its declared node and is not allowed to migrate.
func (p *Plan) checkNode(diags *diag.Diagnostics) {
	node := p.Values.String("node_name")
	switch {
	case node == "" || node == p.Have.Node || p.Values.Bool("migrate") || p.Values.Unknown("migrate"):
	case node == p.Record.Home:
		diags.AddWarning(fmt.Sprintf("%s has moved to node %q", p.Name, p.Have.Node), fmt.Sprintf(
			"It is left there. Set node_name = %q to accept that, or migrate = true to move it back to %q.",
			p.Have.Node, node))
	default:
		diags.AddError(fmt.Sprintf("%s cannot change node_name without migrate", p.Name), fmt.Sprintf(
			"It is on node %q. Set migrate = true to move it to %q, or set node_name back.", p.Have.Node, node))
	}
}

// wantedPower returns the declared power state, or the name of the unknown attribute that decides it.
func (p *Plan) wantedPower() (power guest.Power, unknown string) {
	started := p.Values.Bool("started")
	switch {
	case p.Values.Bool("template") || p.Have.Is("template"):
		return guest.Stopped, ""
	case p.Values.Unknown("template"):
		return "", "template"
	case p.Values.Unknown("started"):
		return "", "started"
	case p.Config.Null("started") && p.Record.Origin != Made:
		return "", ""
	case started:
		return guest.Running, ""
	case p.Have.Power == Paused || p.Have.Power == Hibernated:
		return "", "" // Such a guest reads as not started, and is left as it is.
	}
	return guest.Stopped, ""
}

// restartPolicy returns what reboot_after_update says about restarts, which may be nothing.
func (p *Plan) restartPolicy() tftypes.Value {
	switch {
	case p.Values.Unknown("reboot_after_update"):
		return tfvalue.UnknownOf(tftypes.String)
	case p.Values.Known("reboot_after_update") && !p.Values.Bool("reboot_after_update"):
		return tfvalue.String(generic.RestartNever)
	}
	return tfvalue.NullOf(tftypes.String)
}

// CompletePlan implements [guest.Planner].
func (m *Machine) CompletePlan(ctx context.Context, plan *guest.Plan[*Machine], powerChanges bool) {
	config, prior := m.input.Config, m.input.Prior
	d := m.draft
	if d == nil {
		d = Steps(m.overlay, m.Record.Seen, m.want(m.planned))
	}
	if plan.Changed {
		m.checkPlan(ctx, plan, d)
	}
	if prior == nil {
		return
	}
	if powerChanges && !m.Running() && plan.Power == "" {
		Unsettle(plan.Values, config, "started")
	}
	configKnown := config.Value(m.layout.Type.Fields.ObjectType()).IsFullyKnown()
	if !prior.Known(identityAttribute) || d.changesIdentity() || !configKnown {
		Unsettle(plan.Values, config, identityAttribute)
	}
	if !powerChanges && !d.Readdresses {
		return
	}
	addresses := m.overlay.AddressAttributes()
	keepsRunning := plan.Power != guest.Stopped && plan.PowerUnknown == ""
	if keepsRunning && d.keepsStaticAddress() {
		addresses = slices.DeleteFunc(addresses, func(name string) bool { return name == "ip_address" })
	}
	Unsettle(plan.Values, config, addresses...)
}

// keepsStaticAddress reports whether ip_address is one of the guest's static addresses and will remain so.
func (d *Draft) keepsStaticAddress() bool {
	address := d.Prior.String("ip_address")
	static := d.Have.layout.StaticAddresses
	if d.Readdresses || !slices.Contains(static(d.Have.Live()), address) {
		return false
	}
	initialization := d.Config["initialization"]
	if tfvalue.Unknown(initialization) || !isFullyKnown(d.Config.Get("initialization.ip_config")) {
		return false
	}
	return slices.Equal(static(d.Have.Live()), static(d.After()))
}

func isFullyKnown(v tftypes.Value) bool { return tfvalue.Null(v) || v.IsFullyKnown() }

func (m *Machine) want(values tfvalue.Object) Want {
	return Want{
		Name:    m.Name,
		Values:  values,
		Prior:   m.input.Prior,
		Config:  m.input.Config,
		Record:  m.Record,
		Support: m.support,
	}
}
