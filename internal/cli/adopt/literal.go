package adopt

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// literal formats a value as HCL. It calls text to format each string.
func literal(v tftypes.Value, text func(string) hclwrite.Tokens) hclwrite.Tokens {
	element := func(v tftypes.Value) hclwrite.Tokens { return literal(v, text) }
	switch typ := v.Type(); {
	case typ.Is(tftypes.String):
		return text(tfvalue.AsString(v))
	case typ.Is(tftypes.Bool):
		return hclwrite.TokensForValue(cty.BoolVal(tfvalue.AsBool(v)))
	case typ.Is(tftypes.Number):
		return hclwrite.TokensForValue(cty.MustParseNumberVal(tfvalue.AsText(v)))
	case typ.Is(tftypes.Map{}):
		return mapping(tfvalue.AsObject(v), element)
	default:
		return tuple(tfvalue.AsList(v), element)
	}
}

func quoted(text string) hclwrite.Tokens { return hclwrite.TokensForValue(cty.StringVal(text)) }

func identifier(name string) hclwrite.Tokens { return hclwrite.TokensForIdentifier(name) }

// key formats a map key, without quotes if that does not change its meaning.
func key(name string) hclwrite.Tokens {
	if hclsyntax.ValidIdentifier(name) && !slices.Contains([]string{"for", "null", "true", "false"}, name) {
		return identifier(name)
	}
	return quoted(name)
}
