package generic

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// SchemaVersion is higher than the 0 that the peers (the other providers for these engines) use. Core
// therefore asks us to upgrade their state, instead of dropping the attributes that it does not know.
const SchemaVersion = 1

// PrivateKey is the one key under which a resource keeps its private state.
const PrivateKey = "virtform"

// ErrUnconfigured is the error for a call that needs the engine while the provider's arguments are unknown.
var ErrUnconfigured = errors.New("the provider's configuration depends on values that are known only after apply; " +
	"apply what makes them first, with -target")

// Base implements the parts of a resource that do not call the engine: its name, schema and validation, and
// upgrading state that a peer provider wrote. Plain resources and guests both embed it.
type Base[E Engine] struct {
	Definition *Definition
	// Name is the type's name, or the alias that this resource serves.
	Name string
	// Upgrade edits or rejects the JSON of state that a peer provider wrote. It may be nil.
	Upgrade func(state wire.Object) error

	// Engine is valid only if Configured is true.
	Engine     E
	Configured bool
}

// ResourceType returns the resource's type.
//
// Package serve calls a resource that has this method without the framework. A resource that embeds Base must
// therefore follow two rules: ModifyPlan computes the whole plan from the configuration and the prior state,
// and all private state is stored under [PrivateKey].
func (b *Base[E]) ResourceType() *Type { return b.Definition.Type() }

// Metadata implements [resource.Resource].
func (b *Base[E]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = b.Name
}

// Schema implements [resource.Resource].
func (b *Base[E]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = b.Definition.ResourceSchema(ctx)
	resp.Schema.Version = SchemaVersion
	if b.Definition.Type().Effects {
		addEffectAttributes(resp.Schema.Attributes)
	}
}

// Configure implements [resource.ResourceWithConfigure].
func (b *Base[E]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	b.Engine, b.Configured = req.ProviderData.(E)
}

// ValidateConfig implements [resource.ResourceWithValidateConfig].
func (b *Base[E]) ValidateConfig(
	_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	b.Definition.Type().Fields.Validate(tfvalue.AsObject(req.Config.Raw), &resp.Diagnostics)
}

// WithTimeout returns a context with the deadline for an operation: "create", "read", "update" or "delete".
// The limit comes from the timeouts block in values, or else from the type's default.
func (t *Type) WithTimeout(
	ctx context.Context, values tfvalue.Object, operation string,
) (context.Context, context.CancelFunc) {
	limit, err := time.ParseDuration(values.String("timeouts." + operation))
	if err != nil {
		limit = t.Timeout
	}
	cause := fmt.Errorf("%w: %s has passed; timeouts.%s sets that limit", context.DeadlineExceeded, limit, operation)
	return context.WithTimeoutCause(ctx, limit, cause)
}

// SetState stores values, with null for any that are still unknown.
func (t *Type) SetState(state *tfsdk.State, values tfvalue.Object) {
	state.Raw = tfvalue.UnknownToNull(values.Value(t.Fields.ObjectType()))
}
