package engine

// These functions run typed requests. They are not methods of Client, because a method cannot have a type
// parameter. Most call the method of the same name and decode its data.

import (
	"context"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

func pathOfCall(call api.Call) Path { return Path{Template: call.Path, Args: call.Args} }

// Do sends one request and returns its data. It does not wait for a lock or a task, so use it for reads, and
// for the few writes that [Write] does not suit.
func Do[T any](ctx context.Context, c *Client, request api.Request[T]) (T, error) {
	data, err := c.Call(ctx, request.Method, pathOfCall(request.Call), request.Params)
	return rest.Decode[T](data), err
}

// List reads a list of objects.
func List[T any](ctx context.Context, c *Client, request api.ListRequest[T]) ([]T, error) {
	items, err := c.List(ctx, pathOfCall(request.Call), request.Params)
	return rest.DecodeAll[T](items), err
}

// SharedList is like [List], but all callers share one response until the next write. Each caller decodes it
// again, so pass a Raw request for a listing that grows with the number of guests.
func SharedList[T any](ctx context.Context, c *Client, request api.ListRequest[T]) ([]T, error) {
	items, err := c.SharedList(ctx, pathOfCall(request.Call), request.Params)
	return rest.DecodeAll[T](items), err
}

// Envelope reads a whole response. A few responses have fields other than "data".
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

// Run is like [Write], but takes an untyped call and discards the data.
func (c *Client) Run(ctx context.Context, call api.Call) error {
	_, err := c.Write(ctx, call.Method, pathOfCall(call), call.Params)
	return err
}

// Describe returns the method and the path of a call, for messages.
func Describe(call api.Call) string { return call.Method + " " + pathOfCall(call).String() }

// Ref addresses the guest in the operations that VMs and containers share.
func (g Guest) Ref() api.Guest { return api.Guest{Kind: api.GuestKind(g.Kind), Node: g.Node, ID: g.ID} }
