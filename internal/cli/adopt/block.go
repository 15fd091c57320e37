package adopt

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// block is a resource block in the folder.
type block struct {
	// file is the path from the folder.
	file string
	// syntax is nil in a JSON file.
	syntax *hclsyntax.Block
	// arguments holds the top-level arguments as text. One that is no literal is unknown.
	arguments tfvalue.Object
	mark      string
	// repeated is true if the block, or a module around it, has count or for_each.
	repeated bool
}

var markComment = regexp.MustCompile(regexp.QuoteMeta(markPrefix) + `([0-9a-f]+)`)

func newBlock(b *hcl.Block, text []byte, inRepeatedModule bool) *block {
	result := &block{file: b.DefRange.Filename, arguments: tfvalue.Object{}}
	attributes := attributesOf(b)
	for name, attribute := range attributes {
		result.arguments[name] = tfvalue.UnknownOf(tftypes.String)
		if text := textOf(attribute.Expr); text != "" {
			result.arguments[name] = tfvalue.String(text)
		}
	}
	result.repeated = inRepeatedModule || isRepeated(attributes)
	if body, ok := b.Body.(*hclsyntax.Body); ok {
		result.syntax = &hclsyntax.Block{Body: body, TypeRange: b.TypeRange, CloseBraceRange: body.Range()}
		if match := markComment.FindSubmatch(body.Range().SliceBytes(text)); match != nil {
			result.mark = string(match[1])
		}
	}
	return result
}

// attributesOf returns a block's arguments, whether or not it also has nested blocks.
func attributesOf(b *hcl.Block) hcl.Attributes {
	attributes, _ := b.Body.JustAttributes()
	return attributes
}

func isRepeated(attributes hcl.Attributes) bool {
	return attributes["count"] != nil || attributes["for_each"] != nil
}

// textOf returns the value of a literal string, number or boolean, or "" for any other expression.
func textOf(expression hcl.Expression) string {
	value, diags := expression.Value(&hcl.EvalContext{})
	if diags.HasErrors() {
		return ""
	}
	value, err := convert.Convert(value, cty.String)
	if err != nil || value.IsNull() || !value.IsKnown() {
		return ""
	}
	return value.AsString()
}

// holdsMoreThan reports whether the block has something that an object's values cannot supply, and whose loss
// could cost data: a meta-argument, a setting of the provider, an origin, or the key of a disk. That includes
// the absence of an argument whose return would replace the object.
func (b *block) holdsMoreThan(o *object) bool {
	written := o.kind.worthWriting("", o.kind.Fields, o.values)
	wasRemoved := func(f attr.Field) bool {
		return f.Replace && f.Mode == attr.Clears && !f.Block && b.syntax.Body.Attributes[f.Name] == nil
	}
	if slices.ContainsFunc(written, wasRemoved) {
		return true
	}
	ignores := func(nested *hclsyntax.Block) bool { return ignoresExactly(nested, o.ignoredChanges()) }
	isSupplied := func(path string) bool {
		return slices.ContainsFunc(o.secrets, func(s secret) bool {
			return s.attribute == path && (!s.ignored || slices.ContainsFunc(b.syntax.Body.Blocks, ignores))
		})
	}
	isLost := func(name string) bool {
		if isSupplied(name) {
			return false
		}
		f, isField := o.kind.Fields.Find(name)
		_, isWritten := written.Find(name)
		return !isField || !isWritten && (f.Local || f.Secret || f.WriteOnly || replaces(f))
	}
	for name, attribute := range b.syntax.Body.Attributes {
		if f, _ := o.kind.Fields.Find(name); isLost(name) || f.Nesting == attr.Map && !hasKeys(o.values, attribute) {
			return true
		}
	}
	return slices.ContainsFunc(b.syntax.Body.Blocks, func(nested *hclsyntax.Block) bool {
		return !ignores(nested) && (setsUnreported("", o.kind.Fields, nested, isSupplied) || isLost(nested.Type))
	})
}

// ignoresExactly reports whether a nested block is a lifecycle that does nothing but ignore changes to these items.
func ignoresExactly(b *hclsyntax.Block, items []string) bool {
	attribute := b.Body.Attributes["ignore_changes"]
	if b.Type != "lifecycle" || attribute == nil || len(b.Body.Attributes)+len(b.Body.Blocks) > 1 {
		return false
	}
	listed, diags := hcl.ExprList(attribute.Expr)
	return !diags.HasErrors() && slices.EqualFunc(listed, items, func(expression hcl.Expression, item string) bool {
		return addressIn(&hcl.Attribute{Expr: expression}) == item
	})
}

// setsUnreported reports whether a nested block, at any depth, sets what neither an import nor a variable supplies.
func setsUnreported(prefix string, fields attr.Fields, b *hclsyntax.Block, isSupplied func(path string) bool) bool {
	f, _ := fields.Find(b.Type)
	prefix += b.Type + "."
	for name := range b.Body.Attributes {
		child, _ := f.Fields.Find(name)
		unreported := f.Local || child.Local || child.Secret || child.WriteOnly || child.Replace
		if unreported && !isSupplied(prefix+name) {
			return true
		}
	}
	return slices.ContainsFunc(b.Body.Blocks, func(inner *hclsyntax.Block) bool {
		return setsUnreported(prefix, f.Fields, inner, isSupplied)
	})
}

func replaces(f attr.Field) bool { return f.Replace || slices.ContainsFunc(f.Fields, replaces) }

// hasKeys reports whether the values have every key of a map that an argument declares.
func hasKeys(values tfvalue.Object, attribute *hclsyntax.Attribute) bool {
	pairs, diags := hcl.ExprMap(attribute.Expr)
	entries := values.Object(attribute.Name)
	return !diags.HasErrors() && !slices.ContainsFunc(pairs, func(pair hcl.KeyValuePair) bool {
		return !tfvalue.Known(entries[textOf(pair.Key)])
	})
}
