package generic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// WholeSuffix is appended to an import id to also import what is otherwise read only once it is declared, so that a
// configuration that has it plans no update.
const WholeSuffix = "/whole"

// declaredOnly returns the fields that a refresh reads only if state has them.
func (r *plainResource[E]) declaredOnly() attr.Fields {
	return r.Definition.Type().Fields.Where(func(f attr.Field) bool {
		return f.Block && f.Mode == attr.Inherited && f.Mapped() || slices.Contains(r.overlay.DeclaredOnly, f.Name)
	})
}

// ImportsWhole reports whether the type's import ids may end in [WholeSuffix].
func (r *plainResource[E]) ImportsWhole() bool { return len(r.declaredOnly()) > 0 }

// cutWholeSuffix leaves the suffix on an id that needs it, because an object may be named "whole".
func (r *plainResource[E]) cutWholeSuffix(id string) (_ string, whole bool) {
	rest, found := strings.CutSuffix(id, WholeSuffix)
	if _, err := r.Definition.Type().ParseImport(rest); found && err == nil && r.ImportsWhole() {
		return rest, true
	}
	return id, false
}

// readForImport adds the values that a refresh ignores when state lacks them: a false or a 0 that the engine
// holds, and a secret that it reports. Errors are ignored here, because the refresh that follows every import
// reports them.
func (r *plainResource[E]) readForImport(ctx context.Context, values tfvalue.Object, whole bool) {
	t := r.Definition.Type()
	fields := t.Fields.Where(attr.Field.SkippedWhenNull)
	if whole {
		for _, f := range r.declaredOnly() {
			f.Mode = attr.Clears // In this mode, a block is read even if state lacks it.
			fields = append(fields, f)
		}
	}
	if len(fields) == 0 {
		return
	}
	o := r.object(values.Value(t.Fields.ObjectType()), new(diag.Diagnostics))
	o.Whole = whole
	ctx, cancel := t.WithTimeout(ctx, values, "read")
	defer cancel()
	doc, err := o.read(ctx)
	if err != nil {
		return
	}
	for _, f := range fields.WithSkippedValues() {
		prior := values[f.Name]
		if f.Nesting == attr.Single && !f.Block && f.Wire != "" && len(doc.Object(f.Wire)) > 0 {
			// Without a prior object, one that holds only false or 0 would read as null.
			prior = f.Value(tfvalue.Object{})
		}
		if value := f.Decode(doc, prior); tfvalue.Known(value) {
			values[f.Name] = value
		}
	}
}

// importedPrivateState is the private state of an object that was imported and not yet updated.
const importedPrivateState = `{"imported":true}`

func (r *plainResource[E]) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	t := r.Definition.Type()
	id, whole := r.cutWholeSuffix(req.ID)
	values, err := r.importValues(ctx, id)
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Cannot import %s %q", r.Name, req.ID), err.Error())
		return
	}
	t.ID.setID(values)
	r.readForImport(ctx, values, whole)
	t.SetState(&resp.State, values)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, PrivateKey, []byte(importedPrivateState))...)
}

func (r *plainResource[E]) importValues(ctx context.Context, id string) (tfvalue.Object, error) {
	if !r.Configured {
		return nil, ErrUnconfigured
	}
	if r.overlay.Import != nil {
		return r.overlay.Import(ctx, r.Engine, id)
	}
	values, err := r.Definition.Type().ParseImport(id)
	if err != nil {
		return nil, err
	}
	return r.provider.resolveNames(ctx, r.Engine, r.Definition, id, values)
}

// ParseImport parses an import id with the first of the type's templates that matches.
func (t *Type) ParseImport(id string) (tfvalue.Object, error) {
	var forms []string
	for _, template := range t.Import {
		parts := template.Match(id)
		values := tfvalue.Object{}
		fits := parts != nil
		for name, text := range parts {
			values[name] = attr.DecodeScalar(t.Fields.Get(name).Type, wire.Of(text))
			fits = fits && values.Known(name)
		}
		if fits {
			return values, nil
		}
		forms = append(forms, template.Form())
	}
	if len(forms) == 0 {
		return nil, fmt.Errorf("%s stands for no object on the engine, so there is nothing to import; "+
			"apply it instead", t.Name)
	}
	return nil, fmt.Errorf("the id must have the form %s; the manual's page of %s has an example",
		strings.Join(forms, " or "), t.Name)
}
