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
	Desired
	// Current is the guest at the last refresh. It is empty for a new one.
	Current *Guest
	// Replaces lists the root attributes whose change forces a replacement.
	Replaces []string
	// Notices are shown even if nothing changes.
	Notices []guest.Notice
	// HasWork is true if the guest needs an update even though no value may differ from state.
	HasWork bool
	// BootDisk is the zero value for a container and for a new VM.
	BootDisk BootDisk

	guestType GuestType
}

// Changed reports whether the planned values differ from the prior state.
func (p *Plan) Changed() bool {
	return p.Prior == nil || p.HasWork || p.Current.layout.Type.Fields.Changed(p.Values, p.Prior)
}

// Diff returns the changes that lead to the values planned so far.
func (p *Plan) Diff() *ChangeSet { return Diff(p.guestType, p.Current, p.Desired) }

// MarkUnknown marks root attributes as known only after apply, unless they are declared.
func (p *Plan) MarkUnknown(names ...string) { MarkUnknown(p.Values, p.Config, names...) }

// MarkUnknown marks a block's attributes as known only after apply, if it has them
// and they are not declared.
func MarkUnknown(planned, config tfvalue.Object, names ...string) {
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
	if m.input.Prior != nil && m.PrivateState.LastRead == nil {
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
	m.warnOfKeptBootDisk(ctx, p)
	if p.Prior != nil {
		p.checkNode(diags)
		plan.Power, plan.PowerUnknown = p.desiredPower()
		plan.Restart = p.restartPolicy()
	}
	hasSteps := plan.Changed || p.Current.HasUnfinishedRebuild()
	if !hasSteps && len(p.Current.Pending) == 0 {
		return plan
	}
	cs := p.Diff()
	m.changes = cs
	plan.StillPending = cs.stillPending()
	if cs.rebuild != nil {
		plan.Rebuild = cs.rebuild.announced
	}
	if hasSteps {
		plan.Steps = cs.Steps()
		plan.Effects = cs.possibleEffects
		plan.MayRestart = cs.mayRestart()
		plan.DisksChange = cs.changesDisks()
		plan.AwaitsAddress = cs.AwaitsAddress
	}
	return plan
}

func (m *Machine) planValues() *Plan {
	config := m.input.Config
	prior := m.input.Prior
	private := m.PrivateState
	p := &Plan{
		Desired:   Desired{Prior: prior, Config: config, PrivateState: private},
		Current:   private.LastRead,
		guestType: m.guestType,
	}
	at := place{presence: present}
	if prior == nil {
		p.Current = m.layout.NewGuest(0, nil)
		at.presence = toCreate
		if private.Origin == Cloned {
			at.presence = unknownPresence
		}
	}
	root := !m.input.Configured
	if m.input.Configured {
		_, root = m.Client.Root()
		m.Client.ReserveID(config.Int("vm_id"))
		if prior == nil {
			m.Client.NoteWritten(formatID(config.Int("vm_id")))
		}
	}
	if m.layout.Bind != nil {
		config = m.layout.Bind(p)
	}
	values := planner{current: p.Current, defaultsCount: private.Origin == Created, root: root}
	p.Values = values.object(m.layout.attributes, at, config, prior)
	p.planNode()
	p.Name = m.layout.describe(p.Values)
	if prior != nil {
		p.Replaces = p.replacingAttributes()
	}
	m.guestType.CompletePlan(p)
	return p
}

// replacingAttributes lists the changed attributes that force a replacement. The engine cannot report a clone's
// source, so a source that is missing from state is only recorded.
func (p *Plan) replacingAttributes() []string {
	var names []string
	if !tfvalue.Equal(p.Values["vm_id"], p.Prior["vm_id"]) {
		names = append(names, "vm_id")
	}
	if p.restoresAnother() {
		names = append(names, "restore")
	}
	differs := func(name string) bool { return !tfvalue.Equal(p.Values.Get(name), p.Prior.Get(name)) }
	switch {
	case !IsClone(p.Values):
	case !IsClone(p.Prior):
		if IsRestore(p.Prior) || p.PrivateState.Origin == Created && p.PrivateState.Confirmed {
			names = append(names, "clone")
		}
	case differs("clone.vm_id") && !p.Rebuilds(p.Current) || differs("clone.full"):
		names = append(names, "clone")
	}
	return names
}

// checkNode reports a guest that is not on its declared node and is not allowed to migrate.
func (p *Plan) checkNode(diags *diag.Diagnostics) {
	node := p.Values.String("node_name")
	switch {
	case node == "" || node == p.Current.Node || p.Values.Bool("migrate") || p.Values.Unknown("migrate"):
	case node == p.PrivateState.DeclaredNode:
		diags.AddWarning(fmt.Sprintf("%s has moved to node %q", p.Name, p.Current.Node), fmt.Sprintf(
			"It is left there. Set node_name = %q to accept that, or migrate = true to move it back to %q.",
			p.Current.Node, node))
	default:
		diags.AddError(fmt.Sprintf("%s cannot change node_name without migrate", p.Name), fmt.Sprintf(
			"It is on node %q. Set migrate = true to move it to %q, or set node_name back.", p.Current.Node, node))
	}
}

// desiredPower returns the declared power state, or the name of the unknown attribute that decides it.
func (p *Plan) desiredPower() (power guest.Power, unknown string) {
	started := p.Values.Bool("started")
	switch {
	case p.Values.Bool("template") || p.Current.Is("template"):
		return guest.Stopped, ""
	case p.Values.Unknown("template"):
		return "", "template"
	case p.Values.Unknown("started"):
		return "", "started"
	case p.Config.Null("started") && p.PrivateState.Origin != Created:
		return "", ""
	case started:
		return guest.Running, ""
	case p.Current.Power == Paused || p.Current.Power == Hibernated:
		return "", "" // Such a guest reads as not started, and is left as it is.
	}
	return guest.Stopped, ""
}

// restartPolicy returns what reboot_after_update says about restarts, or null if it does not restrict them.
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
	cs := m.changes
	if cs == nil {
		cs = Diff(m.guestType, m.PrivateState.LastRead, m.desired(m.planned))
	}
	if plan.Changed {
		m.checkPlan(ctx, plan, cs)
	}
	if prior == nil {
		return
	}
	if powerChanges && !m.Running() && plan.Power == "" {
		MarkUnknown(plan.Values, config, "started")
	}
	configKnown := config.Value(m.layout.Type.Fields.ObjectType()).IsFullyKnown()
	if !prior.Known(identityAttribute) || cs.changesIdentity() || !configKnown {
		MarkUnknown(plan.Values, config, identityAttribute)
	}
	if !powerChanges && !cs.AddressesChange {
		return
	}
	addresses := m.guestType.AddressAttributes()
	keepsRunning := plan.Power != guest.Stopped && plan.PowerUnknown == ""
	if keepsRunning && cs.keepsStaticAddress() {
		addresses = slices.DeleteFunc(addresses, func(name string) bool { return name == "ip_address" })
	}
	MarkUnknown(plan.Values, config, addresses...)
}

// keepsStaticAddress reports whether ip_address is one of the guest's static addresses and will remain so.
func (cs *ChangeSet) keepsStaticAddress() bool {
	address := cs.Prior.String("ip_address")
	static := cs.Current.layout.StaticAddresses
	if cs.AddressesChange || !slices.Contains(static(cs.Current.Live()), address) {
		return false
	}
	initialization := cs.Config["initialization"]
	if tfvalue.Unknown(initialization) || !isFullyKnown(cs.Config.Get("initialization.ip_config")) {
		return false
	}
	return slices.Equal(static(cs.Current.Live()), static(cs.After()))
}

func isFullyKnown(v tftypes.Value) bool { return tfvalue.Null(v) || v.IsFullyKnown() }

func (m *Machine) desired(values tfvalue.Object) Desired {
	return Desired{
		Name:         m.Name,
		Values:       values,
		Prior:        m.input.Prior,
		Config:       m.input.Config,
		PrivateState: m.PrivateState,
		Support:      m.support,
	}
}
