package vm

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
)

// plan holds what is needed to plan one VM. Terraform plans again during the apply and both plans must agree,
// so no planned value may come from a call to the engine.
type plan struct {
	config, prior, planned tfvalue.Object
	private                *privateState
	have                   VM
	want                   Desired
	rebuild                rebuild
	diags                  *diag.Diagnostics
}

// Plan implements [guest.Planner].
func (m *Machine) Plan(context.Context) *guest.Plan[*Machine] {
	p := &plan{
		config:  m.config,
		prior:   m.prior,
		planned: fields().Plan(m.config, m.prior),
		private: m.private,
		diags:   m.diags,
	}
	m.plan = p
	if !p.config.Null(scriptName + "_wo_version") {
		p.planned[scriptName] = tfvalue.NullOf(tftypes.String)
	}
	p.planOverridden()
	p.want = readDesired(p.planned, p.config)
	p.want.DiskIDNamespace = m.id + m.private.DiskSeed
	if p.prior == nil {
		return &guest.Plan[*Machine]{Values: p.planned, Changed: true}
	}

	p.want.Origin = rebuildOrigin(p.planned, p.prior, p.private)
	p.have = fromState(p.prior, p.prior, p.private)
	if replace := p.replacement(); len(replace) > 0 {
		m.dataDiskIDs = p.dataDiskIDs()
		return &guest.Plan[*Machine]{Values: p.planned, Changed: true, Replace: replace}
	}
	return p.update()
}

func (p *plan) update() *guest.Plan[*Machine] {
	p.want.Secrets = dueSecrets(p.planned, p.config, p.prior, p.private)
	all, err := Steps(p.have, p.want)
	if err != nil && !p.reportAmbiguity(err) {
		return nil
	}
	isDue := func(s step) bool { return !s.AfterReady }
	hasWork := slices.ContainsFunc(all, isDue) || err != nil || p.private.KeysSuggested
	result := &guest.Plan[*Machine]{
		Values:       p.planned,
		Changed:      hasWork || !differsOnlyInSpelling(fields(), p.planned, p.prior),
		Steps:        all,
		StillPending: slices.DeleteFunc(p.prior.Strings("pending_changes"), p.changes),
	}
	// An unreachable VM keeps its last known power_state, which is not a reason to start it.
	if p.have.power() != powerUnknown || p.changes("power_state") {
		result.Power = guest.Power(p.want.Power)
	}
	if p.config.Unknown("power_state") {
		result.PowerUnknown = "power_state"
	}
	if result.Changed {
		result.Effects = p.unknownEffects()
		result.MayRestart = p.unknownCosts()
		p.markMigrationPossible(all)
	}
	p.planRebuild(result)
	return result
}

// reportAmbiguity reports that a key matches several disks, and returns true if planning can continue. If no
// key is new, the cause is an outside change, which must not block a destroy. The plan then only warns, and
// the apply fails.
func (p *plan) reportAmbiguity(err error) bool {
	at := path.Root("disks")
	summary := "Cannot tell the disks of " + p.want.label() + " apart"
	for key := range p.want.Disks {
		if _, known := p.have.PriorDisks[key]; !known {
			p.diags.AddAttributeError(at, summary, err.Error()+".")
			return false
		}
	}
	p.diags.AddAttributeWarning(at, summary, err.Error()+". Until then an apply cannot repair the VM.")
	return true
}

// CompletePlan implements [guest.Planner].
func (m *Machine) CompletePlan(ctx context.Context, result *guest.Plan[*Machine], powerChanges bool) {
	p := m.plan
	if p.prior == nil {
		p.warnOfNoStart()
	} else {
		p.completeUpdate(result, powerChanges)
	}
	p.checkKeys()
	if m.client != nil && !p.diags.HasError() {
		restarts := result.RestartPlanned || p.prior != nil && p.planned.Unknown("restart_count")
		p.checkWithEngine(ctx, m.client, restarts)
		if p.prior != nil {
			m.checkSnapshots(ctx, restarts)
		}
	}
}

