// Package actions holds the Terraform actions on a guest: power, snapshot and rollback, and what an engine's
// own actions share with them. An action has no state and no plan of its own to carry effects, so it
// allows itself exactly those that its arguments ask for.
package actions

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
)

// Arguments are the attributes of an action's config block.
type Arguments = map[string]schema.Attribute

// Guest is the guest that an action works on.
type Guest interface {
	guest.PowerSwitch
	// Status describes the guest as it was last seen.
	Status() guest.Status
	// Label names the guest in messages, as in `VM "web"`.
	Label() string
	// PowerOff cuts the power, and returns when the guest is down.
	PowerOff(ctx context.Context) error
	// Members is [guest.Applier.Members].
	Members(ctx context.Context, markPrefix string) ([]guest.Member, error)
	// SetMarks is [guest.Applier.SetMarks].
	SetMarks(ctx context.Context, marks []string) error
	// Snapshot takes the snapshot that the arguments describe, and returns how messages name it.
	Snapshot(ctx context.Context, arguments tfvalue.Object) (string, error)
	// PlanRollback finds the snapshot that the arguments name, and what going back to it costs. It writes nothing.
	PlanRollback(ctx context.Context, arguments tfvalue.Object) (*RollbackPlan, error)
}

// Engine is a configured provider's client.
type Engine interface {
	// Lock serializes this run's work on the guest with this id.
	Lock(ctx context.Context, id string) (unlock func(), err error)
}

// Driver connects the actions to one engine.
type Driver[E Engine, G Guest] struct {
	// Prefix starts the name of each action, as in "ovirt_vm_".
	Prefix string
	// Arguments are those that name the guest.
	Arguments Arguments
	// Open finds and reads the guest. The guest takes its shutdown_timeout from the arguments.
	Open   func(ctx context.Context, engine E, arguments tfvalue.Object) (G, error)
	Groups func(E) *guest.Groups
}

// Definition describes one action.
type Definition[G Guest] struct {
	// Name follows the driver's prefix.
	Name, Description string
	Arguments         Arguments
	// Timeout is the default of the argument timeout.
	Timeout string
	// Validate checks the arguments, of which any may be unknown. It may be nil.
	Validate func(arguments tfvalue.Object, diags *diag.Diagnostics)
	// Plan warns of what the action will do, and returns an error if it would be refused. It may be nil.
	Plan func(ctx context.Context, call *Call[G]) error
	// Risk completes "the action may", for a plan that cannot look at the guest. It returns "" if the known arguments
	// rule out any harm, and is needed together with Plan.
	Risk func(arguments tfvalue.Object) string
	Run  func(ctx context.Context, call *Call[G]) error
}

// Actions returns a constructor for each definition.
func (d Driver[E, G]) Actions(definitions ...Definition[G]) []func() action.Action {
	var all []func() action.Action
	for _, definition := range definitions {
		all = append(all, func() action.Action { return &guestAction[E, G]{driver: d, definition: definition} })
	}
	return all
}

type guestAction[E Engine, G Guest] struct {
	driver     Driver[E, G]
	definition Definition[G]
	engine     E
	configured bool
}

func (a *guestAction[E, G]) name() string { return a.driver.Prefix + a.definition.Name }

func (a *guestAction[E, G]) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.name()
}

func (a *guestAction[E, G]) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	timeout := Text("How long each step may take, such as `\"45m\"`. Waiting for a turn in a restart group does " +
		"not count. Defaults to `" + a.definition.Timeout + "`.")
	resp.Schema = schema.Schema{
		MarkdownDescription: a.definition.Description + "\n\nActions need Terraform 1.14 or later.",
		Attributes:          Join(a.driver.Arguments, a.definition.Arguments, Arguments{timeoutArgument: timeout}),
	}
}

func (a *guestAction[E, G]) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.engine, a.configured = req.ProviderData.(E)
}

func (a *guestAction[E, G]) ValidateConfig(
	_ context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse,
) {
	a.validate(tfvalue.AsObject(req.Config.Raw), &resp.Diagnostics)
}

