package generic

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/transport/wire"
)

// UpgradeState implements [resource.ResourceWithUpgradeState] for state that a peer provider wrote. All of the
// peers' releases use schema version 0.
func (b *Base[E]) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		StateUpgrader: func(_ context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			b.upgradeState(req.RawState, 0, &resp.State, &resp.Diagnostics)
		},
	}}
}

// MoveState implements [resource.ResourceWithMoveState] between the type's names, in this provider or a peer.
// It cannot check the source's provider, because OpenTofu sends only its short name.
func (b *Base[E]) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{
		StateMover: func(_ context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
			if slices.Contains(b.Definition.Names, req.SourceTypeName) {
				b.upgradeState(req.SourceRawState, req.SourceSchemaVersion, &resp.TargetState, &resp.Diagnostics)
			}
		},
	}}
}

func (b *Base[E]) upgradeState(raw *tfprotov6.RawState, version int64, state *tfsdk.State, diags *diag.Diagnostics) {
	doc, err := wire.Decode(raw.JSON)
	if err == nil && version == 0 && b.Upgrade != nil {
		err = b.Upgrade(doc)
	}
	if err != nil {
		diags.AddError(fmt.Sprintf("Cannot open this state of %s", b.Name), err.Error())
		return
	}
	t := b.Definition.Type()
	t.SetState(state, t.Fields.FromState(doc, version == 0))
}
