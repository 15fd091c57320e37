package adopt

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// literal formats a value as HCL. For each string and number, refer returns an expression to use instead, or nil.
func literal(v tftypes.Value, refer func(string) hclwrite.Tokens) hclwrite.Tokens {
	element := func(v tftypes.Value) hclwrite.Tokens { return literal(v, refer) }
	switch typ := v.Type(); {
	case v.IsNull():
		return identifier("null")
	case typ.Is(tftypes.String), typ.Is(tftypes.Number):
		if tokens := refer(tfvalue.AsText(v)); tokens != nil {
			return tokens
		}
		if typ.Is(tftypes.String) {
			return quoted(tfvalue.AsString(v))
		}
		return hclwrite.TokensForValue(cty.MustParseNumberVal(tfvalue.AsText(v)))
	case typ.Is(tftypes.Bool):
		return hclwrite.TokensForValue(cty.BoolVal(tfvalue.AsBool(v)))
	case typ.Is(tftypes.Map{}):
		return mapping(tfvalue.AsObject(v), element)
	default:
		return tuple(tfvalue.AsList(v), element)
	}
}

func noReference(string) hclwrite.Tokens { return nil }

func quoted(text string) hclwrite.Tokens { return hclwrite.TokensForValue(cty.StringVal(text)) }

func identifier(name string) hclwrite.Tokens { return hclwrite.TokensForIdentifier(name) }

// mapKey formats a map key, without quotes if that does not change its meaning.
func mapKey(name string) hclwrite.Tokens {
	if hclsyntax.ValidIdentifier(name) && !slices.Contains([]string{"for", "null", "true", "false"}, name) {
		return identifier(name)
	}
	return quoted(name)
}