func (a *guestAction[E, G]) validate(arguments tfvalue.Object, diags *diag.Diagnostics) {
	for _, name := range []string{timeoutArgument, shutdownTimeoutArgument} {
		if limit, err := time.ParseDuration(arguments.String(name)); arguments.Known(name) && (err != nil || limit <= 0) {
			diags.AddAttributeError(path.Root(name), "Invalid "+name,
				fmt.Sprintf(`%q is not a duration such as "90s" or "20m".`, arguments.String(name)))
		}
	}
	if a.definition.Validate != nil {
		a.definition.Validate(arguments, diags)
	}
}

// ModifyPlan does not fail for a guest that it cannot read, since the same apply may create it.
func (a *guestAction[E, G]) ModifyPlan(
	ctx context.Context, req action.ModifyPlanRequest, resp *action.ModifyPlanResponse,
) {
	if a.definition.Plan == nil {
		return
	}
	arguments := tfvalue.AsObject(req.Config.Raw)
	warnOfRisk := func(reason string) {
		if risk := a.definition.Risk(arguments); risk != "" {
			resp.Diagnostics.AddWarning(a.name()+" may "+risk, "The plan cannot tell more, because "+reason+".")
		}
	}
	if !a.configured || !req.Config.Raw.IsFullyKnown() {
		warnOfRisk("some values are known only after apply")
		return
	}
	ctx = generic.WithWarnings(ctx, &resp.Diagnostics)
	call := a.newCall(arguments)
	if err := a.open(ctx, call); err != nil {
		warnOfRisk("it cannot read the guest: " + err.Error())
		return
	}
	if err := call.Step(ctx, func(ctx context.Context) error { return a.definition.Plan(ctx, call) }); err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("%s cannot run on %s", a.name(), call.Guest.Label()), err.Error())
	}
}

func (a *guestAction[E, G]) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	if !a.configured {
		resp.Diagnostics.AddError("Cannot reach the engine", generic.ErrUnconfigured.Error())
		return
	}
	call := a.newCall(tfvalue.AsObject(req.Config.Raw))
	// Values that were unknown in the plan have not been checked yet.
	if a.validate(call.Arguments, &resp.Diagnostics); resp.Diagnostics.HasError() {
		return
	}
	call.progress = func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
	warning := generic.WithWarnings(ctx, &resp.Diagnostics)
	if err := a.open(warning, call); err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("vm_id"),
			fmt.Sprintf("%s cannot read guest %s", a.name(), call.Arguments.String("vm_id")), err.Error())
	} else if err := a.definition.Run(warning, call); err != nil {
		resp.Diagnostics.AddError(fmt.Sprintf("%s failed on %s", a.name(), call.Guest.Label()), err.Error())
	}
}

func (a *guestAction[E, G]) newCall(arguments tfvalue.Object) *Call[G] {
	arguments = withDefaults(arguments, map[string]string{
		timeoutArgument: a.definition.Timeout, shutdownTimeoutArgument: defaultShutdownTimeout,
	})
	return &Call[G]{Arguments: arguments, engine: a.engine, groups: a.driver.Groups(a.engine), progress: func(string) {}}
}

func (a *guestAction[E, G]) open(ctx context.Context, call *Call[G]) error {
	return call.Step(ctx, func(ctx context.Context) (err error) {
		call.Guest, err = a.driver.Open(ctx, a.engine, call.Arguments)
		return err
	})
}

func withDefaults(arguments tfvalue.Object, defaults map[string]string) tfvalue.Object {
	arguments = maps.Clone(arguments)
	for name, value := range defaults {
		if arguments.Null(name) {
			arguments[name] = tfvalue.String(value)
		}
	}
	return arguments
}

// Join merges sets of arguments.
func Join(sets ...Arguments) Arguments {
	all := Arguments{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// Text returns an optional string argument.
func Text(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

// RequiredText returns a required string argument.
func RequiredText(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

// Flag returns a boolean argument that defaults to false.
func Flag(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description + " Defaults to `false`."}
}
