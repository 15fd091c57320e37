package api

import (
	"maps"

	"github.com/virtform/virtform/internal/transport/wire"
)

// Call is a request without the type of its response, so that any request can be stored in one.
type Call struct {
	Method string
	// Path is a template, whose parameters Args fill in order.
	Path string
	Args []string
	// Params are the query of a GET or DELETE, and otherwise the body.
	Params wire.Object
}

// Request is a call whose response has a T as its data.
type Request[T any] struct{ Call }

// ListRequest is a call whose response has a list of T as its data.
type ListRequest[T any] struct{ Call }

// TaskID is the data of a request whose work continues in the background.
type TaskID string

// GuestKind is "qemu" or "lxc", as paths spell it.
type GuestKind string

// Guest addresses a VM or a container in the operations that both have. Their names have "Guest"
// in place of "Qemu" and "Lxc", and their models have the fields of both.
type Guest struct {
	Kind GuestKind
	Node string
	ID   int64
}

// With returns the call with more parameters, such as a guest's configuration keys.
func (c Call) With(params wire.Object) Call {
	c.Params = c.Params.Clone()
	maps.Copy(c.Params, params)
	return c
}

// With is [Call.With] for a typed request.
func (r Request[T]) With(params wire.Object) Request[T] { return Request[T]{r.Call.With(params)} }

// Raw returns the same request with the engine's document as its data.
func (c Call) Raw() Request[wire.Object] { return Request[wire.Object]{c} }

// Raw returns the same request with the engine's documents as its items.
func (r ListRequest[T]) Raw() ListRequest[wire.Object] { return ListRequest[wire.Object](r) }
