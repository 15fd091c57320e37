package generic

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ErrNotFound is the engine's own word that an object does not exist. No other
// error takes a resource out of state.
var ErrNotFound = errors.New("not found")

// ErrUnreachable says that the host which holds an object does not answer. A
// refresh then keeps the state and warns, so that the rest of a fleet still plans.
var ErrUnreachable = errors.New("the host does not answer")

// Store keeps objects on an engine. Each adapter has one that serves every plain
// type by the request's operations; an overlay wraps it or stands in for it.
type Store interface {
	// Create makes the object and gives the engine's answer, if any. It gives a
	// non-nil answer with an error when the object exists all the same, which is
	// then kept in state.
	Create(context.Context, *Request) (wire.Object, error)
	// Read gives the object, or an error that is [ErrNotFound].
	Read(context.Context, *Request) (wire.Object, error)
	Update(context.Context, *Request) error
	// Delete may give [ErrNotFound], which is success.
	Delete(context.Context, *Request) error
	List(context.Context, *Request) ([]wire.Object, error)
}

// NoChangeUpdater is a [Store] that has work to do in an update that changes no member.
type NoChangeUpdater interface {
	UpdateUnchanged(context.Context, *Request) error
}

// Request is one call to a [Store].
type Request struct {
	Type *Type
	// Values are the attributes that address the object: the plan in a create or
	// update, a data source's configuration, and otherwise the state.
	Values tfvalue.Object
	// Prior is the state before an update, and Config the configuration in a
	// create or update.
	Prior, Config tfvalue.Object

	// Body holds the declared members in a create, and the changed ones in an
	// update, less those in the operation's path.
	Body wire.Object
	// Cleared are the members to unset, with paths from the root. In a create they
	// are those declared as "" or empty.
	Cleared attr.Fields
	// Current is the object as read just before an update.
	Current wire.Object

	// Filter holds members that the wanted objects of a listing have. A store may
	// use it to ask for less; the caller compares again.
	Filter wire.Object

	// Diagnostics takes warnings.
	Diagnostics *diag.Diagnostics
}

// Engine is a configured provider's connection, and its provider data.
type Engine interface {
	// Store gives the store of plain types.
	Store() Store
	// Version gives the engine_version argument if that is set, and otherwise the
	// engine's version number, asking once. An unknown product puts its name first.
	Version(context.Context) (string, error)
}

// PlanObserver is an [Engine] that wants to know which objects this run creates or changes.
type PlanObserver interface {
	NotePlanned(values tfvalue.Object)
}

// FieldFault is an error that blames members of the request's body.
type FieldFault interface {
	error
	// BlamedFields gives the members' paths.
	BlamedFields() []string
}

// Overlay is the hand-written part of a type with a life cycle of its own. Every
// hook is optional.
type Overlay[E Engine] struct {
	// Store wraps or replaces the plain store.
	Store func(engine E, plain Store) Store
	// Validate checks a configuration, in which any value may be unknown.
	Validate func(config tfvalue.Object, diags *diag.Diagnostics)
	// Plan adjusts the plan of a create, an update or no change. Engine is nil
	// while the provider's own configuration is unknown.
	Plan func(ctx context.Context, engine E, plan *Planning)
	// DestroyEffects lists what destroying the object does, for a type with effects. The document
	// is what the store's Read returned with these values, or nil when there was no reading.
	DestroyEffects func(values tfvalue.Object, doc wire.Object) effect.List
	// DestroyWarning stands in for the type's, where that depends on the object.
	DestroyWarning func(prior tfvalue.Object) string
	// Import reads an import id that no template can describe, into the attributes
	// that a read needs.
	Import func(ctx context.Context, engine E, id string) (tfvalue.Object, error)
	// Upgrade edits, or refuses, the JSON of state that the peer wrote.
	Upgrade func(state wire.Object) error
}

// Overlays are a provider's overlays by the name that entries give.
type Overlays[E Engine] map[string]Overlay[E]

// Planning is a plan in the making.
type Planning struct {
	Type *Type
	// Prior is nil for a new object.
	Config, Prior tfvalue.Object
	// Planned may be changed.
	Planned tfvalue.Object
	// Replace lists the root attributes that force a replacement, and may be changed.
	Replace []string
	// Effects takes what the create or update will do, for a type with effects. Core plans again
	// during apply and the two plans must agree, so derive them from Prior and Planned, and mark
	// as Possible what depends on an unknown value.
	Effects     effect.List
	Diagnostics *diag.Diagnostics
}

// Changed reports whether the plan does anything.
func (p *Planning) Changed() bool { return p.Prior == nil || p.Type.Fields.Changed(p.Planned, p.Prior) }
