package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// planNetwork warns if a network will no longer serve VMs.
func planNetwork(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	servesVMs := func(values tfvalue.Object) bool { return slices.Contains(values.Strings("usages"), "vm") }
	if len(plan.Replace) > 0 || !servesVMs(plan.Prior) || servesVMs(plan.Planned) {
		return
	}
	verb := "deletes"
	if !plan.Planned["usages"].IsFullyKnown() {
		verb = "may delete"
	}
	plan.Diagnostics.AddAttributeWarning(path.Root("usages"),
		fmt.Sprintf("This plan %s the vNIC profiles of network %q", verb, plan.Prior.String("name")),
		`The engine deletes every profile of a network whose usages lack "vm", `+
			`and refuses the change while a VM or a template uses one.`)
}
