package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
)

// lookUp returns the address of a data source that finds an object by its name, and declares it if the folder has
// none. It returns "" if no data source is certain to find the object.
func (p *printer) lookUp(ctx context.Context, typ, id string) string {
	i := slices.IndexFunc(p.Catalog.DataSources, func(d *generic.Definition) bool { return d.Names[0] == typ })
	if i < 0 {
		return ""
	}
	address, known := p.lookups[key{typ, id}]
	if !known {
		p.lookups[key{typ, id}] = "" // an object may name itself
		t := p.Catalog.DataSources[i].Type()
		if arguments, name := p.findArguments(ctx, t, id); arguments != nil {
			address = p.declareLookup(ctx, t, named{name, id, strings.TrimPrefix(typ, p.Name+"_")}, arguments)
		}
		p.lookups[key{typ, id}] = address
	}
	return address
}

// findArguments returns the fewest arguments with which a data source finds the object, or nil, and the name.
func (p *printer) findArguments(ctx context.Context, t *generic.Type, id string) (tfvalue.Object, string) {
	first := slices.IndexFunc(t.By, func(name string) bool { return name == "name" || strings.HasSuffix(name, "_name") })
	if first < 0 || !slices.Contains(t.By, "id") {
		return nil, ""
	}
	arguments := tfvalue.Object{}
	for _, f := range t.Fields.Where(func(f attr.Field) bool { return f.Mode == attr.Required }) {
		k := p.byType[t.Name]
		if k == nil || k.listing == nil || k.listing.only(byID, id) == nil {
			return nil, ""
		}
		arguments[f.Name] = k.listing.only(byID, id).Keys[f.Name]
	}
	direct := maps.Clone(arguments)
	direct["id"] = tfvalue.String(id)
	object := p.readDataSource(ctx, t, direct)
	name := object.String(t.By[first])
	for _, attribute := range t.By[first:] {
		if name == "" || attribute == "id" || !object.Known(attribute) {
			continue
		}
		arguments[attribute] = object[attribute]
		if p.readDataSource(ctx, t, arguments).String("id") == id {
			return arguments, name
		}
	}
	return nil, ""
}

// readDataSource returns what a data source reads with the given arguments, or nil if it fails.
func (p *printer) readDataSource(ctx context.Context, t *generic.Type, arguments tfvalue.Object) tfvalue.Object {
	for _, constructor := range p.Provider.DataSources(ctx) {
		var metadata datasource.MetadataResponse
		constructor().Metadata(ctx, datasource.MetadataRequest{}, &metadata)
		source, ok := constructor().(datasource.DataSourceWithConfigure)
		if !ok || metadata.TypeName != t.Name {
			continue
		}
		source.Configure(ctx, datasource.ConfigureRequest{ProviderData: p.Client}, &datasource.ConfigureResponse{})
		var resp datasource.ReadResponse
		config := tfsdk.Config{Raw: arguments.Value(t.Fields.ObjectType())}
		source.Read(ctx, datasource.ReadRequest{Config: config}, &resp)
		return tfvalue.AsObject(resp.State.Raw)
	}
	return nil
}

// declareLookup returns the address of a data block with these arguments. They refer only to other data sources,
// because core would put off reading one that refers to a changing resource, and its users would be replaced.
func (p *printer) declareLookup(ctx context.Context, t *generic.Type, object named, arguments tfvalue.Object) string {
	expressions := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		expressions[name] = string(literal(arguments[name], func(text string) hclwrite.Tokens {
			for _, reference := range p.Adoptions[t.Name].References[name] {
				if address := p.lookUp(ctx, reference.Type, text); address != "" {
					return identifier(address + ".id")
				}
			}
			return nil
		}).Bytes())
	}
	if address, ok := p.folder.lookups[lookupSignature(t.Name, expressions)]; ok {
		return address
	}
	prefix := "data." + t.Name + "."
	label := p.folder.take(prefix, object.stem(), object.shortID())
	block := hclwrite.NewBlock("data", []string{t.Name, label})
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		block.Body().SetAttributeRaw(name, identifier(expressions[name]))
	}
	p.dataBlocks[prefix+label] = format(block)
	return prefix + label
}

// lookupSignature is the same for two data blocks that have the same type and the same text in their arguments.
func lookupSignature(typ string, expressions map[string]string) string {
	return fmt.Sprintf("%s %q", typ, expressions)
}
