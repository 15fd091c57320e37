package engine

// These functions run typed requests. Most call the Client's method of the same name and decode its
// response. They are functions because a method cannot have a type parameter.

import (
	"context"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Do runs a request as [Client.Do] does.
func Do[T any](ctx context.Context, c *Client, request api.Request[T]) (T, error) {
	document, err := c.Do(ctx, request.Call)
	return rest.Decode[T](document), err
}

// List returns the items of a collection.
func List[T any](ctx context.Context, c *Client, request api.ListRequest[T]) ([]T, error) {
	items, err := c.List(ctx, request.Call)
	return rest.DecodeAll[T](items), err
}

// FindByName returns the items of a searchable collection with exactly this name.
func FindByName[T any](ctx context.Context, c *Client, list api.ListRequest[T], name string) ([]T, error) {
	items, err := c.FindByName(ctx, list.Call, name)
	return rest.DecodeAll[T](items), err
}

// Post runs a request that must not act twice, as [Client.Post] does.
func Post[T any](ctx context.Context, c *Client, request api.Request[T], findResult LookupFunc) (T, error) {
	document, err := c.Post(ctx, request.Call, findResult)
	return rest.Decode[T](document), err
}

// Add adds an item to a collection, as [Client.Add] does.
func Add[T any](ctx context.Context, c *Client, request api.Request[T], list api.ListRequest[T]) (T, error) {
	document, err := c.Add(ctx, request.Call, list.Call)
	return rest.Decode[T](document), err
}

// Delete removes an object. It succeeds if the object is already gone.
func Delete[T any](ctx context.Context, c *Client, request api.Request[T]) error {
	return c.Delete(ctx, request.Call)
}

// Await polls an object until done returns true, as [Client.Await] does.
func Await[T any](
	ctx context.Context, c *Client, read api.Request[T], what string, done func(T) (bool, error),
) (T, error) {
	document, err := c.Await(ctx, read.Call, what, func(document wire.Object) (bool, error) {
		return done(rest.Decode[T](document))
	})
	return rest.Decode[T](document), err
}

// LookupInList returns a [LookupFunc] that searches a collection for the first item that matches.
func LookupInList[T any](c *Client, list api.ListRequest[T], matches func(T) bool) LookupFunc {
	return func(ctx context.Context) (wire.Object, error) {
		items, err := c.List(ctx, list.Call)
		if i := slices.IndexFunc(rest.DecodeAll[T](items), matches); i >= 0 {
			return items[i], nil
		}
		return nil, err
	}
}

// Lookup reads an object that plans refer to, such as a cluster, and caches it for the rest of the
// run. Errors are not cached. The caller must not modify the result.
func Lookup[T any](ctx context.Context, c *Client, request api.Request[T]) (T, error) {
	document, err := c.lookUp(ctx, request.Call)
	return rest.Decode[T](document), err
}

// LookupList is [Lookup] for a collection that does not change, such as a template's disks.
func LookupList[T any](ctx context.Context, c *Client, list api.ListRequest[T]) ([]T, error) {
	document, err := c.lookUp(ctx, list.Call)
	return rest.DecodeAll[T](itemsOf(document)), err
}

func (c *Client) lookUp(ctx context.Context, call api.Call) (wire.Object, error) {
	key := call.Path + " " + strings.Join(call.Args, "/") + "?" + call.Query.Encode()
	return c.lookups.Get(ctx, key, c.LookupByRead(call))
}
