package guest

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/tfvalue"
)

// Restart is what a plan knows when it decides on a restart. Core plans again
// during apply and both plans must agree, so none of it may come from a fresh
// call to the engine.
type Restart struct {
	// Guest names the guest in messages, as in `VM "web"`.
	Guest string
	// Running is whether the guest runs now and is to keep running.
	Running bool
	// Never is whether the restart setting forbids restarts.
	Never bool
	// Required lists the changed attributes that need a restart.
	Required []string
	// Possible lists the unknown attributes that could need one.
	Possible []string
	// Requested is whether restart_triggers changed.
	Requested bool
	// Count is the prior restart_count.
	Count int64
}

// Plan gives the planned restart_count, and warns of what it means.
func (r Restart) Plan(diags *diag.Diagnostics) tftypes.Value {
	causes := r.Required
	if r.Requested {
		causes = append([]string{"restart_triggers"}, causes...)
	}
	switch {
	case !r.Running:
	case r.Never:
		if len(causes) > 0 {
			diags.AddWarning(fmt.Sprintf("%s has changes that wait for a restart: %s", r.Guest, strings.Join(causes, ", ")),
				`It keeps running, because restart is "never". Restart it yourself, or set restart = "when_required".`)
		}
	case len(causes) > 0:
		diags.AddWarning(fmt.Sprintf("%s will restart to change %s", r.Guest, strings.Join(causes, ", ")),
			`It is shut down and started again, once for all changes. Set restart = "never" to keep it running and leave them pending.`)
		return tfvalue.Int(r.Count + 1)
	case len(r.Possible) > 0:
		diags.AddWarning(fmt.Sprintf("%s may restart, depending on %s", r.Guest, strings.Join(r.Possible, ", ")),
			`The value is known only after apply. Set restart = "never" to rule a restart out.`)
		return tfvalue.UnknownOf(tftypes.Number)
	}
	return tfvalue.Int(r.Count)
}

// Triggered compares the prior and the planned restart_triggers. The first
// value is only recorded, and removing the attribute asks for nothing.
func Triggered(prior, planned tftypes.Value) (requested, possible bool) {
	switch {
	case tfvalue.Null(prior) || tfvalue.Null(planned):
		return false, false
	case !planned.IsFullyKnown():
		return false, true
	}
	return !tfvalue.Equal(prior, planned), false
}

// Warn adds notices to a plan's or an apply's diagnostics.
func Warn(diags *diag.Diagnostics, notices ...Notice) {
	for _, notice := range notices {
		diags.AddWarning(notice.Summary, notice.Detail)
	}
}
