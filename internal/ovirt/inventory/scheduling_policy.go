package inventory

import (
	"context"
	"slices"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wire"
)

// schedulingPolicyStore orders the writes of an update. After each write, the engine requires that
// every property belongs to one of the policy's units.
type schedulingPolicyStore struct{ generic.Store }

// Update unsets the declared properties while the units change, and then sets them.
func (s schedulingPolicyStore) Update(ctx context.Context, req *generic.Request) error {
	if !req.Config.Known("properties") || !changesCollection(req) {
		return s.Store.Update(ctx, req)
	}
	field := req.Type.Fields.Get("properties")
	desired, err := field.Encode(req.Config["properties"])
	if err != nil {
		return err
	}
	setProperties := func(properties wire.Value) error {
		step := *req
		step.Body = wire.Object{}
		step.Cleared = nil
		step.Body.Set(field.Wire, properties)
		return s.Store.Update(ctx, &step)
	}
	if req.Current.Has(field.Wire) {
		if err := setProperties(wire.Of([]wire.Object{})); err != nil {
			return err
		}
	}
	req.Take(field.Wire)
	if err := s.Store.Update(ctx, req); err != nil {
		return err
	}
	return setProperties(desired)
}

func changesCollection(req *generic.Request) bool {
	isCollection := func(f attr.Field) bool { return f.Collection != nil }
	isSet := func(f attr.Field) bool { return req.Body.Has(f.Wire) }
	return slices.ContainsFunc(req.Cleared, isCollection) ||
		slices.ContainsFunc(req.Type.Fields.Where(isCollection), isSet)
}