func (p *plan) warnOfNoStart() {
	if p.config.Bool("wait_for_ip") && p.config.Null("power_state") {
		guest.Warn(p.diags, p.want.notice("will not be started, so it will have no IP address",
			`A new VM stays down where power_state is omitted. Set power_state = "running".`)...)
	}
}

func (p *plan) completeUpdate(result *guest.Plan[*Machine], powerChanges bool) {
	maps.Copy(p.planned, impliedSettings(p.have, p.want))
	p.planSideEffects()
	disksChange := p.planDisks()
	result.DisksChange = p.planBootDisk(result) || disksChange
	result.Effects = append(result.Effects, p.rollbackEffects(result)...)
	result.AwaitsAddress = p.planNICs(powerChanges)
	p.warnOfLostPassword(result)
	if !powerChanges {
		return
	}
	p.markUnknown("status")
	if p.have.power() != powerRunning {
		p.markUnknown("power_state")
	}
	if p.want.Host.Set && p.want.Power != powerStopped {
		// The engine may start the VM on another host. Unknown values may still cancel the start.
		move := migration(p.have)
		move.Possible = result.PowerUnknown != "" || p.have.power() == powerRunning && !result.RestartPlanned
		result.Effects = append(result.Effects, move)
	}
}

// warnOfLostPassword warns if a queued change will make the engine erase a password that is not declared.
func (p *plan) warnOfLostPassword(result *guest.Plan[*Machine]) {
	restarts := result.RestartPlanned || p.planned.Unknown("restart_count")
	queues := len(withCost(guest.NextBoot, result.Steps)) > 0 && (!restarts || len(p.have.Running) > 0)
	keepsRunning := p.have.hasGuest() && p.want.Power != powerStopped
	if queues && keepsRunning && hasUndeclaredPassword(p.planned, p.config, p.private) {
		guest.Warn(p.diags, p.want.notice("will lose the password of its initialization",
			"The engine erases a stored password when it applies a queued change. The guest's own password stays, "+
				"but initializing it again would set none. To keep it, declare root_password or root_password_wo "+
				"in initialization.")...)
	}
}

// differsOnlyInSpelling reports whether the plan differs from the prior state only in spelling, as "2GiB" and
// "2048MiB" do.
func differsOnlyInSpelling(fs attr.Fields, planned, prior tfvalue.Object) bool {
	return !slices.ContainsFunc(fs, func(f attr.Field) bool {
		want, have := planned[f.Name], prior[f.Name]
		switch {
		case tfvalue.Equal(want, have):
			return false
		case f.Codec == "size" && tfvalue.Equal(have, sizeLike(tftypes.Value{}, bytesOf(have))):
			// State holds plain bytes, so an update is needed to store the user's spelling.
			return true
		case f.Nesting == attr.Map && tfvalue.Known(want) && tfvalue.Known(have):
			return !maps.EqualFunc(tfvalue.AsObject(want), tfvalue.AsObject(have), func(a, b tftypes.Value) bool {
				return tfvalue.Known(a) && differsOnlyInSpelling(f.Fields, tfvalue.AsObject(a), tfvalue.AsObject(b))
			})
		}
		return !f.Same(want, have)
	})
}

// markUnknown marks the given attributes as known after apply, unless the configuration sets them.
func (p *plan) markUnknown(attributes ...string) {
	for _, name := range attributes {
		if p.config.Null(name) {
			p.planned[name] = tfvalue.UnknownOf(p.planned[name].Type())
		}
	}
}

func (p *plan) changes(attribute string) bool {
	return !tfvalue.Equal(p.planned[attribute], p.prior[attribute])
}

// planSideEffects marks as unknown the omitted settings that the engine changes along with others.
func (p *plan) planSideEffects() {
	for _, effect := range []struct {
		cause   string
		changed []string
	}{
		{"cluster_id", []string{"cpu_profile_id", "placement_policy_host_ids", "affinity_label_ids"}},
		{"placement_policy_host_ids", []string{"host_devices"}},
		{"cpu_pinning", []string{"cpu_pinning_policy"}},
		{"lease", []string{"storage_error_resume_behaviour"}},
		{instanceTypeName, instanceTypeSettings},
	} {
		if p.changes(effect.cause) {
			p.markUnknown(effect.changed...)
		}
	}
}
