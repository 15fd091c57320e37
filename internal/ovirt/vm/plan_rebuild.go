package vm

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// mayRebuild reports whether the VM is to get a boot disk of another origin, or may.
func (p *plan) mayRebuild() bool { return p.rebuild.to != p.rebuild.from || p.want.Origin.Unknown }

// planRebuild announces a rebuild, or fails the plan if there can be none.
func (p *plan) planRebuild(result *guest.Plan[*Machine]) {
	bound, _ := bindDisks(p.have, p.want) // Steps has reported its error.
	p.rebuild = bound.rebuild(p.have, p.want)
	if !p.mayRebuild() {
		return
	}
	if obstacle := p.rebuildObstacle(); obstacle != "" {
		p.diags.AddAttributeError(path.Root(originName), p.want.label()+" cannot be rebuilt", obstacle+
			` To make another VM instead, set on_origin_change = "replace". To keep this one, set template_id back.`)
		return
	}
	boot := p.rebuild.boot
	result.Rebuild = &guest.Rebuild{Cause: originName, OldDisk: boot.String(), Possible: p.want.Origin.Unknown}
	if !p.want.Origin.Unknown {
		return
	}
	result.MayRestart = append(result.MayRestart, originName)
	for _, d := range append([]Disk{boot}, p.have.Spares...) {
		deletion := d.effect(effect.DeleteData)
		deletion.Possible, deletion.Reason = true, originName
		result.Effects = append(result.Effects, deletion)
	}
	// A new disk is made on the declared domain, and a spare is moved there.
	move := boot.effect(effect.Migrate)
	if slices.Contains(result.Steps.Effects(), move) || slices.ContainsFunc(p.have.Spares, p.rebuild.spec.moves) {
		result.Effects = append(result.Effects, effect.Effect{Kind: effect.Migrate, Possible: true, Reason: originName})
	}
}

func (p *plan) rebuildObstacle() string {
	switch {
	case p.rebuild.to == engine.BlankTemplateID && p.rebuild.target == nil:
		return "The template Blank has no boot disk."
	case p.private.Pooled:
		return "It belongs to a pool, which decides on its template."
	case p.prior.Bool("stateless") || p.planned.Bool("stateless"):
		return "It is stateless, so the engine discards changes to its disks when it stops."
	case p.prior.Bool("use_latest_template_version") || p.planned.Bool("use_latest_template_version"):
		return "With use_latest_template_version, the engine itself decides on its template."
	}
	return p.rebuild.obstacle
}

// planBootDisk marks what a rebuild changes as unknown. It reports whether a destroy may then do something else.
func (p *plan) planBootDisk(result *guest.Plan[*Machine]) bool {
	if !p.mayRebuild() && !p.have.isRebuilding() {
		return false
	}
	p.markUnknown("owned_disk_ids")
	if p.mayRebuild() {
		p.planEntries("disks", []string{p.rebuild.key}, func(_ string, e entryPlan) {
			e.markUnknown("id", "actual_size", "size", "format", "sparse")
			if len(p.have.Spares) > 0 {
				e.markUnknown("interface", "read_only")
			}
		})
	}
	staysDown := result.Power == guest.Stopped || result.Power == "" && result.PowerUnknown == "" && !p.have.hasGuest()
	getsFreshDisk := p.rebuild.swaps && (p.rebuild.target == nil || p.rebuild.target.Mark.Fresh)
	if staysDown && (getsFreshDisk || p.want.Origin.Unknown) {
		guest.Warn(p.diags, p.want.notice("is not started after its rebuild",
			`Its first-boot set-up runs when power_state = "running" or the action ovirt_vm_power starts it. `+
				"To start it in another way, ask for its initialization, as Run Once does.")...)
	}
	return true
}

// checkRebuild refuses a template that has no boot disk to give.
func (p *plan) checkRebuild(ctx context.Context, client *engine.Client) {
	if !p.rebuild.swaps || p.rebuild.target != nil {
		return
	}
	inherited, err := originDisks(ctx, client, p.rebuild.to)
	if err == nil && !inherited.hidden && findBootDisk(inherited.disks) == nil {
		err = errNoTemplateBootDisk
	}
	if err != nil {
		p.refuse(path.Root(originName), p.want.label()+" cannot be rebuilt",
			fmt.Sprintf("Its new boot disk cannot come from template %s: %v.", p.rebuild.to, err))
	}
}
