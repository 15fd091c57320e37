package generic

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// Identity describes how the objects of an importable type are told apart, and how they can be filtered. An
// object's identity is the attributes of its import id.
type Identity struct {
	Definition *Definition
	// Fields holds the attributes of an identity, and Filters those that a [Filter] can name.
	Fields, Filters attr.Fields
	// Tagged is true if a filter can have tags.
	Tagged bool

	// forms lists the import ids, and sets the attributes of the identity that each stands for.
	forms []Template
	sets  [][]string
	// listed holds the attributes that a search reads from a listing.
	listed attr.Fields
	// locate returns the attributes of the import id that the identity lacks.
	locate func(context.Context, Engine, tfvalue.Object) (tfvalue.Object, error)
}

// Identity implements [Searcher].
func (p *Provider[E]) Identity(typeName string) *Identity {
	for _, d := range p.Catalog.Resources {
		if slices.Contains(d.Names, typeName) {
			return p.Discovery.identity(d)
		}
	}
	return nil
}

func (discovery *Discovery[E]) identity(d *Definition) *Identity {
	t, finder := d.Type(), discovery.Finders[d]
	i := &Identity{Definition: d, Tagged: finder.Tagged, forms: finder.Forms}
	switch {
	case i.forms != nil:
	case len(t.Import) == 0:
		return nil
	case len(t.Import) == 1 && len(t.Import[0].Names()) == 0:
		i.forms = []Template{"{id}"} // There is one such object, and its id is a constant.
	default:
		i.forms = t.Import
	}
	listed := slices.Clone(finder.By)
	for _, form := range i.forms {
		names := form.Names()
		listed = append(listed, names...)
		if finder.Locate != nil && len(names) > 1 {
			names = slices.DeleteFunc(names, func(name string) bool { return name == discovery.Place })
		}
		i.sets = append(i.sets, slices.Sorted(slices.Values(names)))
	}
	identifying := slices.Concat(i.sets...)
	i.Fields = t.Fields.Where(func(f attr.Field) bool { return slices.Contains(identifying, f.Name) })
	i.listed = t.Fields.Where(func(f attr.Field) bool {
		isReference := f.Mode == attr.Required && f.Mapped() && !f.Unread && strings.HasSuffix(f.Name, "_id")
		return isReference || slices.Contains(listed, f.Name)
	})
	i.Filters = i.listed.Where(func(f attr.Field) bool { return f.Name != "id" })
	if finder.Locate != nil {
		i.locate = func(ctx context.Context, engine Engine, values tfvalue.Object) (tfvalue.Object, error) {
			client, _ := engine.(E)
			place, err := finder.Locate(ctx, client, values)
			if place == "" {
				return nil, err
			}
			return tfvalue.Object{discovery.Place: tfvalue.String(place)}, err
		}
	}
	return i
}

// Required reports whether every identity of the type has the attribute.
func (i *Identity) Required(name string) bool {
	return !slices.ContainsFunc(i.sets, func(set []string) bool { return !slices.Contains(set, name) })
}

// Sets lists the combinations of attributes that an identity can have.
func (i *Identity) Sets() [][]string {
	return slices.CompactFunc(slices.Clone(i.sets), slices.Equal)
}

// Of returns the identity of the object with these attributes, or nil if they do not identify one yet.
func (i *Identity) Of(values tfvalue.Object) tfvalue.Object {
	if values == nil || slices.ContainsFunc(i.Fields, func(f attr.Field) bool { return values.Unknown(f.Name) }) {
		return nil
	}
	var identity tfvalue.Object
	for _, set := range i.sets {
		if !hasAll(values, set) || identity != nil && len(set) <= len(identity) {
			continue
		}
		identity = make(tfvalue.Object, len(set))
		for _, name := range set {
			identity[name] = values[name]
		}
	}
	return identity
}

// hasAll reports whether each of the named attributes has a value other than "".
func hasAll(values tfvalue.Object, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !values.Known(name) || attr.Blank(values[name]) })
}

// ImportID returns the import id of the object with an identity that the user wrote.
func (i *Identity) ImportID(ctx context.Context, engine Engine, identity tfvalue.Object) (string, error) {
	values := maps.Clone(identity)
	maps.DeleteFunc(values, func(name string, _ tftypes.Value) bool { return values.Null(name) })
	given := slices.Sorted(maps.Keys(values))
	isGiven := func(set []string) bool { return slices.Equal(set, given) }
	if !hasAll(values, given) || !slices.ContainsFunc(i.sets, isGiven) {
		var choices []string
		for _, set := range i.Sets() {
			choices = append(choices, "{"+strings.Join(set, ", ")+"}")
		}
		return "", fmt.Errorf("the identity must have exactly the attributes %s, and none may be empty",
			strings.Join(choices, " or "))
	}
	if i.locate != nil {
		located, err := i.locate(ctx, engine, values)
		if err != nil {
			return "", err
		}
		maps.Copy(values, located)
	}
	id, _ := mostSpecific(i.forms, values).Expand(values)
	return id, nil
}

// mostSpecific returns the first of the forms that use the most attributes, among those that values can fill in.
func mostSpecific(forms []Template, values tfvalue.Object) (best Template) {
	for _, form := range forms {
		if _, complete := form.Expand(values); complete && (best == "" || len(form.Names()) > len(best.Names())) {
			best = form
		}
	}
	return best
}
