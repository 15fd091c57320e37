package serve

import (
	"context"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// rules holds the checks that the framework would apply to an object, by attribute name.
type rules map[string]rule

type rule struct {
	required, writeOnly bool
	// needsFramework is true if the framework must validate the attribute whenever it is set, because it is
	// deprecated, read-only, or of a kind that is not checked here.
	needsFramework bool
	// valid checks a known value, and may be nil.
	valid  func(context.Context, tftypes.Value) bool
	nested rules
}

func rulesOf(attributes map[string]schema.Attribute, blocks map[string]schema.Block) rules {
	all := make(rules, len(attributes)+len(blocks))
	for name, a := range attributes {
		r := attributeRule(a)
		r.required = a.IsRequired()
		r.writeOnly = a.IsWriteOnly()
		readOnly := !a.IsRequired() && !a.IsOptional()
		r.needsFramework = r.needsFramework || a.GetDeprecationMessage() != "" || readOnly
		all[name] = r
	}
	for name, b := range blocks {
		r := blockRule(b)
		r.needsFramework = r.needsFramework || b.GetDeprecationMessage() != ""
		all[name] = r
	}
	return all
}

func attributeRule(attribute schema.Attribute) rule {
	switch a := attribute.(type) {
	case schema.StringAttribute:
		return rule{valid: validString(a.Validators)}
	case schema.Int64Attribute:
		return rule{valid: validInt(a.Validators)}
	case schema.Float64Attribute:
		return rule{needsFramework: len(a.Validators) > 0, valid: func(_ context.Context, v tftypes.Value) bool {
			f := tfvalue.AsFloat(v)
			return !math.IsInf(f, 0) && f != 0
		}}
	case schema.BoolAttribute:
		return rule{needsFramework: len(a.Validators) > 0}
	case schema.ListAttribute:
		return rule{needsFramework: len(a.Validators) > 0 || a.ElementType != types.StringType}
	case schema.SetAttribute:
		return rule{needsFramework: len(a.Validators) > 0 || a.ElementType != types.StringType}
	case schema.MapAttribute:
		return rule{needsFramework: len(a.Validators) > 0 || a.ElementType != types.StringType}
	case schema.SingleNestedAttribute:
		return rule{needsFramework: len(a.Validators) > 0, nested: rulesOf(a.Attributes, nil)}
	case schema.ListNestedAttribute:
		return rule{needsFramework: len(a.Validators) > 0, nested: rulesOf(a.NestedObject.Attributes, nil)}
	case schema.MapNestedAttribute:
		return rule{needsFramework: len(a.Validators) > 0, nested: rulesOf(a.NestedObject.Attributes, nil)}
	}
	return rule{needsFramework: true}
}

func blockRule(block schema.Block) rule {
	switch b := block.(type) {
	case schema.SingleNestedBlock:
		return rule{needsFramework: len(b.Validators) > 0, nested: rulesOf(b.Attributes, b.Blocks)}
	case schema.ListNestedBlock:
		nested := rulesOf(b.NestedObject.Attributes, b.NestedObject.Blocks)
		return rule{needsFramework: len(b.Validators) > 0, nested: nested}
	}
	return rule{needsFramework: true}
}

func validString(validators []validator.String) func(context.Context, tftypes.Value) bool {
	return func(ctx context.Context, v tftypes.Value) bool {
		req := validator.StringRequest{ConfigValue: types.StringValue(tfvalue.AsString(v))}
		var resp validator.StringResponse
		for _, check := range validators {
			check.ValidateString(ctx, req, &resp)
		}
		return len(resp.Diagnostics) == 0
	}
}

func validInt(validators []validator.Int64) func(context.Context, tftypes.Value) bool {
	return func(ctx context.Context, v tftypes.Value) bool {
		var number big.Float
		if v.As(&number) != nil {
			return false
		}
		n, accuracy := number.Int64()
		var resp validator.Int64Response
		for _, check := range validators {
			check.ValidateInt64(ctx, validator.Int64Request{ConfigValue: types.Int64Value(n)}, &resp)
		}
		return accuracy == big.Exact && len(resp.Diagnostics) == 0
	}
}

// pass reports whether the framework would accept the object without any diagnostic.
func (rs rules) pass(ctx context.Context, object tfvalue.Object, writeOnlyAllowed bool) bool {
	for name, r := range rs {
		switch v := object[name]; {
		case tfvalue.Null(v):
			if r.required {
				return false
			}
		case r.needsFramework, r.writeOnly && !writeOnlyAllowed, v.IsKnown() && r.valid != nil && !r.valid(ctx, v):
			return false
		case r.nested != nil:
			for _, element := range elements(v) {
				if !r.nested.pass(ctx, tfvalue.AsObject(element), writeOnlyAllowed) || !tfvalue.Known(element) {
					return false
				}
			}
		}
	}
	return true
}

func elements(v tftypes.Value) []tftypes.Value {
	switch v.Type().(type) {
	case tftypes.Object:
		return []tftypes.Value{v}
	case tftypes.Map:
		return slices.Collect(maps.Values(tfvalue.AsObject(v)))
	}
	return tfvalue.AsList(v)
}
