package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// maxSends limits how often a write is sent when its responses keep getting lost.
	maxSends = 5
	// cleanupTimeout limits the calls that must be made even after an interrupt.
	cleanupTimeout = 15 * time.Second
)

// LookupFunc finds out whether a write took effect although its response was lost. It returns the
// result of the write. If the write had no effect, it returns nil or [ErrNotFound].
type LookupFunc func(context.Context) (wire.Object, error)

// Do makes a call and returns the response. While the object is locked, it retries until ctx ends.
// After a lost response it sends a PUT or DELETE again, because those are idempotent. A POST fails
// with [transport.ErrResponseLost] instead, so prefer [Client.Post].
func (c *Client) Do(ctx context.Context, call api.Call) (wire.Object, error) {
	if err := guard(ctx, call); err != nil {
		return nil, err
	}
	var response wire.Object
	lost := 0
	transient := func(err error) bool {
		var failed *transport.Error
		idempotent := errors.As(err, &failed) && failed.Method != http.MethodPost
		if idempotent && errors.Is(err, transport.ErrResponseLost) {
			lost++
			return lost < maxSends
		}
		return errors.Is(err, ErrLocked)
	}
	err := wait.Retry(ctx, "the engine to accept a request", transient, func(ctx context.Context) (err error) {
		response, err = c.send(ctx, call)
		return err
	})
	return response, c.verifyNotFound(ctx, err)
}

// List makes a call that returns a collection, and returns the items.
func (c *Client) List(ctx context.Context, call api.Call) ([]wire.Object, error) {
	response, err := c.Do(ctx, call)
	return itemsOf(response), err
}

func itemsOf(response wire.Object) []wire.Object {
	// Apart from the links, the response has one list, which is named after the type of the items.
	for name := range response {
		if items := response.Objects(name); items != nil && name != "link" {
			return items
		}
	}
	return nil
}

// Post makes a call that must not take effect twice. If the response is lost, Post returns what
// findResult finds, and sends the call again if it finds nothing. The first request may still be in
// transit then, so the engine must refuse a duplicate, as it does for an id or a unique name. The
// error matches [transport.ErrResponseLost] as long as the call may have taken effect.
func (c *Client) Post(ctx context.Context, call api.Call, findResult LookupFunc) (wire.Object, error) {
	response, lostErr := c.Do(ctx, call)
	if !errors.Is(lostErr, transport.ErrResponseLost) {
		return response, lostErr
	}
	err := lostErr
	for sends := 1; ; sends++ {
		// The engine may refuse a repeat because the first request has taken effect, so check after each.
		result, lookupErr := lookUpDespiteInterrupt(ctx, findResult)
		var refusal *Fault
		switch {
		case lookupErr != nil:
			return nil, fmt.Errorf("%w; looking for its result failed too: %w", lostErr, lookupErr)
		case result != nil:
			return result, nil
		case errors.As(err, &refusal) && refusal.Status < http.StatusInternalServerError:
			return nil, err
		case sends == maxSends || ctx.Err() != nil:
			return nil, lostErr
		}
		response, err = c.Do(ctx, call)
		if err == nil {
			return response, nil
		}
	}
}

// lookUpDespiteInterrupt calls findResult even after an interrupt, so that the id of a new object can
// be saved.
func lookUpDespiteInterrupt(ctx context.Context, findResult LookupFunc) (wire.Object, error) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = CleanupContext(ctx)
		defer cancel()
	}
	result, err := findResult(ctx)
	return result, IgnoreNotFound(err)
}

// Delete makes a call that removes an object. It succeeds if the object is already gone.
func (c *Client) Delete(ctx context.Context, call api.Call) error {
	_, err := c.Do(ctx, call)
	return IgnoreNotFound(err)
}

// LookupByRead returns a [LookupFunc] that reads one object.
func (c *Client) LookupByRead(call api.Call) LookupFunc {
	return func(ctx context.Context) (wire.Object, error) { return c.Do(ctx, call) }
}

// send makes one attempt at a call.
func (c *Client) send(ctx context.Context, call api.Call) (wire.Object, error) {
	resp, err := c.api.Send(ctx, call) //nolint:bodyclose // decode closes it
	if err != nil {
		return nil, c.withAdvice(err)
	}
	response, err := decode(resp)
	if errors.Is(err, ErrNotFound) && resp.Header.Get(correlationHeader) == "" {
		err = unverifiedNotFound{err}
	}
	return response, err
}

// unverifiedNotFound is a 404 that lacks the correlation header, which the engine adds to its
// responses.
type unverifiedNotFound struct{ error }

func (u unverifiedNotFound) Unwrap() error { return u.error }

// verifyNotFound accepts an unverified 404 only if the root of the API can be read. Otherwise a proxy
// that responds to every path with an empty 404 would remove every resource from the state.
func (c *Client) verifyNotFound(ctx context.Context, err error) error {
	if !errors.As(err, new(unverifiedNotFound)) {
		return err
	}
	if _, rootErr := c.readInfo(ctx); rootErr != nil {
		return fmt.Errorf("a 404 did not come from the engine: %s", rootErr.Error())
	}
	return err
}

// CleanupContext returns a short-lived context for cleanup that must run even after an interrupt.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

// Ref returns a document that refers to the object with this id.
func Ref(id string) wire.Object { return wire.Object{"id": id} }
