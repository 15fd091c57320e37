package guest

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// ExistsError is a create that met a guest in its way, such as one that a killed run left.
type ExistsError struct {
	// Reason says what is in the way, as in `a VM named "web" already exists`.
	Reason string
	// ImportID imports that guest.
	ImportID string
}

func (e *ExistsError) Error() string { return e.Reason }

// ImportAdvice says how to take over a guest that an interrupted run may have left.
func ImportAdvice(resourceType, importID string) string {
	return fmt.Sprintf("If an earlier run that was killed made it, take it over with this block:\n\n"+
		"  import {\n    to = %s.<name>\n    id = %q\n  }", resourceType, importID)
}

// Create implements [resource.Resource]. It makes the shell, and then takes the same steps as an update.
func (r *Resource[E, S]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	input := Input{Planned: tfvalue.AsObject(req.Plan.Raw), Config: tfvalue.AsObject(req.Config.Raw), Diagnostics: diags}
	c := r.openForApply(ctx, input, resp.Private)
	if c == nil {
		return
	}
	defer c.session.Close()
	ctx = generic.WithWarnings(ctx, diags)
	a := newApply(c)
	defer a.group.beginWork()()

	err := a.create(ctx)
	exists := c.session.Status().ID != ""
	if err != nil {
		a.group.fail("the creation of " + c.name + " failed")
		diags.AddError("Cannot create "+c.name, describeCreateFailure(err, r.Name, exists))
	}
	if exists {
		c.typ.SetState(&resp.State, a.finishCreate(ctx, err == nil))
		c.savePrivate(ctx, resp.Private)
	}
}

func describeCreateFailure(err error, resourceType string, exists bool) string {
	var inTheWay *ExistsError
	switch {
	case exists:
		return err.Error() + "\n\nIt is kept in state as tainted, so the next apply destroys it and makes a new one. " +
			"To keep it and finish it instead, run `tofu untaint` on it first."
	case errors.As(err, &inTheWay):
		return err.Error() + ". " + ImportAdvice(resourceType, inTheWay.ImportID)
	}
	return err.Error()
}

func (a *apply[S]) create(ctx context.Context) error {
	ctx, cancel := a.withTimeout(ctx, "create")
	defer cancel()
	if err := a.session.Create(ctx); err != nil {
		return err
	}
	ctx = effect.AllowOwn(ctx, a.session.Status().ID)
	steps, err := a.session.Steps(ctx)
	if err != nil {
		return err
	}
	// Whatever the steps take off the guest came with it a moment ago.
	ctx = effect.Allow(ctx, steps.Effects()...)
	a.mustRun = a.session.StartsWhenCreated()
	if err := a.setMarks(ctx, false); err != nil {
		return err
	}
	if err := steps.Without(isLast).Run(ctx, a.session); err != nil {
		return err
	}
	if a.mustRun {
		if err := a.start(ctx); err != nil {
			return err
		}
		if err := a.warnUnlessReady(ctx); err != nil {
			return err
		}
	}
	// An error here would taint a guest that runs, and that may be protected by now.
	if err := steps.Where(isLast).Run(ctx, a.session); err != nil {
		a.warn("was made, but not finished", fmt.Sprintf("The provider %v. The next plan shows what is left.", err))
	}
	return nil
}

// finishCreate returns the state of a guest that exists, or may.
func (a *apply[S]) finishCreate(ctx context.Context, succeeded bool) tfvalue.Object {
	result, err := a.readBack(ctx, succeeded)
	if err != nil && succeeded {
		// An error would have a healthy guest replaced.
		a.warn("was made, but could not be read back", "The next refresh fills in its state. "+err.Error())
	}
	if result.Values == nil {
		result.Values = tfvalue.Object{}
	}
	result.Values["id"] = tfvalue.String(a.session.Status().ID)
	a.completeState(result.Values)
	if !succeeded && err == nil {
		return result.Values
	}
	if len(result.NotTaken) > 0 {
		a.private.rememberNotTaken(result.NotTaken, a.Planned)
		a.warn("was made, but the engine holds another value for "+list(result.NotTaken),
			result.WhyNotTaken+" The next plan shows the difference.")
	}
	values := a.fillPlanned(result.Values)
	if !succeeded {
		// Protection comes last, so a create that failed did not switch it on.
		values[a.traits.ProtectionAttribute] = tfvalue.Bool(false)
	}
	return values
}
