package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/tools/generate/config"
)

const defaultTimeout = "20m"

// common fills in what resources and data sources share.
func (a *api) common(t *Type, e *config.Entry) (operations, error) {
	prefixes := a.engine.Prefixes
	if e.Prefix != "" {
		prefixes = []string{e.Prefix}
	}
	for _, prefix := range prefixes {
		t.Names = append(t.Names, prefix+t.Key)
	}
	t.Name, t.Overlay, t.Custom = t.Names[0], e.Overlay, e.Custom
	t.Constants, t.Find, t.ID = e.Constants, e.Find, generic.Template(e.ID)
	if e.Omitted != "" && e.Omitted != "clears" {
		return operations{}, fmt.Errorf(`omitted: %q is not "clears"`, e.Omitted)
	}
	ops, err := a.operations(e)
	if err != nil {
		return ops, err
	}
	t.Read, t.List = ops.read.call, ops.list.call
	if all := ops.all(); len(all) > 0 && len(all[0].described.Versions) > 0 {
		t.Versions = all[0].described.Versions
	}
	if t.Attributes, err = a.attributes(e, ops); err != nil {
		return ops, err
	}
	if err := cmp.Or(a.routes(t, e), a.checkCollections(t, e)); err != nil {
		return ops, err
	}
	limit := e.Timeout
	if limit == "" || limit == none {
		limit = defaultTimeout
	}
	t.Timeout, err = time.ParseDuration(limit)
	return ops, err
}

func (a *api) resource(t *Type, e *config.Entry) error {
	isLookup := e.Like != "" || e.By != nil || e.Revisions != nil || e.Reread
	isListing := e.Items != "" || e.Columns != nil || e.Sets != nil || e.Order != ""
	if isLookup || isListing {
		return errors.New("like, by, items, columns, sets, order, reread and revisions are options of a data source")
	}
	ops, err := a.common(t, e)
	if err != nil {
		return err
	}
	t.Create, t.Update, t.Delete = ops.create.call, ops.update.call, ops.remove.call
	t.OneOf, t.Together = e.OneOf, e.Together
	t.Reset = e.Reset
	t.Background = e.Background
	t.DestroyWarning = e.DestroyWarning
	t.Effects = e.Effects
	if input := a.input(ops.update); input != nil {
		t.UpdateConstants = slices.DeleteFunc(slices.Sorted(maps.Keys(e.Constants)), func(name string) bool {
			return !slices.Contains(input.Required, name)
		})
	}
	t.Attributes = t.withID(t.Attributes)
	if e.Timeout != none {
		t.Attributes = sorted(append(t.Attributes, timeouts(cmp.Or(e.Timeout, defaultTimeout))))
	}
	forms := e.Import
	if forms == nil {
		forms = []string{cmp.Or(e.ID, t.defaultImportForm())}
	}
	for _, form := range slices.DeleteFunc(slices.Clone(forms), func(form string) bool { return form == none }) {
		t.Import = append(t.Import, generic.Template(form))
	}
	canWrite := t.Create != nil || t.Update != nil
	canRead := t.Read != nil || (t.List != nil && t.Find != nil)
	if t.Overlay == "" && !t.Custom && (!canWrite || !canRead) {
		return errors.New(`without an overlay it needs a create or an update, and a read or a list with "find"`)
	}
	return t.checkNames(ops)
}

// defaultImportForm joins the attributes of the read's path with slashes.
func (t *Type) defaultImportForm() string {
	form := ""
	if t.Read != nil {
		for _, name := range t.Read.Path.Names() {
			form = join("/", form, "{"+name+"}")
		}
	}
	return cmp.Or(form, "{id}")
}

// withID adds the attribute that the template of the id fills.
func (t *Type) withID(attributes []*Attribute) []*Attribute {
	if t.ID == "" || Find(attributes, "id") != nil {
		return attributes
	}
	id := &Attribute{Field: attr.Field{Name: "id", Mode: attr.Computed, Local: true}, Shape: String}
	return sorted(append(attributes, id))
}

func timeouts(limit string) *Attribute {
	block := &Attribute{
		Field:       attr.Field{Name: "timeouts", Mode: attr.Clears, Local: true, Nesting: attr.Single, Block: true},
		Description: "How long each operation may take, retries and waits included.",
	}
	for _, operation := range []string{"create", "delete", "read", "update"} {
		block.Children = append(block.Children, &Attribute{
			Field: attr.Field{Name: operation, Mode: attr.Clears, Local: true, Codec: "duration"}, Shape: String,
			Description: fmt.Sprintf("Limit of the %s, as a duration. Defaults to `%q`.", operation, limit),
		})
	}
	return block
}

// checkNames fails for a template or an option that names no attribute.
func (t *Type) checkNames(ops operations) error {
	names := slices.Concat(t.ID.Names(), t.Find, t.By, t.OneOf, slices.Concat(t.Together...))
	for _, a := range t.Attributes {
		for _, requirement := range a.Needs {
			names = append(names, requirement.Attribute)
		}
	}
	for _, form := range t.Import {
		names = append(names, form.Names()...)
	}
	for _, op := range ops.all() {
		names = append(names, op.call.Path.Names()...)
		for _, value := range op.call.Query {
			names = append(names, value.Names()...)
		}
	}
	if t.Revisions != nil {
		names = append(names, t.Revisions.Family, t.Revisions.Number)
	}
	return requireAll(t.Attributes, names)
}

func requireAll(attributes []*Attribute, names []string) error {
	for _, name := range names {
		if Find(attributes, name) == nil {
			return fmt.Errorf("%q is named, but is no attribute", name)
		}
	}
	return nil
}
