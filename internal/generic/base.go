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

// SchemaVersion is above the peers' 0, so that core has their state upgraded
// instead of dropping what it does not know.
const SchemaVersion = 1

// PrivateKey is the one key under which a resource keeps its private state.
const PrivateKey = "virtform"

// ErrUnconfigured is what a call gives while the provider's arguments are unknown.
var ErrUnconfigured = errors.New("the provider's configuration depends on values that are known only after apply; apply what makes them first, with -target")

// Base is the part of a resource that needs no engine call: name, schema,
// validation, and opening the peer's state. Guests embed it.
type Base[E Engine] struct {
	Definition *Definition
	// Name is the type's name, or the alias that this resource serves.
	Name string
	// Upgrade edits, or refuses, the JSON of state that the peer wrote. It may be nil.
	Upgrade func(state wire.Object) error

	// Engine is set when Configured is.
	Engine     E
	Configured bool
}

// Described gives the resource's type. By embedding Base a resource promises what
// lets the server call it without the framework: ModifyPlan works out the whole
// plan from configuration and prior state, and all private state is under [PrivateKey].
func (b *Base[E]) Described() *Type { return b.Definition.Type() }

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
func (b *Base[E]) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	b.Definition.Type().Fields.Validate(tfvalue.AsObject(req.Config.Raw), &resp.Diagnostics)
}

// WithTimeout bounds one of "create", "read", "update" and "delete" by the
// timeouts block in values, or else by the type's default.
func (t *Type) WithTimeout(ctx context.Context, values tfvalue.Object, operation string) (context.Context, context.CancelFunc) {
	limit, err := time.ParseDuration(values.String("timeouts." + operation))
	if err != nil {
		limit = t.Timeout
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w: %s has passed; timeouts.%s sets that limit", context.DeadlineExceeded, limit, operation))
}

// SetState stores values, with null for any that are still unknown.
func (t *Type) SetState(state *tfsdk.State, values tfvalue.Object) {
	state.Raw = tfvalue.UnknownToNull(values.Value(t.Fields.ObjectType()))
}
