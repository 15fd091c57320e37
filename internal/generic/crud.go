package generic

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
)

func (r *plainResource[E]) object(values tftypes.Value, diags *diag.Diagnostics) object {
	attributes := tfvalue.AsObject(values)
	return object{
		engine:         r.Engine,
		store:          r.overlay.store(r.Engine),
		Request:        Request{Type: r.Definition.Type().routed(attributes), Values: attributes, Diagnostics: diags},
		destroyEffects: r.overlay.DestroyEffects,
	}
}

func (r *plainResource[E]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	o := r.object(req.Plan.Raw, &resp.Diagnostics)
	o.Config = tfvalue.AsObject(req.Config.Raw)
	ctx, cancel := o.Type.WithTimeout(o.allowPlanned(ctx), o.Values, "create")
	defer cancel()
	exists, err := o.create(ctx)
	if err == nil {
		err = o.readBack(ctx)
	}
	if exists {
		o.recordEffects(o.Values, nil)
		o.Type.SetState(&resp.State, o.Values)
	}
	o.report("create", err)
}

func (r *plainResource[E]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if !r.Configured {
		return
	}
	o := r.object(req.State.Raw, &resp.Diagnostics)
	ctx, cancel := o.Type.WithTimeout(ctx, o.Values, "read")
	defer cancel()
	switch doc, err := o.read(ctx); {
	case errors.Is(err, ErrNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(err, ErrUnreachable):
		summary := "Could not refresh " + o.Type.describe(o.Values)
		resp.Diagnostics.AddWarning(summary, "Its state is kept as it was: "+err.Error())
	case err != nil:
		o.report("read", err)
	default:
		values := o.Type.decode(doc, o.Values)
		o.Type.KeepUnsupported(ctx, r.Engine, values, o.Values, &resp.Diagnostics)
		o.refreshEffects(values, doc)
		o.Type.SetState(&resp.State, values)
	}
}

func (r *plainResource[E]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	o := r.object(req.Plan.Raw, &resp.Diagnostics)
	o.Config = tfvalue.AsObject(req.Config.Raw)
	o.Prior = tfvalue.AsObject(req.State.Raw)
	ctx, cancel := o.Type.WithTimeout(o.allowPlanned(ctx), o.Values, "update")
	defer cancel()
	imported, diags := req.Private.GetKey(ctx, PrivateKey)
	resp.Diagnostics.Append(diags...)
	// After an import, state lacks the values that the engine never reports, so they only seem to differ.
	shouldSend := func(c attr.Change) bool {
		omittedSecret := c.ReportedSecret() && tfvalue.Null(c.Value)
		return imported == nil || !c.Unread && !omittedSecret
	}
	if err := o.update(ctx, shouldSend); err != nil {
		o.report("update", err)
		return
	}
	o.report("update", o.readBack(ctx))
	o.recordEffects(o.Values, nil)
	o.Type.SetState(&resp.State, o.Values)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, PrivateKey, nil)...)
}

func (r *plainResource[E]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	o := r.object(req.State.Raw, &resp.Diagnostics)
	ctx, cancel := o.Type.WithTimeout(o.allowDestroy(ctx), o.Values, "delete")
	defer cancel()
	if err := o.remove(ctx); !errors.Is(err, ErrNotFound) {
		o.report("delete", err)
	}
}

// report adds a diagnostic for err, if it is not nil. If the engine names a field as the cause, the diagnostic
// points at that attribute.
func (o *object) report(verb string, err error) {
	if err == nil {
		return
	}
	summary := fmt.Sprintf("Could not %s %s", verb, o.Type.describe(o.Values))
	var exists *ExistsError
	if errors.As(err, &exists) {
		o.Diagnostics.AddError(summary, err.Error()+"\n\n"+o.importAdvice(exists))
		return
	}
	var fieldErr FieldError
	if errors.As(err, &fieldErr) {
		for _, f := range o.Type.Fields {
			if slices.Contains(fieldErr.BlamedFields(), f.Wire) {
				o.Diagnostics.AddAttributeError(path.Root(f.Name), summary, fmt.Sprintf("Check %s: %v", f.Name, err))
				return
			}
		}
	}
	o.Diagnostics.AddError(summary, err.Error())
}

// describe names an object in messages.
func (t *Type) describe(values tfvalue.Object) string {
	for _, name := range []string{"name", "id"} {
		if values.Known(name) {
			return fmt.Sprintf("%s %q", t.Name, values.String(name))
		}
	}
	return t.Name
}
