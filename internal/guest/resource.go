package guest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
)

// Resource is the resource of one kind of guest.
type Resource[E generic.Engine, S Session[S]] struct {
	generic.Base[E]
	Driver Driver[E, S]
}

// call is one call from core about one guest.
type call[S Session[S]] struct {
	Input
	session S
	private privateState
	typ     *generic.Type
	traits  Traits
	// name names the guest as it will be, and priorName as it is.
	name, priorName string
	// defaultRestart and groups are the provider's. They are unset while it is not configured.
	defaultRestart string
	groups         *Groups
}

// open loads private state and opens a session. It returns nil after it has reported an error.
func (r *Resource[E, S]) open(ctx context.Context, input Input, store privateStore) *call[S] {
	input.Configured = r.Configured
	c := &call[S]{Input: input, typ: r.Definition.Type(), traits: r.Driver.Traits()}
	c.priorName = r.Driver.Name(input.Prior)
	c.name = r.Driver.Name(c.values())
	if r.Configured {
		c.defaultRestart, c.groups = r.Driver.Restarts(r.Engine)
	}

	var err error
	if input.Prior != nil {
		c.private, err = loadPrivate(ctx, store)
	}
	if err == nil {
		input.Private = c.private.Driver
		c.session, err = r.Driver.Open(r.Engine, input)
	}
	if err != nil && !errors.Is(err, errNewerPrivateState) {
		c.Diagnostics.AddWarning("The private state of "+c.priorName+" is damaged",
			fmt.Sprintf("It is rebuilt from the attributes and the engine. Devices that it has now are left alone. (%v)", err))
		c.private, input.Private = privateState{}, nil
		c.session, err = r.Driver.Open(r.Engine, input)
	}
	if err != nil {
		c.Diagnostics.AddError("Cannot open the state of "+c.priorName, err.Error())
		return nil
	}
	return c
}

// openForApply is open for a call that needs the engine.
func (r *Resource[E, S]) openForApply(ctx context.Context, input Input, store privateStore) *call[S] {
	if !r.Configured {
		input.Diagnostics.AddError("Cannot reach the engine", generic.ErrUnconfigured.Error())
		return nil
	}
	return r.open(ctx, input, store)
}

// values returns the planned attributes if there are any, else the configuration, else the state.
func (c *call[S]) values() tfvalue.Object {
	switch {
	case c.Planned != nil:
		return c.Planned
	case c.Config != nil && (c.Prior == nil || c.Config.Known(c.traits.NameAttribute)):
		return withFallback(c.Config, c.Prior)
	}
	return c.Prior
}

// withFallback fills the root attributes that values omits from another object.
func withFallback(values, fallback tfvalue.Object) tfvalue.Object {
	merged := make(tfvalue.Object, len(values))
	for name, value := range values {
		if tfvalue.Null(value) && fallback != nil {
			value = fallback[name]
		}
		merged[name] = value
	}
	return merged
}

// withTimeout bounds an operation by the timeouts block. Drivers whose type has none bound each step.
func (c *call[S]) withTimeout(ctx context.Context, operation string) (context.Context, context.CancelFunc) {
	if _, has := c.typ.Fields.Find("timeouts"); !has {
		return context.WithCancel(ctx)
	}
	return c.typ.WithTimeout(ctx, c.values(), operation)
}

// cleanupTimeout bounds finding out what exists, and tidying up, after a failure or Ctrl-C.
const cleanupTimeout = 30 * time.Second

// CleanupContext returns a short-lived context that outlives an interrupted one.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

// ValidateConfig implements [resource.ResourceWithValidateConfig].
func (r *Resource[E, S]) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	r.Base.ValidateConfig(ctx, req, resp)
	config := tfvalue.AsObject(req.Config.Raw)
	validateReadyCheck(config, &resp.Diagnostics)
	r.Driver.Validate(config, &resp.Diagnostics)
}

// Read implements [resource.Resource].
func (r *Resource[E, S]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if !r.Configured {
		return
	}
	diags := &resp.Diagnostics
	c := r.open(ctx, Input{Prior: tfvalue.AsObject(req.State.Raw), Diagnostics: diags}, req.Private)
	if c == nil {
		return
	}
	defer c.session.Close()
	ctx, cancel := c.withTimeout(generic.WithWarnings(ctx, diags), "read")
	defer cancel()

	// Every refresh sets this attribute, so only state that was just imported has it missing.
	importing := c.private.Imported && !c.Prior.Known("restart_count")
	values, err := c.session.Refresh(ctx)
	if err == nil {
		err = c.refreshSnapshots(ctx)
	}
	switch {
	case errors.Is(err, ErrGone):
		resp.State.RemoveResource(ctx)
		return
	case errors.Is(err, generic.ErrUnreachable) && !importing:
		diags.AddWarning(c.name+" was not refreshed", fmt.Sprintf(
			"It keeps its last known state, and is neither started nor stopped: %v", err))
		return
	case err != nil:
		diags.AddError("Cannot read "+c.name, err.Error())
		return
	}
	c.private.updateOwed(c.session.Status(), values, importing)
	c.groups.named(values.String("restart_group")).noteExisting(values.String(c.traits.NameAttribute))
	c.completeState(values)
	c.typ.SetState(&resp.State, values)
	c.savePrivate(ctx, resp.Private)
}

// completeState sets the runtime's own attributes in values that were just read.
func (c *call[S]) completeState(values tfvalue.Object) {
	values["restart_count"] = tfvalue.Int(c.Prior.Int("restart_count"))
	values[effect.DestroyAttribute] = destroyEffects(c.session.Disks()).DestroyValue()
	values[effect.PlannedAttribute] = effect.List{}.PlannedValue()
	if c.Prior.Known(effect.PlannedAttribute) {
		values[effect.PlannedAttribute] = c.Prior[effect.PlannedAttribute]
	}
	// While a start is owed, state says that the guest runs. Under ignore_changes, core would otherwise
	// pass the stop off as what the configuration asks for.
	if power := c.traits.PowerAttribute; c.private.Owed == owedStart && c.Prior.Known(power) {
		values[power] = c.Prior[power]
	}
}

// ImportState implements [resource.ResourceWithImportState].
func (r *Resource[E, S]) ImportState(
	ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
) {
	summary := fmt.Sprintf("Cannot import %s %q", r.Name, req.ID)
	if !r.Configured {
		resp.Diagnostics.AddError(summary, generic.ErrUnconfigured.Error())
		return
	}
	ctx, cancel := r.Definition.Type().WithTimeout(ctx, nil, "read")
	defer cancel()
	values, private, err := r.Driver.Import(ctx, r.Engine, req.ID)
	if err != nil {
		resp.Diagnostics.AddError(summary, err.Error())
		return
	}
	r.Definition.Type().SetState(&resp.State, values)
	privateState{Imported: true, Driver: private}.save(ctx, resp.Private, &resp.Diagnostics)
}

// savePrivate stores the runtime's private state together with the driver's.
func (c *call[S]) savePrivate(ctx context.Context, store privateStore) {
	var err error
	if c.private.Driver, err = c.session.Private(); err != nil {
		c.Diagnostics.AddError("Cannot store the private state of "+c.name, err.Error())
		return
	}
	c.private.save(ctx, store, c.Diagnostics)
}

// warn adds a warning whose summary starts with the guest's name, since OpenTofu folds equal summaries.
func (c *call[S]) warn(summary, detail string) {
	c.Diagnostics.AddWarning(c.name+" "+summary, detail)
}

// privateStore is the framework's private state, whose type is not exported.
type privateStore interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}
