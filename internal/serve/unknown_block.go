package serve

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// hasUnknownBlock reports whether a plan leaves it open whether a single block exists; see
// [attr.Fields.Plan]. Core accepts such a plan only in a response that claims the older plugin
// SDK's type system, which makes it skip comparing that one plan with the configuration.
func (k *resourceType) hasUnknownBlock(planned tfvalue.Object) bool {
	return slices.ContainsFunc(k.fields, func(f attr.Field) bool {
		return f.Block && f.Nesting == attr.Single && tfvalue.Unknown(planned[f.Name])
	})
}

// planByFramework lets the framework make the plan, and adds the flag that an unknown block needs.
func (s *server) planByFramework(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.ProviderServer.PlanResourceChange(ctx, req)
	s.once.Do(func() { s.index(context.WithoutCancel(ctx)) })
	if err != nil || resp.PlannedState == nil || s.resourceTypes[req.TypeName] == nil {
		return resp, err
	}
	k := s.resourceTypes[req.TypeName]()
	planned, err := resp.PlannedState.Unmarshal(k.typ)
	if err != nil {
		return nil, err
	}
	//nolint:staticcheck // There is no other way; see hasUnknownBlock.
	resp.UnsafeToUseLegacyTypeSystem = k.hasUnknownBlock(tfvalue.AsObject(planned))
	return resp, nil
}
