package engine

// These functions run typed requests. Most are the Client's method of the same name with the data
// decoded, since a method cannot have a type parameter.

import (
	"context"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func pathOfCall(call api.Call) Path { return Path{Template: call.Path, Args: call.Args} }

// Do sends one request and returns its data. It waits neither for a lock nor for a task, so it is
// for reads, and for the few writes that [Write] does not suit.
func Do[T any](ctx context.Context, c *Client, request api.Request[T]) (T, error) {
	data, err := c.Call(ctx, request.Method, pathOfCall(request.Call), request.Params)
	return rest.Decode[T](data), err
}

// List reads a list of objects.
func List[T any](ctx context.Context, c *Client, request api.ListRequest[T]) ([]T, error) {
	items, err := c.List(ctx, pathOfCall(request.Call), request.Params)
	return rest.DecodeAll[T](items), err
}

// SharedList is [List] with one response for all callers until the next write. Each caller pays
// for decoding it, so pass a Raw request for a listing that grows with the number of guests.
func SharedList[T any](ctx context.Context, c *Client, request api.ListRequest[T]) ([]T, error) {
	items, err := c.SharedList(ctx, pathOfCall(request.Call), request.Params)
	return rest.DecodeAll[T](items), err
}

// Envelope reads a whole response, for the few that have members beside "data".
func Envelope(ctx context.Context, c *Client, call api.Call) (wire.Object, error) {
	return c.Envelope(ctx, pathOfCall(call), call.Params)
}

// Write makes a change and returns its data when it is done, as [Client.Write] does.
func Write[T any](ctx context.Context, c *Client, request api.Request[T]) (T, error) {
	data, err := c.Write(ctx, request.Method, pathOfCall(request.Call), request.Params)
	return rest.Decode[T](data), err
}

// Start begins a change, sending it again while a lock refuses it.
func Start(ctx context.Context, c *Client, request api.Request[api.TaskID]) (Task, error) {
	return c.Start(ctx, request.Method, pathOfCall(request.Call), request.Params)
}

// Run is [Write] for a stored call, or one whose data is of no interest.
func (c *Client) Run(ctx context.Context, call api.Call) error {
	_, err := c.Write(ctx, call.Method, pathOfCall(call), call.Params)
	return err
}

// Describe returns the method and the path of a call, for messages.
func Describe(call api.Call) string { return call.Method + " " + pathOfCall(call).String() }

// Ref addresses the guest in the operations that VMs and containers share.
func (g Guest) Ref() api.Guest { return api.Guest{Kind: api.GuestKind(g.Kind), Node: g.Node, ID: g.ID} }
