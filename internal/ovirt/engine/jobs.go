package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	correlationHeader = "Correlation-Id"

	// statusLocked is the status of a disk, a template or any other object while the engine works on it.
	statusLocked = "locked"

	// assumedJobDuration is how long a write's job is assumed to run if the login may not list jobs.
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

// TrackWrites returns a context that remembers the last write made with it. [Client.JobRunning] can then
// follow the job of that write, and [Client.FailureReason] can tell why it failed.
func TrackWrites(ctx context.Context) context.Context {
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

// correlationDoer adds a new correlation id to each write. A refused attempt leaves a failed job
// behind, which must not be mistaken for the job of the next attempt.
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
		t.id = id
		t.at = time.Now()
		t.mu.Unlock()
	}
	return resp, err
}

// AfterWrite returns the poller for the work of the last write made with a [TrackWrites] context. It first
// asks when this run's other work of that kind has ended.
func (c *Client) AfterWrite(ctx context.Context, kind string) wait.Poller {
	if id, at := lastWrite(ctx); id != "" {
		return c.paces.For(kind, at)
	}
	return wait.Until
}

// JobRunning reports whether the last write made with a [TrackWrites] context still has a running job.
func (c *Client) JobRunning(ctx context.Context) bool {
	id, at := lastWrite(ctx)
	if id == "" {
		return false
	}
	jobs, err := List(ctx, c, api.ListJobs(api.ListJobsParams{Search: new(searchTerm("correlation_id", id))}))
	if err != nil {
		return time.Since(at) < assumedJobDuration
	}
	return slices.ContainsFunc(jobs, func(job *api.Job) bool { return job.GetStatus() == api.JobStatusStarted })
}

// FailureReason returns the engine's explanation of why the last write made with a [TrackWrites] context
// failed in the background, or "". Only the events have that explanation.
func (c *Client) FailureReason(ctx context.Context) string {
	id, _ := lastWrite(ctx)
	if id == "" {
		return ""
	}
	return strings.Join(c.problemEvents(ctx, searchTerm("correlation_id", id)), " ")
}

// latestEvents returns the newest events that match a search.
func (c *Client) latestEvents(ctx context.Context, search string) ([]*api.Event, error) {
	return List(ctx, c, api.ListEvents(api.ListEventsParams{Search: &search, Max: new(int64(10))}))
}

// problemEvents returns the texts of the warnings and errors among the newest matching events. They only
// add detail to an error that is already certain, so a failure to read them is ignored.
func (c *Client) problemEvents(ctx context.Context, search string) []string {
	ctx, cancel := CleanupContext(ctx)
	defer cancel()
	events, _ := c.latestEvents(ctx, search)
	var texts []string
	for _, event := range events {
		text := oneLine(event.GetDescription())
		if event.GetSeverity() != api.LogSeverityNormal && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// JobError returns the error for background work that failed, including its [Client.FailureReason].
func (c *Client) JobError(ctx context.Context, format string, args ...any) error {
	return withReason(fmt.Sprintf(format, args...), c.FailureReason(ctx))
}

func withReason(what, reason string) error {
	if reason == "" {
		reason = "the engine's events give no reason"
	}
	return fmt.Errorf("%s: %s", what, reason)
}

// Await polls an object until done returns true, and returns the last response. If the object
// disappears, the error includes the [Client.FailureReason], because the engine removes an object
// whose creation failed. The argument what completes the phrase "waiting for".
func (c *Client) Await(
	ctx context.Context, read api.Call, what string, done func(wire.Object) (bool, error),
) (wire.Object, error) {
	return c.await(ctx, wait.Until, c.LookupByRead(read), what, done)
}

// await is Await with any poller, and any way to read the object.
func (c *Client) await(
	ctx context.Context, until wait.Poller, read LookupFunc, what string, done func(wire.Object) (bool, error),
) (wire.Object, error) {
	var last wire.Object
	err := until(ctx, what, func(ctx context.Context) (bool, error) {
		object, err := read(ctx)
		if errors.Is(err, ErrNotFound) {
			return false, vanishedError{c.JobError(ctx, "gave up waiting for %s, as the engine removed it", what)}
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

// vanishedError is an [ErrNotFound] with a more specific message.
type vanishedError struct{ error }

func (vanishedError) Unwrap() error { return ErrNotFound }

// Remove deletes an object that the engine removes in the background, and waits until read no longer
// finds it.
func (c *Client) Remove(ctx context.Context, remove, read api.Call, what string) error {
	ctx = TrackWrites(ctx)
	if _, err := c.Do(ctx, remove); err != nil {
		return IgnoreNotFound(err)
	}
	jobEnded := false
	return wait.Until(ctx, what+" to be deleted", func(ctx context.Context) (bool, error) {
		object, err := c.Do(ctx, read)
		switch {
		case err != nil:
			return true, IgnoreNotFound(err)
		case object.String("status") == statusLocked, object.String("snapshot_status") == statusLocked:
			return false, wait.NotYet("it is locked")
		case jobEnded:
			return false, c.JobError(ctx, "%s was not deleted", what)
		}
		jobEnded = !c.JobRunning(ctx)
		return false, nil
	})
}
