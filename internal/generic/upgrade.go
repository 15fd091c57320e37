package generic

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

// UpgradeState implements [resource.ResourceWithUpgradeState] for the peers'
// state, which has version 0 whatever release wrote it.
func (b *Base[E]) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return map[int64]resource.StateUpgrader{0: {
		StateUpgrader: func(_ context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			b.open(req.RawState, 0, &resp.State, &resp.Diagnostics)
		},
	}}
}

// MoveState implements [resource.ResourceWithMoveState] between the type's
// names, here or in the peer. It cannot go by the source's provider, of which
// OpenTofu gives only the short name.
func (b *Base[E]) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{
		StateMover: func(_ context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
			if slices.Contains(b.Definition.Names, req.SourceTypeName) {
				b.open(req.SourceRawState, req.SourceSchemaVersion, &resp.TargetState, &resp.Diagnostics)
			}
		},
	}}
}

func (b *Base[E]) open(raw *tfprotov6.RawState, version int64, state *tfsdk.State, diags *diag.Diagnostics) {
	doc, err := wire.Decode(raw.JSON)
	if err == nil && version == 0 && b.Upgrade != nil {
		err = b.Upgrade(doc)
	}
	if err != nil {
		diags.AddError(fmt.Sprintf("Cannot open this state of %s", b.Name), err.Error())
		return
	}
	t := b.Definition.Type()
	t.SetState(state, t.Fields.fromState(doc, version == 0))
}

// fromState reads state that may have more, fewer or differently typed attributes.
func (fs Fields) fromState(doc wire.Object, peer bool) tfvalue.Object {
	values := tfvalue.Object{}
	for _, f := range fs {
		v := f.fromState(wire.Of(doc[f.Name]), peer)
		switch {
		case f.WriteOnly:
			v = f.None()
		case tfvalue.Null(v), peer && f.Mode == Clears && blank(v):
			// The older plugin SDK stores "" and [] for what was omitted.
			v = f.kept(tftypes.Value{})
		}
		values[f.Name] = v
	}
	return values
}

func (f Field) fromState(member wire.Value, peer bool) tftypes.Value {
	switch {
	case member.Absent():
		return tfvalue.NullOf(f.Type)
	case f.Nesting == Leaf:
		return decodePlain(f.Type, member, "")
	case f.Nesting == Map:
		entries := tfvalue.Object{}
		for key, entry := range member.Object() {
			entries[key] = f.Fields.fromState(wire.Of(entry).Object(), peer).Value(tfvalue.ElementType(f.Type))
		}
		return entries.Value(f.Type)
	}
	var objects []tfvalue.Object
	for _, item := range listOf(member) {
		objects = append(objects, f.Fields.fromState(item.Object(), peer))
	}
	return f.Value(objects...)
}
