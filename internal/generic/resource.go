package generic

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// importedMark is the private state of an object that was imported and not yet updated.
const importedMark = `{"imported":true}`

// Resources gives a catalog's resources under all their names, but for the custom ones.
func Resources[E Engine](catalog *Catalog, overlays Overlays[E]) []func() resource.Resource {
	var all []func() resource.Resource
	for _, d := range catalog.Resources {
		if d.Custom {
			continue
		}
		overlay := overlays.of(d)
		for _, name := range d.Names {
			all = append(all, func() resource.Resource {
				return &plainResource[E]{Base[E]{Definition: d, Name: name, Upgrade: overlay.Upgrade}, overlay}
			})
		}
	}
	return all
}

// of gives a type's overlay. One that the provider lacks fails validation, so
// that the type never runs without its life cycle and the others still work.
func (overlays Overlays[E]) of(d *Definition) Overlay[E] {
	overlay, ok := overlays[d.Overlay]
	if d.Overlay != "" && !ok {
		overlay.Validate = func(_ tfvalue.Object, diags *diag.Diagnostics) {
			diags.AddError("Broken build", fmt.Sprintf("%s names the overlay %q, which the provider does not register.", d.Names[0], d.Overlay))
		}
	}
	return overlay
}

func (o Overlay[E]) store(engine E) Store {
	plain := listedStore{engine.Store()}
	if o.Store == nil {
		return plain
	}
	return o.Store(engine, plain)
}

type plainResource[E Engine] struct {
	Base[E]
	overlay Overlay[E]
}

func (r *plainResource[E]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	r.Base.ValidateConfig(ctx, req, resp)
	t, config := r.Definition.Type(), tfvalue.AsObject(req.Config.Raw)
	t.validateRoute(config, &resp.Diagnostics)
	if t.OneOf != nil {
		RequireOne(t.OneOf...)(config, &resp.Diagnostics)
	}
	if r.overlay.Validate != nil {
		r.overlay.Validate(config, &resp.Diagnostics)
	}
}

func (r *plainResource[E]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		r.warnOfDestroy(tfvalue.AsObject(req.State.Raw), &resp.Diagnostics)
		return
	}
	t := r.Definition.Type()
	plan := &Planning{Type: t, Config: tfvalue.AsObject(req.Config.Raw), Prior: tfvalue.AsObject(req.State.Raw), Diagnostics: &resp.Diagnostics}
	plan.Planned = t.Fields.Plan(plan.Config, plan.Prior)
	if plan.Changed() {
		imported, diags := req.Private.GetKey(ctx, PrivateKey)
		resp.Diagnostics.Append(diags...)
		plan.noteChange(imported != nil)
		plan.CheckMarks()
		if r.Configured {
			t.CheckVersionSince(ctx, r.Engine, plan.Config, plan.Prior, &resp.Diagnostics)
		}
	}
	if r.overlay.Plan != nil && !resp.Diagnostics.HasError() {
		r.overlay.Plan(ctx, r.Engine, plan)
	}
	if observer, ok := any(r.Engine).(PlanObserver); ok && r.Configured && plan.Changed() {
		observer.NotePlanned(plan.Planned)
	}
	plan.storeEffects()
	resp.Plan.Raw = plan.Planned.Value(req.Plan.Raw.Type())
	for _, name := range plan.Replace {
		resp.RequiresReplace.Append(path.Root(name))
	}
	if len(plan.Replace) > 0 {
		r.warnOfDestroy(plan.Prior, &resp.Diagnostics)
	}
}

func (r *plainResource[E]) warnOfDestroy(prior tfvalue.Object, diags *diag.Diagnostics) {
	t := r.Definition.Type()
	warning := t.DestroyWarning
	if r.overlay.DestroyWarning != nil {
		warning = r.overlay.DestroyWarning(prior)
	}
	if warning != "" {
		diags.AddWarning("This plan destroys "+t.describe(prior), warning)
	}
}

// noteChange works out what follows from a change: the id, the volatile
// attributes, and whether the object is replaced.
func (p *Planning) noteChange(imported bool) {
	t := p.Type
	t.Fields.MarkVolatileUnknown(p.Planned, p.Config)
	if id, complete := t.ID.Expand(p.Planned); t.ID != "" && complete {
		p.Planned["id"] = tfvalue.String(id)
	} else if t.ID != "" {
		p.Planned["id"] = tfvalue.UnknownOf(tftypes.String)
	}
	for _, f := range t.Fields {
		if p.Prior != nil && f.Replaces(p.Planned[f.Name], p.Prior[f.Name], imported) {
			p.Replace = append(p.Replace, f.Name)
		}
	}
}

func (r *plainResource[E]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	t := r.Definition.Type()
	values, err := r.importValues(ctx, req.ID)
	if err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("Cannot import %s %q", r.Name, req.ID), err.Error())
		return
	}
	r.readForImport(ctx, values)
	t.SetState(&resp.State, values)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, PrivateKey, []byte(importedMark))...)
}

func (r *plainResource[E]) importValues(ctx context.Context, id string) (tfvalue.Object, error) {
	if !r.Configured {
		return nil, ErrUnconfigured
	}
	if r.overlay.Import != nil {
		return r.overlay.Import(ctx, r.Engine, id)
	}
	return r.Definition.Type().ParseImport(id)
}

// ParseImport reads an import id by the first of the type's forms that fits.
func (t *Type) ParseImport(id string) (tfvalue.Object, error) {
	var forms []string
	for _, template := range t.Import {
		parts := template.Match(id)
		values, fits := tfvalue.Object{}, parts != nil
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
		return nil, fmt.Errorf("%s stands for no object on the engine, so there is nothing to import; apply it instead", t.Name)
	}
	return nil, fmt.Errorf("the id must have the form %s; the manual's page of %s has an example", strings.Join(forms, " or "), t.Name)
}
