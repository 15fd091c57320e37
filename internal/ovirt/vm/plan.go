package vm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/tfvalue"
)

// plan is the making of one VM's plan. Core plans again during apply and the two
// must agree, so no planned value comes from a call to the engine.
type plan struct {
	config, prior, planned tfvalue.Object
	rec                    *record
	have                   VM
	want                   Wish
	diags                  *diag.Diagnostics
}

// ModifyPlan implements [resource.ResourceWithModifyPlan].
func (r *vmResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	p := plan{
		config: tfvalue.AsObject(req.Config.Raw), prior: tfvalue.AsObject(req.State.Raw),
		rec: loadRecord(ctx, req.Private, &resp.Diagnostics), diags: &resp.Diagnostics,
	}
	if req.Plan.Raw.IsNull() {
		planDestroy(p.prior, p.rec, p.diags)
		return
	}
	p.planned = fields().Plan(p.config, p.prior)
	if !p.config.Null(scriptName + "_wo_version") {
		p.planned[scriptName] = tfvalue.NullOf(tftypes.String)
	}
	p.want = readWish(p.planned, p.config)
	if p.prior == nil {
		p.create()
	} else if resp.RequiresReplace = p.replacement(); len(resp.RequiresReplace) == 0 && !p.update(r.defaultRestart()) {
		resp.Plan.Raw = req.State.Raw
		return
	}
	resp.Plan.Raw = p.planned.Value(req.Plan.Raw.Type())
	if r.Configured && !p.diags.HasError() && len(resp.RequiresReplace) == 0 {
		ctx, cancel := r.Definition.Type().WithTimeout(ctx, p.config, "read")
		defer cancel()
		r.Definition.Type().CheckVersion(ctx, r.Engine, p.config, p.diags)
		p.checkWithEngine(ctx, r.Engine)
	}
}

func (r *vmResource) defaultRestart() string {
	if r.Configured {
		return r.Engine.Restart
	}
	return generic.RestartWhenRequired
}

func (p *plan) create() {
	p.planned["restart_count"] = tfvalue.Int(0)
	if p.config.Bool("wait_for_ip") && p.config.Null("power_state") {
		guest.Warn(p.diags, p.want.notice("will not be started, so it will have no IP address",
			`A new VM stays down where power_state is omitted. Set power_state = "running".`)...)
	}
}

// update plans an update, and reports whether there is one.
func (p *plan) update(defaultRestart string) bool {
	p.have = recall(p.prior, p.prior, p.rec)
	p.want.Secrets = dueSecrets(p.planned, p.config, p.prior, p.rec)
	all, err := Steps(p.have, p.want)
	if err != nil {
		p.diags.AddAttributeError(path.Root("disks"), "Cannot tell the disks of "+p.want.title()+" apart", err.Error()+".")
		return false
	}
	if len(all) == 0 && !p.rec.Owed && respelled(fields(), p.planned, p.prior) {
		return false
	}
	guest.Warn(p.diags, all.Notices()...)
	maps.Copy(p.planned, implied(p.have, p.want))
	p.planSideEffects()
	p.planDisks()
	p.planRestart(all, defaultRestart)
	if len(all) == 0 && respelled(fields(), p.planned, p.prior) {
		return false // the restart that is owed is no longer wanted
	}
	p.planNICs(p.planPower())
	p.unknown("pending_changes")
	return true
}

// respelled reports whether the plan means the same as the prior state, as "2GiB" and "2048MiB" do.
func respelled(fs generic.Fields, planned, prior tfvalue.Object) bool {
	return !slices.ContainsFunc(fs, func(f generic.Field) bool {
		want, have := planned[f.Name], prior[f.Name]
		switch {
		case tfvalue.Equal(want, have):
			return false
		case f.Codec == "size" && tfvalue.Equal(have, sizeLike(tftypes.Value{}, bytesOf(have))):
			// State gets the user's spelling in place of the bytes that were read.
			return true
		case f.Nesting == generic.Map && tfvalue.Known(want) && tfvalue.Known(have):
			return !maps.EqualFunc(tfvalue.AsObject(want), tfvalue.AsObject(have), func(a, b tftypes.Value) bool {
				return tfvalue.Known(a) && respelled(f.Fields, tfvalue.AsObject(a), tfvalue.AsObject(b))
			})
		}
		return !f.Same(want, have)
	})
}

// unknown marks those of the attributes that the configuration omits as known after apply.
func (p *plan) unknown(attributes ...string) {
	for _, name := range attributes {
		if p.config.Null(name) {
			p.planned[name] = tfvalue.UnknownOf(p.planned[name].Type())
		}
	}
}

func (p *plan) changes(attribute string) bool {
	return !tfvalue.Equal(p.planned[attribute], p.prior[attribute])
}

// planSideEffects marks the omitted settings that the engine changes along with others.
func (p *plan) planSideEffects() {
	for _, effect := range []struct {
		cause   string
		changed []string
	}{
		{"cluster_id", []string{"cpu_profile_id", "placement_policy_host_ids", "affinity_label_ids"}},
		{"placement_policy_host_ids", []string{"host_devices"}},
		{"cpu_pinning", []string{"cpu_pinning_policy"}},
		{"lease", []string{"storage_error_resume_behaviour"}},
		{"instance_type_id", []string{
			"memory", "memory_guaranteed", "maximum_memory", "cpu_sockets", "cpu_cores", "cpu_threads",
			"high_availability", "high_availability_priority", "io_threads",
		}},
	} {
		if p.changes(effect.cause) {
			p.unknown(effect.changed...)
		}
	}
}

// planPower reports whether the guest's power may change.
func (p *plan) planPower() bool {
	if !p.changes("power_state") && !p.changes("restart_count") {
		return false
	}
	p.unknown("status")
	return true
}

// checkWithEngine makes the checks that need the engine. They change no planned value.
func (p *plan) checkWithEngine(ctx context.Context, client *engine.Client) {
	info, err := client.Info(ctx)
	if err != nil {
		return // the version check has said so
	}
	if !info.Admin {
		p.checkPermitted()
	}
	if p.prior != nil {
		p.warnOfThinMoves(ctx, client)
		return
	}
	fromKnownTemplate := p.config.Null("snapshot_id") && !p.config.Unknown("template_id")
	if !fromKnownTemplate || p.config.Unknown(overrideBlock) || len(p.want.Disks) == 0 && tfvalue.Empty(p.config[overrideBlock]) {
		return
	}
	inherited, err := templateDisks(ctx, client, cmp.Or(p.config.String("template_id"), engine.BlankTemplateID))
	if err != nil {
		p.diags.AddAttributeError(path.Root("template_id"), "Cannot read the template of "+p.want.title(), err.Error())
		return
	}
	inherited.check(p.want, p.planned, p.diags)
}

// checkPermitted refuses what the engine hides from the login, and would in part drop without a word.
func (p *plan) checkPermitted() {
	var hidden []string
	for _, s := range settings() {
		if s.adminOnly && !p.config.Null(s.Name) && p.changes(s.Name) {
			hidden = append(hidden, s.Name)
		}
	}
	if !p.config.Null("host_id") && p.changes("host_id") {
		hidden = append(hidden, "host_id")
	}
	if len(hidden) > 0 {
		p.diags.AddAttributeError(path.Root(hidden[0]), fmt.Sprintf("Only an administrator can set %s of %s", strings.Join(hidden, ", "), p.want.title()),
			"The engine hides these from other logins, so they could be neither checked nor repaired. Leave them out, or log in with an administrator's role.")
	}
}
