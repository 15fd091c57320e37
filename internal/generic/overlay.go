package generic

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlay holds the hand-written hooks of a type that the generic life cycle cannot handle alone. Every hook
// is optional.
type Overlay[E Engine] struct {
	// Store wraps or replaces the plain store.
	Store func(engine E, plain Store) Store
	// Validate checks a configuration, in which any value may be unknown.
	Validate func(config tfvalue.Object, diags *diag.Diagnostics)
	// Plan adjusts the plan of a create, an update or no change. Engine is nil
	// while the provider's own configuration is unknown.
	Plan func(ctx context.Context, engine E, plan *Planning)
	// DestroyEffects lists what destroying the object does, for a type with effects. The document
	// is what the store's Read returned with these values, or nil if the object was not read.
	DestroyEffects func(values tfvalue.Object, doc wire.Object) effect.List
	// DestroyWarning replaces [Type.DestroyWarning], for a warning that depends on the object.
	DestroyWarning func(prior tfvalue.Object) string
	// Import converts an import id that no template can describe to the attributes that a read needs.
	Import func(ctx context.Context, engine E, id string) (tfvalue.Object, error)
	// DeclaredOnly names the attributes that the store reads only if state has them, or for [Request.Whole].
	DeclaredOnly []string
	// Upgrade edits or rejects the JSON of state that a peer provider wrote.
	Upgrade func(state wire.Object) error
}

// Overlays holds a provider's overlays by the names used in the generator's configuration.
type Overlays[E Engine] map[string]Overlay[E]

// of returns a type's overlay. If the provider does not register the overlay that the type names, the result
// fails validation. That way the type never runs without its hooks, and other types still work.
func (overlays Overlays[E]) of(d *Definition) Overlay[E] {
	overlay, ok := overlays[d.Overlay]
	if d.Overlay != "" && !ok {
		overlay.Validate = func(_ tfvalue.Object, diags *diag.Diagnostics) {
			diags.AddError("Broken build",
				fmt.Sprintf("%s names the overlay %q, which the provider does not register.", d.Names[0], d.Overlay))
		}
	}
	return overlay
}

func (o Overlay[E]) store(engine E) Store {
	plain := fallbackStore{engine.Store()}
	if o.Store == nil {
		return plain
	}
	return o.Store(engine, plain)
}
