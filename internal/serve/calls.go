package serve

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

// ValidateResourceConfig responds directly only if the configuration has no diagnostics. Otherwise the
// framework validates it again, so that it writes every message.
func (s *server) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if c := s.beginCall(ctx, req.TypeName); c != nil {
		config := tfsdk.Config{Schema: c.schema, Raw: c.decode(req.Config)}
		writeOnly := req.ClientCapabilities != nil && req.ClientCapabilities.WriteOnlyAttributesAllowed
		if !c.needsFramework && c.rules.pass(ctx, tfvalue.AsObject(config.Raw), writeOnly) {
			var resp resource.ValidateConfigResponse
			c.resource.ValidateConfig(ctx, resource.ValidateConfigRequest{Config: config}, &resp)
			if len(resp.Diagnostics) == 0 {
				return &tfprotov6.ValidateResourceConfigResponse{}, nil
			}
		}
	}
	return s.ProviderServer.ValidateResourceConfig(ctx, req)
}

// UpgradeResourceState handles state of the current version, for which only the encoding changes. Core calls
// it for all state, not only for old versions.
func (s *server) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if c := s.beginCall(ctx, req.TypeName); c != nil && req.Version == generic.SchemaVersion && req.RawState != nil {
		if state, ok := repack(req.RawState.JSON, c.fields); ok {
			upgraded := &tfprotov6.DynamicValue{MsgPack: state}
			return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: upgraded}, nil
		}
	}
	return s.ProviderServer.UpgradeResourceState(ctx, req)
}

func (s *server) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	c := s.beginCall(ctx, req.TypeName)
	if c == nil {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	read := resource.ReadRequest{State: c.state(req.CurrentState)}
	read.Private = decodePrivate(ctx, c, req.Private, read.Private)
	if c.needsFramework {
		return s.ProviderServer.ReadResource(ctx, req)
	}
	ctx, done := s.stoppable(ctx)
	defer done()
	resp := resource.ReadResponse{State: read.State, Private: read.Private}
	c.resource.Read(ctx, read, &resp)
	state, err := c.encode(resp.State.Raw)
	return &tfprotov6.ReadResourceResponse{
		NewState:    state,
		NewIdentity: s.identities.typeOf(req.TypeName).encode(tfvalue.AsObject(resp.State.Raw)),
		Private:     encodePrivate(ctx, resp.Private),
		Diagnostics: diagnostics(resp.Diagnostics),
	}, err
}

func (s *server) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	c := s.beginCall(ctx, req.TypeName)
	if c == nil {
		return s.planByFramework(ctx, req)
	}
	// A resource only checks whether the proposed plan is null. Passing the configuration instead saves
	// decoding it.
	config := c.decode(req.Config)
	modify := resource.ModifyPlanRequest{
		Config: tfsdk.Config{Schema: c.schema, Raw: config},
		Plan:   tfsdk.Plan{Schema: c.schema, Raw: config},
		State:  c.state(req.PriorState),
	}
	modify.Private = decodePrivate(ctx, c, req.PriorPrivate, modify.Private)
	if c.needsFramework {
		return s.planByFramework(ctx, req)
	}
	ctx, done := s.stoppable(ctx)
	defer done()
	resp := resource.ModifyPlanResponse{Plan: modify.Plan, Private: modify.Private}
	c.resource.ModifyPlan(ctx, modify, &resp)
	planned, err := c.encode(resp.Plan.Raw)
	values := tfvalue.AsObject(resp.Plan.Raw)
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedIdentity:             s.identities.typeOf(req.TypeName).encode(values),
		PlannedState:                planned,
		PlannedPrivate:              encodePrivate(ctx, resp.Private),
		RequiresReplace:             attributePaths(resp.RequiresReplace),
		Diagnostics:                 diagnostics(resp.Diagnostics),
		UnsafeToUseLegacyTypeSystem: c.hasUnknownBlock(values),
	}, err
}

func (c *call) state(v *tfprotov6.DynamicValue) tfsdk.State {
	return tfsdk.State{Schema: c.schema, Raw: c.decode(v)}
}

func (c *call) decode(v *tfprotov6.DynamicValue) tftypes.Value {
	if v == nil || v.MsgPack == nil {
		c.needsFramework = true
		return tftypes.Value{}
	}
	value, err := unpack(v.MsgPack, c.typ, c.fields)
	c.needsFramework = c.needsFramework || err != nil
	return value
}

func (c *call) encode(v tftypes.Value) (*tfprotov6.DynamicValue, error) {
	data, err := pack(v, c.fields)
	return &tfprotov6.DynamicValue{MsgPack: data}, err
}

func diagnostics(diags diag.Diagnostics) []*tfprotov6.Diagnostic {
	var converted []*tfprotov6.Diagnostic
	for _, d := range diags {
		one := &tfprotov6.Diagnostic{
			Severity: tfprotov6.DiagnosticSeverityWarning, Summary: d.Summary(), Detail: d.Detail(),
		}
		if d.Severity() == diag.SeverityError {
			one.Severity = tfprotov6.DiagnosticSeverityError
		}
		if at, ok := d.(diag.DiagnosticWithPath); ok {
			one.Attribute = attributePath(at.Path())
		}
		converted = append(converted, one)
	}
	return converted
}
