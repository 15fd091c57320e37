package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// auditTimeout limits the wait for the audit event of a command whose result is already visible.
	auditTimeout = 2 * time.Second
	// lateCreateTimeout limits the wait for a create that cannot safely be sent again.
	lateCreateTimeout = 20 * time.Second
)

var (
	duplicateWords = regexp.MustCompile(`(?i)already|in use|unique|duplicate|same name`)

	errNotRepeated = errors.New("it has not appeared, and the request was not sent again, because a slow engine " +
		"would then make two")
)

// Add posts a new item to a collection, and never returns an item that someone else created. The
// engine chooses the id, so after a lost response Add relies on the audit log: an item is ours if it
// is the only new similar item and the log says that our request succeeded. For any other item, Add
// returns a [generic.ExistsError].
func (c *Client) Add(ctx context.Context, call, list api.Call) (wire.Object, error) {
	attempt := &addAttempt{client: c, call: call, list: list}
	before, err := attempt.similarItems(ctx)
	if err != nil {
		return nil, err
	}
	attempt.before = before
	// A body with an id links an existing object to the collection's owner.
	if call.Body.Has("id") && len(attempt.before) > 0 {
		return nil, &generic.ExistsError{Found: attempt.before[0]}
	}
	added, err := c.Post(TrackWrites(ctx), call, attempt.findResult)
	var refusal *Fault
	switch {
	case err == nil && attempt.existed(added):
		// For a duplicate user, group or permission, the engine returns the existing one.
		return nil, &generic.ExistsError{Found: added}
	case err == nil:
		return added, nil
	case len(attempt.unverified) > 0:
		return nil, &generic.ExistsError{Found: attempt.unverified[0], AfterLostResponse: true}
	case errors.Is(err, transport.ErrResponseLost):
		return nil, fmt.Errorf("%w. Look on the engine before you apply again, and import it if it is there", err)
	case errors.As(err, &refusal) && duplicateWords.MatchString(refusal.Detail):
		if i := slices.IndexFunc(attempt.before, attempt.hasSameParents); i >= 0 {
			return nil, &generic.ExistsError{Found: attempt.before[i], Cause: err}
		}
	}
	return nil, err
}

// addAttempt is the state of one call of [Client.Add].
type addAttempt struct {
	client     *Client
	call, list api.Call
	// before holds the similar items that were there before the first request.
	before []wire.Object
	// requests holds the correlation ids of the requests whose responses were lost.
	requests []string
	// unverified holds the new items that the audit log does not show to be ours.
	unverified []wire.Object
}

func (a *addAttempt) similarItems(ctx context.Context) ([]wire.Object, error) {
	if a.call.Body.Has("name") {
		return a.client.FindByName(ctx, a.list, a.call.Body.String("name"))
	}
	items, err := a.client.List(ctx, a.list)
	return slices.DeleteFunc(items, func(item wire.Object) bool { return contradicts(item, a.call.Body) }), err
}

func (a *addAttempt) existed(item wire.Object) bool {
	return slices.ContainsFunc(a.before, func(old wire.Object) bool { return old.String("id") == item.String("id") })
}

// hasSameParents reports whether an item belongs to the parents that the request names. For example,
// networks in different data centers may have the same name.
func (a *addAttempt) hasSameParents(item wire.Object) bool {
	return !slices.ContainsFunc([]string{"data_center.id", "network.id", "storage_domain.id"}, func(path string) bool {
		return a.call.Body.Has(path) && item.Has(path) && item.String(path) != a.call.Body.String(path)
	})
}

// engineRefusesRepeat reports whether the engine refuses to create the same item twice. It does for
// items with unique names and for links, but not for snapshots, fence agents or the versions of a
// template.
func (a *addAttempt) engineRefusesRepeat() bool {
	unique := slices.ContainsFunc([]string{"name", "user_name", "id", "disk.id", "role.id"}, a.call.Body.Has)
	return unique && !a.call.Body.Has("version.base_template")
}

// findResult is the [LookupFunc] of the add.
func (a *addAttempt) findResult(ctx context.Context) (wire.Object, error) {
	if id, _ := lastWrite(ctx); id != "" && !slices.Contains(a.requests, id) {
		a.requests = append(a.requests, id)
	}
	var own wire.Object
	started := time.Now()
	var firstSeen time.Time
	err := wait.Until(ctx, "the result of a request whose response was lost", func(ctx context.Context) (bool, error) {
		// The limits count up to the start of a read, because a slow response may be out of date.
		asked := time.Now()
		items, err := a.similarItems(ctx)
		if err != nil {
			return false, err
		}
		a.unverified = slices.DeleteFunc(items, func(item wire.Object) bool {
			return a.existed(item) || !a.hasSameParents(item)
		})
		if len(a.unverified) == 0 {
			if !a.engineRefusesRepeat() && asked.Sub(started) > lateCreateTimeout {
				return false, errNotRepeated
			}
			return a.engineRefusesRepeat(), nil
		}
		// A link needs no proof: it is only the two ids that we sent. Not every kind of link is audited.
		if len(a.unverified) == 1 && (a.call.Body.Has("id") || a.succeeded(ctx)) {
			own = a.unverified[0]
			a.unverified = nil
			return true, nil
		}
		if firstSeen.IsZero() {
			firstSeen = time.Now()
		}
		if asked.Sub(firstSeen) > auditTimeout {
			return false, errors.New("the audit log does not mention the request")
		}
		return false, nil
	})
	return own, err
}

// succeeded reports whether the audit log says that one of our requests was carried out.
func (a *addAttempt) succeeded(ctx context.Context) bool {
	return slices.ContainsFunc(a.requests, func(id string) bool {
		events, _ := a.client.latestEvents(ctx, searchTerm("correlation_id", id)) // An unreadable log proves nothing.
		return slices.ContainsFunc(events, func(event *api.Event) bool {
			return event.GetCorrelationID() == id && event.GetSeverity() == api.LogSeverityNormal
		})
	})
}

// contradicts reports whether an item differs from the sent body in an id, a reference or a text.
func contradicts(item, sent wire.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(sent)), func(name string) bool {
		if sent.Has(name + ".id") {
			return item.String(name+".id") != sent.String(name+".id")
		}
		text, isText := sent[name].(string)
		return isText && item.Has(name) && !strings.EqualFold(item.String(name), text)
	})
}
