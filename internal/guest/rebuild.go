package guest

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
)

const originChangeAttribute = "on_origin_change"

// Rebuilds reports whether a VM with these planned values is rebuilt for another origin, and not replaced.
// An unknown value counts as a rebuild, which loses less.
func Rebuilds(planned tfvalue.Object) bool {
	return planned.Unknown(originChangeAttribute) || planned.String(originChangeAttribute) == "rebuild"
}

// planRebuild announces a rebuild, and refuses one that the guest would not be stopped for.
func (c *call[S]) planRebuild(plan *Plan[S], powerEffects effect.List) effect.List {
	rebuild, status := plan.Rebuild, c.session.Status()
	if rebuild == nil {
		return nil
	}
	goesDown := status.Power == Stopped || powerEffects.Permits(effect.Stop, status.ID) ||
		status.Power == Stopping && powerEffects.Permits(effect.Start, status.ID)
	switch at := path.Root(originChangeAttribute); {
	case goesDown:
	case plan.NeverRestarts:
		c.Diagnostics.AddAttributeError(at, c.name+` cannot be rebuilt while restart is "never"`, fmt.Sprintf(
			`With on_origin_change = "rebuild", a change of %s needs a restart, which restart = "never" rules out. `+
				`Set restart = "when_required", or stop the guest first.`, rebuild.Cause))
	default:
		c.Diagnostics.AddAttributeError(at, fmt.Sprintf("%s cannot be rebuilt while it is %s", c.name, status.Power),
			fmt.Sprintf("A change of %s needs it stopped. Set %s so that it runs or is stopped, and plan again.",
				rebuild.Cause, c.traits.PowerAttribute))
	}

	summary := "will get a rebuild, which deletes its boot disk "
	detail := fmt.Sprintf("%s names another origin.", rebuild.Cause)
	if rebuild.Possible {
		summary = "may get a rebuild, which deletes its boot disk "
		detail = fmt.Sprintf("That depends on %s, which is known only after apply.", rebuild.Cause)
	}
	deletion := "The old disk is deleted once the guest is ready."
	if !c.private.Unready && (plan.PowerUnknown != "" || !c.runsAfter(plan)) {
		deletion = "If the guest is left stopped, the old disk is deleted although the new one has never booted."
	}
	c.warn(summary+rebuild.OldDisk, detail+" A new boot disk takes the place of this one, and first-boot set-up "+
		"runs again. "+deletion+" Its id, MAC addresses and other disks stay.")
	return effect.List{{
		Kind: effect.Rebuild, ID: status.ID, Name: c.priorName, Reason: rebuild.Cause, Possible: rebuild.Possible,
	}}
}

// rebuildAdvice returns a sentence that offers a rebuild instead of a replacement, if the type has one.
func (c *call[S]) rebuildAdvice() string {
	if _, has := c.typ.Fields.Find(originChangeAttribute); !has || Rebuilds(c.Config) {
		return ""
	}
	return `To give it another image and keep its other disks, set on_origin_change = "rebuild". `
}
