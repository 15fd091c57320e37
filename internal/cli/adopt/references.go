package adopt

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/virtform/virtform/internal/generic"
)

// split cuts a value into the part that a reference replaces and the text around it. A reference's Before may
// start with "*", and its After may end with one.
func split(reference generic.Reference, text string) (before, value, after string, ok bool) {
	start, end := len(reference.Before), len(text)-len(reference.After)
	if separator, open := strings.CutPrefix(reference.Before, "*"); open {
		start = strings.LastIndex(text, separator) + len(separator)
	}
	if separator, open := strings.CutSuffix(reference.After, "*"); open {
		end = strings.Index(text, separator)
	}
	if start < 0 || start >= end {
		return "", "", "", false
	}
	before, value, after = text[:start], text[start:end], text[end:]
	return before, value, after, generic.MatchName(reference.Before, before) && generic.MatchName(reference.After, after)
}

// refer returns the expression that stands for a value of an object's attribute, or nil. It prefers a resource of
// this run or an earlier one to a data source.
func (p *printer) refer(ctx context.Context, from *object, path, text string) hclwrite.Tokens {
	for _, reference := range from.kind.References[path] {
		before, value, after, ok := split(reference, text)
		if !ok {
			continue
		}
		if target := p.resourceFor(ctx, from, reference, value); target != nil {
			from.uses = append(from.uses, target)
			address := target.address()
			if target.claim != nil {
				address = target.claim.address
			}
			return interpolate(before, address+"."+reference.Attribute, after)
		}
		if reference.Attribute == "id" {
			if address := p.lookUp(ctx, reference.Type, value); address != "" {
				return interpolate(before, address+".id", after)
			}
		}
	}
	return nil
}

// resourceFor returns the one object that has the value and a resource in the root module, or nil.
func (p *printer) resourceFor(ctx context.Context, from *object, reference generic.Reference, value string) *object {
	k := p.byType[reference.Type]
	if k == nil || k.LeaveOut != "" {
		return nil
	}
	if k.listing == nil && p.err == nil && len(p.entriesOf(k)) > 0 {
		p.err = p.list(ctx, k)
	}
	if k.listing == nil {
		return nil
	}
	node := p.Fleet.NodeAttribute()
	candidates := slices.DeleteFunc(slices.Clone(k.listing.having(reference.Attribute, value)), func(o *object) bool {
		here, there := from.values.String(node), o.Keys.String(node)
		return here != "" && there != "" && here != there
	})
	if len(candidates) != 1 {
		return nil
	}
	target := candidates[0]
	if declared := target.values != nil || target.claim != nil && target.claim.referable(); !declared {
		return nil
	}
	if target.reaches(from) {
		return nil
	}
	return target
}

// reaches reports whether an object is another, or refers to it through any number of others.
func (o *object) reaches(other *object) bool {
	return o == other || slices.ContainsFunc(o.uses, func(used *object) bool { return used.reaches(other) })
}

// interpolate returns an expression between two texts.
func interpolate(before, expression, after string) hclwrite.Tokens {
	if before == "" && after == "" {
		return identifier(expression)
	}
	start, end := string(quoted(before).Bytes()), string(quoted(after).Bytes())
	return identifier(strings.TrimSuffix(start, `"`) + "${" + expression + "}" + end[1:])
}
