package generic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
)

// plainResources returns a constructor for each name and alias of the catalog's resources, except custom ones.
func (p *Provider[E]) plainResources() []func() resource.Resource {
	var all []func() resource.Resource
	for _, d := range p.Catalog.Resources {
		if d.Custom {
			continue
		}
		overlay := p.Overlays.of(d)
		for _, name := range d.Names {
			all = append(all, func() resource.Resource {
				return &plainResource[E]{Base[E]{Definition: d, Name: name, Upgrade: overlay.Upgrade}, overlay, p}
			})
		}
	}
	return all
}

// plainResource implements every resource that is neither a guest nor custom.
type plainResource[E Engine] struct {
	Base[E]
	overlay  Overlay[E]
	provider *Provider[E]
}

func (r *plainResource[E]) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	r.Base.ValidateConfig(ctx, req, resp)
	t := r.Definition.Type()
	config := tfvalue.AsObject(req.Config.Raw)
	t.validateRoute(config, &resp.Diagnostics)
	if t.OneOf != nil {
		RequireOne(t.OneOf...)(config, &resp.Diagnostics)
	}
	if r.overlay.Validate != nil {
		r.overlay.Validate(config, &resp.Diagnostics)
	}
}

func (r *plainResource[E]) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	if req.Plan.Raw.IsNull() {
		r.warnOfDestroy(tfvalue.AsObject(req.State.Raw), &resp.Diagnostics)
		return
	}
	t := r.Definition.Type()
	plan := &Planning{
		Type:        t,
		Config:      tfvalue.AsObject(req.Config.Raw),
		Prior:       tfvalue.AsObject(req.State.Raw),
		Diagnostics: &resp.Diagnostics,
	}
	plan.Planned = t.Fields.Plan(plan.Config, plan.Prior)
	imported, diags := req.Private.GetKey(ctx, PrivateKey)
	resp.Diagnostics.Append(diags...)
	if imported != nil {
		plan.keepImportedSecrets()
	}
	if plan.Changed() {
		plan.planConsequences(imported != nil)
		plan.CheckFieldOptions()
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
