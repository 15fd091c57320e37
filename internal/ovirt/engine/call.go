package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// maxSends bounds how often a write is sent whose answers keep being lost.
	maxSends = 5
	// cleanupTimeout bounds the calls that must be made even after an interrupt.
	cleanupTimeout = 15 * time.Second
)

// Call is one operation of the API with its arguments.
type Call = api.Call

// LookupFunc finds out whether a write whose answer was lost has acted. It returns
// what the write made, or nil or ErrNotFound if it did nothing.
type LookupFunc func(context.Context) (wire.Object, error)

// Do makes a call and returns the answer. It waits out locks until ctx ends.
// After a lost answer it sends a PUT or DELETE again, since those state an
// outcome; a POST then fails with transport.ErrAnswerLost, so prefer Post.
func (c *Client) Do(ctx context.Context, call Call) (wire.Object, error) {
	if err := guard(ctx, call); err != nil {
		return nil, err
	}
	var response wire.Object
	lost := 0
	transient := func(err error) bool {
		var failed *transport.Error
		if errors.Is(err, transport.ErrResponseLost) && errors.As(err, &failed) && failed.Method != http.MethodPost {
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

// List makes a call that answers with a collection, and returns its items.
func (c *Client) List(ctx context.Context, call Call) ([]wire.Object, error) {
	response, err := c.Do(ctx, call)
	// The one list among the members is named after the items' type.
	for name := range response {
		if items := response.Objects(name); items != nil && name != "link" {
			return items, nil
		}
	}
	return nil, err
}

// Post makes a call that must not act twice. When its response is lost, look decides between
// returning what the call made and sending it again. The first request may still be on its way
// then, so the engine must refuse a second one, as it does for an id or a unique name. The error
// matches [transport.ErrResponseLost] for as long as the call may have acted.
func (c *Client) Post(ctx context.Context, call Call, findResult LookupFunc) (wire.Object, error) {
	response, lostErr := c.Do(ctx, call)
	if !errors.Is(lostErr, transport.ErrResponseLost) {
		return response, lostErr
	}
	err := lostErr
	for sends := 1; ; sends++ {
		// A second request may be refused because the first took effect meanwhile, so look after each.
		made, lookupErr := lookUpDespiteInterrupt(ctx, findResult)
		var refusal *Fault
		switch {
		case lookupErr != nil:
			return nil, fmt.Errorf("%w; looking for its result failed too: %w", lostErr, lookupErr)
		case made != nil:
			return made, nil
		case errors.As(err, &refusal) && refusal.Status < http.StatusInternalServerError:
			return nil, err
		case sends == maxSends || ctx.Err() != nil:
			return nil, lostErr
		}
		if response, err = c.Do(ctx, call); err == nil {
			return response, nil
		}
	}
}

// lookUpDespiteInterrupt looks even after an interrupt, so that the id of a new object is saved.
func lookUpDespiteInterrupt(ctx context.Context, findResult LookupFunc) (wire.Object, error) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = Detach(ctx)
		defer cancel()
	}
	made, err := findResult(ctx)
	return made, IgnoreNotFound(err)
}

// Delete makes a call that removes an object. One that is gone already is no error.
func (c *Client) Delete(ctx context.Context, call Call) error {
	_, err := c.Do(ctx, call)
	return IgnoreNotFound(err)
}

// Reading is the Look that reads one object.
func (c *Client) Reading(call Call) LookupFunc {
	return func(ctx context.Context) (wire.Object, error) { return c.Do(ctx, call) }
}

// Finding is the Look that searches a collection for an item with this value at path.
func (c *Client) Finding(list Call, path, value string) LookupFunc {
	return func(ctx context.Context) (wire.Object, error) {
		items, err := c.List(ctx, list)
		if i := slices.IndexFunc(items, func(item wire.Object) bool { return item.String(path) == value }); i >= 0 {
			return items[i], nil
		}
		return nil, err
	}
}

// send makes one attempt at a call.
func (c *Client) send(ctx context.Context, call Call) (wire.Object, error) {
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

// unverifiedNotFound is a "not found" without the header that the engine adds to its answers.
type unverifiedNotFound struct{ error }

func (u unverifiedNotFound) Unwrap() error { return u.error }

// verifyNotFound keeps a proxy that answers every path with an empty 404 from
// emptying the state: such an answer counts only while the API's root is there.
func (c *Client) verifyNotFound(ctx context.Context, err error) error {
	if !errors.As(err, new(unverifiedNotFound)) {
		return err
	}
	if _, rootErr := c.readInfo(ctx); rootErr != nil {
		return fmt.Errorf("a 404 did not come from the engine: %s", rootErr.Error())
	}
	return err
}

// Detach gives a short-lived context for what must be done even after an interrupt.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

// Ref is the document that refers to the object with this id.
func Ref(id string) wire.Object { return wire.Object{"id": id} }
