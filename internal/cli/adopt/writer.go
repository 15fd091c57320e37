package adopt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// writer turns one resource's state into its configuration.
type writer struct {
	*Kind
	refs references
}

// body writes an object's attributes, and then its blocks. Prefix is empty, or a path and a dot.
func (w writer) body(body *hclwrite.Body, prefix string, fields attr.Fields, values tfvalue.Object) {
	fields = w.worthWriting(prefix, fields, values)
	for _, f := range fields {
		if !f.Block {
			body.SetAttributeRaw(f.Name, w.expression(prefix+f.Name, f, values[f.Name]))
		}
	}
	for _, f := range fields.Where(func(f attr.Field) bool { return f.Block }) {
		for _, object := range f.Objects(values[f.Name]) {
			if prefix == "" {
				body.AppendNewline()
			}
			w.body(body.AppendNewBlock(f.Name, nil).Body(), prefix+f.Name+".", f.Fields, object)
		}
	}
}

// worthWriting returns the fields to write, in order. That includes every block, even one with only default
// values, because core plans an update for a block that is in state but not in the configuration.
func (w writer) worthWriting(prefix string, fields attr.Fields, values tfvalue.Object) attr.Fields {
	fields = fields.Where(func(f attr.Field) bool {
		switch v := values[f.Name]; {
		case !tfvalue.Known(v), slices.Contains(w.Hidden, prefix+f.Name):
			return false
		case f.Mode == attr.Computed, f.Secret, f.WriteOnly:
			return false
		case f.Block, f.Mode == attr.Required:
			return true
		case f.Mode == attr.Clears && !tfvalue.Known(f.Default):
			return true // leaving it out would unset it
		case f.Nesting == attr.Single:
			return len(w.worthWriting(prefix+f.Name+".", f.Fields, tfvalue.AsObject(v))) > 0
		case attr.Blank(v):
			return false
		default:
			return slices.Contains(w.Leading, prefix+f.Name) || !tfvalue.Equal(v, f.Default)
		}
	})
	rank := func(f attr.Field) int {
		if i := slices.Index(w.Leading, prefix+f.Name); i >= 0 {
			return i
		}
		return len(w.Leading)
	}
	slices.SortStableFunc(fields, func(a, b attr.Field) int { return cmp.Compare(rank(a), rank(b)) })
	return fields
}

func (w writer) expression(path string, f attr.Field, v tftypes.Value) hclwrite.Tokens {
	object := func(v tftypes.Value) hclwrite.Tokens { return w.object(path, f, v) }
	switch f.Nesting {
	case attr.Leaf:
		return literal(v, func(text string) hclwrite.Tokens {
			if reference, ok := w.refs.to(path, text); ok {
				return reference
			}
			return quoted(text)
		})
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
		attributes = append(attributes, hclwrite.ObjectAttrTokens{Name: key(name), Value: format(entries[name])})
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
