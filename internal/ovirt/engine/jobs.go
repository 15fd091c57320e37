package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	correlationHeader = "Correlation-Id"

	// assumedJobDuration is how long after a write its work counts as running, for a
	// login that may not list jobs.
	assumedJobDuration = 5 * time.Second
)

// tracker remembers the last write that the engine may have accepted.
type tracker struct {
	parent *tracker

	mu sync.Mutex
	id string
	at time.Time
}

type trackerKey struct{}

// Track returns a context that remembers the last write made under it, so that
// a later wait can follow its job and Reason can tell why it failed.
func Track(ctx context.Context) context.Context {
	parent, _ := ctx.Value(trackerKey{}).(*tracker)
	return context.WithValue(ctx, trackerKey{}, &tracker{parent: parent})
}

func lastWrite(ctx context.Context) (id string, at time.Time) {
	t, ok := ctx.Value(trackerKey{}).(*tracker)
	if !ok {
		return "", time.Time{}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.id, t.at
}

// correlationDoer gives each write an id of its own. A refused attempt leaves a
// failed job behind, which must not be taken for the next attempt's.
type correlationDoer struct{ next transport.Doer }

func (c correlationDoer) Do(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodGet {
		return c.next.Do(req)
	}
	id := uuid.NewString()
	req.Header.Set(correlationHeader, id)
	resp, err := c.next.Do(req)
	if err == nil && resp.StatusCode >= http.StatusBadRequest {
		return resp, nil
	}
	for t, _ := req.Context().Value(trackerKey{}).(*tracker); t != nil; t = t.parent {
		t.mu.Lock()
		t.id, t.at = id, time.Now()
		t.mu.Unlock()
	}
	return resp, err
}

// JobRunning reports whether the last write under a Track context still has a running job.
func (c *Client) JobRunning(ctx context.Context) bool {
	id, at := lastWrite(ctx)
	if id == "" {
		return false
	}
	jobs, err := c.List(ctx, Call{Op: opListJobs, Query: url.Values{"search": {searchTerm("correlation_id", id)}}})
	if err != nil {
		return time.Since(at) < assumedJobDuration
	}
	return slices.ContainsFunc(jobs, func(job wire.Object) bool { return job.String("status") == "started" })
}

// FailureReason returns the engine's words on why the last write under a Track
// context failed in the background, or "". Only events hold them.
func (c *Client) FailureReason(ctx context.Context) string {
	id, _ := lastWrite(ctx)
	if id == "" {
		return ""
	}
	return strings.Join(c.problemEvents(ctx, searchTerm("correlation_id", id)), " ")
}

// problemEvents lists the warnings and errors among the newest matching events.
// They only add to an error that is certain, so a failure to read them is dropped.
func (c *Client) problemEvents(ctx context.Context, search string) []string {
	ctx, cancel := Detach(ctx)
	defer cancel()
	events, _ := c.List(ctx, Call{Op: opListEvents, Query: url.Values{"search": {search}, "max": {"10"}}})
	var texts []string
	for _, event := range events {
		if text := oneLine(event.String("description")); event.String("severity") != "normal" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Failed builds the error for background work that failed, with its Reason.
func (c *Client) Failed(ctx context.Context, format string, args ...any) error {
	return withReason(fmt.Sprintf(format, args...), c.FailureReason(ctx))
}

func withReason(what, reason string) error {
	if reason == "" {
		reason = "the engine's events give no reason"
	}
	return fmt.Errorf("%s: %s", what, reason)
}

// Await reads an object until done accepts it, and returns the last reading.
// An object that vanishes is an error with the Reason, since that is how the
// engine ends a failed creation. The text in what completes "waiting for".
func (c *Client) Await(ctx context.Context, read Call, what string, done func(wire.Object) (bool, error)) (wire.Object, error) {
	var last wire.Object
	err := wait.Until(ctx, what, func(ctx context.Context) (bool, error) {
		object, err := c.Do(ctx, read)
		if errors.Is(err, ErrNotFound) {
			return false, vanishedError{c.Failed(ctx, "gave up waiting for %s, as the engine removed it", what)}
		}
		if err != nil {
			return false, err
		}
		last = object
		ok, err := done(object)
		if !ok && err == nil && object.Has("status") {
			err = wait.NotYet("its status is %s", object.String("status"))
		}
		return ok, err
	})
	return last, err
}

// vanishedError is ErrNotFound in better words.
type vanishedError struct{ error }

func (vanishedError) Unwrap() error { return ErrNotFound }

// Remove deletes an object whose removal goes on in the background, and waits
// until read no longer finds it.
func (c *Client) Remove(ctx context.Context, remove, read Call, what string) error {
	ctx = Track(ctx)
	if _, err := c.Do(ctx, remove); err != nil {
		return IgnoreNotFound(err)
	}
	jobEnded := false
	return wait.Until(ctx, what+" to be deleted", func(ctx context.Context) (bool, error) {
		object, err := c.Do(ctx, read)
		switch {
		case err != nil:
			return true, IgnoreNotFound(err)
		case object.String("status") == statusLocked:
			return false, wait.NotYet("it is locked")
		case jobEnded:
			return false, c.Failed(ctx, "%s was not deleted", what)
		}
		jobEnded = !c.JobRunning(ctx)
		return false, nil
	})
}
