package generic

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// DataSources returns a constructor for each name and alias of the catalog's data sources, except custom ones.
func DataSources[E Engine](catalog *Catalog, overlays Overlays[E]) []func() datasource.DataSource {
	var all []func() datasource.DataSource
	for _, d := range catalog.DataSources {
		if d.Custom {
			continue
		}
		for _, name := range d.Names {
			all = append(all, func() datasource.DataSource {
				return &dataSource[E]{definition: d, name: name, overlay: overlays.of(d)}
			})
		}
	}
	return all
}

type dataSource[E Engine] struct {
	definition *Definition
	name       string
	overlay    Overlay[E]
	engine     E
	configured bool
}

func (d *dataSource[E]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.name
}

func (d *dataSource[E]) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.definition.DataSourceSchema(ctx)
}

func (d *dataSource[E]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.engine, d.configured = req.ProviderData.(E)
}

func (d *dataSource[E]) ValidateConfig(
	_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse,
) {
	config := tfvalue.AsObject(req.Config.Raw)
	d.definition.Type().Fields.Validate(config, &resp.Diagnostics)
	d.definition.Type().validateRoute(config, &resp.Diagnostics)
	if err := CheckPattern(config.String(PatternAttribute)); err != nil {
		resp.Diagnostics.AddAttributeError(path.Root(PatternAttribute), "Invalid "+PatternAttribute, err.Error()+".")
	}
	if d.overlay.Validate != nil {
		d.overlay.Validate(config, &resp.Diagnostics)
	}
}

func (d *dataSource[E]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	t := d.definition.Type()
	config := tfvalue.AsObject(req.Config.Raw)
	if !d.configured {
		resp.Diagnostics.AddError("Could not read "+t.describe(config), ErrUnconfigured.Error())
		return
	}
	ctx, cancel := t.WithTimeout(ctx, config, "read")
	defer cancel()
	if t.Versions != nil {
		t.CheckVersion(ctx, d.engine, config, &resp.Diagnostics)
		if resp.Diagnostics.HasError() {
			return
		}
	}
	request := Request{Type: t.routed(config), Values: config, Config: config, Diagnostics: &resp.Diagnostics}
	o := object{engine: d.engine, store: d.overlay.store(d.engine), Request: request}
	read := o.lookUp
	if t.Listing != nil {
		read = o.listAll
	}
	values, err := read(ctx)
	if err != nil {
		o.report("read", err)
		return
	}
	for _, f := range t.Fields {
		if !f.Omitted(config[f.Name]) {
			values[f.Name] = attr.Fill(f.Plan(config[f.Name], nil), values[f.Name])
		}
	}
	t.SetState(&resp.State, values)
}

// itemFields returns the fields of one object that the data source finds.
func (t *Type) itemFields() attr.Fields {
	if t.Listing != nil {
		return t.Listing.Fields
	}
	return t.Fields
}

// search lists the objects that have the configured values of the named attributes.
func (o *object) search(ctx context.Context, by []string) ([]wire.Object, error) {
	fields := o.Type.itemFields()
	req := o.Request
	req.Filter = wire.Object{}
	for _, name := range by {
		if f := fields.Get(name); o.Values.Known(name) && !f.Local {
			field, err := f.Encode(o.Values[name])
			if err != nil {
				return nil, err
			}
			req.Filter.Set(f.Wire, field)
		}
	}
	docs, err := o.store.List(ctx, &req)
	mismatch := func(doc wire.Object) bool { return !o.Type.Owns(doc) || !fields.Match(doc, o.Values, by) }
	return slices.DeleteFunc(slices.Clone(docs), mismatch), err
}

// listAll returns the values of a data source that lists many objects.
func (o *object) listAll(ctx context.Context) (tfvalue.Object, error) {
	t, listing := o.Type, o.Type.Listing
	docs, err := o.search(ctx, t.By)
	if err != nil {
		return nil, err
	}
	shared := tfvalue.Object{}
	for _, f := range listing.Fields.Where(func(f attr.Field) bool { return f.Path && t.List.takes(f.Name) }) {
		shared[f.Name] = o.Values[f.Name]
	}
	objects := make([]tfvalue.Object, len(docs))
	for i, doc := range docs {
		objects[i] = listing.Fields.Decode(doc, shared)
		listing.ID.setID(objects[i])
	}
	objects = slices.DeleteFunc(objects, func(object tfvalue.Object) bool {
		return !MatchName(o.Values.String(PatternAttribute), object.String(listing.Name))
	})
	sortObjects(objects, listing.Order)
	values := t.decode(nil, o.Values)
	if listing.Items != "" {
		values[listing.Items] = t.Fields.Get(listing.Items).Value(objects...)
	}
	for attribute, field := range listing.Columns {
		column := make([]tftypes.Value, len(objects))
		for i, object := range objects {
			column[i] = object[field]
		}
		values[attribute] = attr.CollectionOf(t.Fields.Get(attribute).Type, column)
	}
	return values, nil
}

// sortObjects sorts a listing by an attribute, because some engines return a different order each time.
func sortObjects(objects []tfvalue.Object, by string) {
	slices.SortStableFunc(objects, func(a, b tfvalue.Object) int {
		return cmp.Or(cmp.Compare(a.Int(by), b.Int(by)), cmp.Compare(a.String(by), b.String(by)))
	})
}
