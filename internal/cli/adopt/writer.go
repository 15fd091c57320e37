package adopt

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// writer turns one resource's state into its configuration.
type writer struct {
	Style
	// refer returns the expression that stands for a value of the attribute at path, or nil.
	refer func(path, text string) hclwrite.Tokens
}

// body writes an object's attributes, and then its blocks. Prefix is empty, or a path and a dot.
func (w writer) body(
	body *hclwrite.Body, prefix string, fields attr.Fields, values tfvalue.Object, secrets ...secret,
) {
	fields = w.worthWriting(prefix, fields, values)
	for _, f := range fields {
		if !f.Block {
			body.SetAttributeRaw(f.Name, w.expression(prefix+f.Name, f, values[f.Name]))
		}
	}
	for _, s := range secrets {
		if block, name := s.place(); block == prefix {
			body.SetAttributeRaw(name, identifier("var."+s.variable))
		}
	}
	for _, f := range fields.Where(func(f attr.Field) bool { return f.Block }) {
		for _, object := range f.Objects(values[f.Name]) {
			if prefix == "" {
				body.AppendNewline()
			}
			w.body(body.AppendNewBlock(f.Name, nil).Body(), prefix+f.Name+".", f.Fields, object, secrets...)
		}
	}
}

func (w writer) expression(path string, f attr.Field, v tftypes.Value) hclwrite.Tokens {
	object := func(v tftypes.Value) hclwrite.Tokens { return w.object(path, f, v) }
	switch f.Nesting {
	case attr.Leaf:
		return literal(v, func(text string) hclwrite.Tokens { return w.refer(path, text) })
	case attr.Single:
		return w.object(path, f, v)
	case attr.Map:
		return mapping(tfvalue.AsObject(v), object)
	default:
		return tuple(tfvalue.AsList(v), object)
	}
}

func (w writer) object(path string, f attr.Field, v tftypes.Value) hclwrite.Tokens {
	var attributes []hclwrite.ObjectAttrTokens
	values := tfvalue.AsObject(v)
	for _, child := range w.worthWriting(path+".", f.Fields, values) {
		attributes = append(attributes, hclwrite.ObjectAttrTokens{
			Name: identifier(child.Name), Value: w.expression(path+"."+child.Name, child, values[child.Name]),
		})
	}
	return hclwrite.TokensForObject(attributes)
}

func mapping(entries tfvalue.Object, format func(tftypes.Value) hclwrite.Tokens) hclwrite.Tokens {
	var attributes []hclwrite.ObjectAttrTokens
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		attributes = append(attributes, hclwrite.ObjectAttrTokens{Name: mapKey(name), Value: format(entries[name])})
	}
	return hclwrite.TokensForObject(attributes)
}

func tuple(items []tftypes.Value, format func(tftypes.Value) hclwrite.Tokens) hclwrite.Tokens {
	formatted := make([]hclwrite.Tokens, len(items))
	for i, item := range items {
		formatted[i] = format(item)
	}
	return hclwrite.TokensForTuple(formatted)
}
