package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/generic"
)

// kind is one importable type.
type kind struct {
	*generic.Type
	generic.Adoption
	Style
	definition *generic.Definition
	identity   *generic.Identity
	resource   func() resource.Resource
	guest      bool
	// importSuffix ends the import ids of a plain type, if the import would otherwise leave something out.
	importSuffix string
	// wanted is true if this run adopts objects of the type.
	wanted bool
	// listing is nil until the objects have been listed.
	listing *listing
}

// plainStyle puts a plain resource's name first.
var plainStyle = Style{Leading: []string{"id", "name"}}

func (r *run) findKinds(ctx context.Context) {
	constructors := map[string]func() resource.Resource{}
	for _, constructor := range r.Provider.Resources(ctx) {
		var metadata resource.MetadataResponse
		constructor().Metadata(ctx, resource.MetadataRequest{}, &metadata)
		constructors[metadata.TypeName] = constructor
	}
	searcher := r.Provider.(generic.Searcher) // both providers are
	r.search = searcher.NewSearch(r.Client)
	r.byType = map[string]*kind{}
	for _, d := range searcher.Importable() {
		name := d.Names[0]
		k := &kind{
			Type: d.Type(), Adoption: r.Adoptions[name],
			definition: d, identity: searcher.Identity(name), resource: constructors[name],
		}
		if k.Style, k.guest = r.Fleet.Styles()[d]; !k.guest {
			k.Style = plainStyle
		}
		k.Hidden = slices.Concat(k.Hidden, k.Hide, k.FreeText)
		if res, ok := k.resource().(interface{ ImportsWhole() bool }); ok && res.ImportsWhole() {
			k.importSuffix = generic.WholeSuffix
		}
		k.wanted = r.Types[name] || r.Types == nil && k.guest
		r.kinds = append(r.kinds, k)
		for _, alias := range d.Names {
			r.byType[alias] = k
		}
	}
	slices.SortFunc(r.kinds, func(a, b *kind) int { return strings.Compare(a.Name, b.Name) })
}

func (k *kind) fileName() string { return k.File + ".tf" }

// ParseTypes returns the full names of the types that the items select, or nil if there are no items. An item is
// "all", the name of a file without its extension, or a pattern of a type's name, with or without its prefix.
func ParseTypes(
	catalog *generic.Catalog, adoptions map[string]generic.Adoption, items []string,
) (map[string]bool, error) {
	if len(items) == 0 {
		return nil, nil
	}
	types := map[string]bool{}
	for _, item := range items {
		found := false
		matches := func(name string) bool { return generic.MatchName(strings.ToLower(item), name) }
		for _, d := range catalog.Resources {
			a := adoptions[d.Names[0]]
			if slices.ContainsFunc(append([]string{"all", a.File, a.Noun}, d.Names...), matches) {
				types[d.Names[0]] = true
				found = true
			}
		}
		if !found {
			return nil, fmt.Errorf("there is no type %q; use all, a resource's name, or one of %s",
				item, strings.Join(fileNames(adoptions), ", "))
		}
	}
	return types, nil
}

func fileNames(adoptions map[string]generic.Adoption) []string {
	names := map[string]bool{}
	for _, a := range adoptions {
		if a.LeaveOut == "" {
			names[a.File] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
