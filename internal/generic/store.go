package generic

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ErrNotFound means that the engine itself said that an object does not exist. No other error removes a
// resource from state.
var ErrNotFound = errors.New("not found")

// ErrUnreachable means that the host of an object does not respond. A refresh then keeps the state and warns,
// so that the other resources can still be planned.
var ErrUnreachable = errors.New("the host does not answer")

// Store reads and writes objects on an engine. Each adapter has one that handles every plain type, using the
// operations in the request's Type. An overlay can wrap or replace it.
type Store interface {
	// Create creates the object and returns the engine's response, if any. If it fails but the object exists
	// anyway, it returns a non-nil response with the error, and the object is kept in state.
	Create(context.Context, *Request) (wire.Object, error)
	// Read returns the object, or an error that matches [ErrNotFound].
	Read(context.Context, *Request) (wire.Object, error)
	Update(context.Context, *Request) error
	// Delete may return [ErrNotFound], which counts as success.
	Delete(context.Context, *Request) error
	List(context.Context, *Request) ([]wire.Object, error)
}

// NoChangeUpdater is a [Store] that has work to do even in an update that changes no API field.
type NoChangeUpdater interface {
	UpdateUnchanged(context.Context, *Request) error
}

// Request is one call to a [Store].
type Request struct {
	Type *Type
	// Values holds the attributes that identify the object. It is the plan in a create or an update, the
	// configuration for a data source, and otherwise the state.
	Values tfvalue.Object
	// Prior is the state before an update, and Config the configuration in a
	// create or update.
	Prior, Config tfvalue.Object

	// Body holds the configured API fields in a create, and the changed ones in an update. Those in the
	// operation's path are left out.
	Body wire.Object
	// Cleared lists the fields to unset, with full paths. In a create, these are the ones configured as "" or
	// empty.
	Cleared attr.Fields
	// Current is the object as read just before an update.
	Current wire.Object

	// Whole is true for the read of an import with [WholeSuffix].
	Whole bool

	// Filter holds the API fields that the listed objects must have. A store may use it to narrow its request;
	// the caller filters the result again.
	Filter wire.Object

	// Diagnostics collects warnings.
	Diagnostics *diag.Diagnostics
}

// Engine is a configured provider's client. It is passed to resources as the provider data.
type Engine interface {
	// Store returns the store for plain types.
	Store() Store
	// Version returns the engine_version argument if it is set. Otherwise it returns the engine's version
	// number, which it requests only once. For an unknown product, the product's name comes first.
	Version(context.Context) (string, error)
}

// PlanObserver is an [Engine] that wants to know which objects this run creates or changes.
type PlanObserver interface {
	NotePlanned(values tfvalue.Object)
}

// FieldError is an error that names fields of the request's body as its cause.
type FieldError interface {
	error
	// BlamedFields returns the paths of those fields.
	BlamedFields() []string
}

// fallbackStore wraps an adapter's store for types that lack an operation. Without Read, it finds the object in
// the listing. Without Delete, deleting does nothing.
type fallbackStore struct{ Store }

func (s fallbackStore) Read(ctx context.Context, req *Request) (wire.Object, error) {
	t := req.Type
	if t.Read != nil {
		return s.Store.Read(ctx, req)
	}
	docs, err := s.List(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		if t.Finds(doc, req.Values) {
			return doc, nil
		}
	}
	return nil, ErrNotFound
}

func (s fallbackStore) Delete(ctx context.Context, req *Request) error {
	if req.Type.Delete == nil {
		return nil
	}
	return s.Store.Delete(ctx, req)
}
