package serve

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// ApplyResourceChange decides whether the framework is needed before it calls the resource, since a change
// cannot be made twice.
func (s *server) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	c := s.beginCall(ctx, req.TypeName)
	if c == nil {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	change := resource.UpdateRequest{
		Config: tfsdk.Config{Schema: c.schema, Raw: c.decode(req.Config)},
		Plan:   tfsdk.Plan{Schema: c.schema, Raw: c.decode(req.PlannedState)},
		State:  c.state(req.PriorState),
	}
	plannedPrivate := req.PlannedPrivate
	if change.State.Raw.IsNull() {
		plannedPrivate = nil // In a replacement, it is that of the former object.
	}
	change.Private = decodePrivate(ctx, c, plannedPrivate, change.Private)
	if c.needsFramework {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}

	ctx, done := s.stoppable(ctx)
	defer done()
	state, diags := c.apply(ctx, change)
	resp := &tfprotov6.ApplyResourceChangeResponse{
		NewIdentity: s.identities.typeOf(req.TypeName).encode(tfvalue.AsObject(state.Raw)),
		Diagnostics: diagnostics(diags),
	}
	if !state.Raw.IsNull() {
		resp.Private = encodePrivate(ctx, change.Private)
	}
	var err error
	resp.NewState, err = c.encode(state.Raw)
	return resp, err
}

// apply creates, updates or deletes the resource, which changes the request's private state in place.
func (c *call) apply(ctx context.Context, change resource.UpdateRequest) (tfsdk.State, diag.Diagnostics) {
	switch {
	case change.State.Raw.IsNull():
		resp := resource.CreateResponse{State: change.State, Private: change.Private}
		c.resource.Create(ctx, resource.CreateRequest{Config: change.Config, Plan: change.Plan}, &resp)
		return resp.State, resp.Diagnostics
	case change.Plan.Raw.IsNull():
		resp := resource.DeleteResponse{State: change.State, Private: change.Private}
		c.resource.Delete(ctx, resource.DeleteRequest{State: change.State, Private: change.Private}, &resp)
		if !resp.Diagnostics.HasError() {
			resp.State.Raw = change.Plan.Raw
		}
		return resp.State, resp.Diagnostics
	}
	resp := resource.UpdateResponse{State: change.State, Private: change.Private}
	c.resource.Update(ctx, change, &resp)
	return resp.State, resp.Diagnostics
}
