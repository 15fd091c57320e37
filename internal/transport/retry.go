package transport

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

// Outcome tells the chain what to do with a response.
type Outcome int

// These are the outcomes that a [Classifier] can return.
const (
	Final     Outcome = iota // hand the response to the caller
	Expired                  // nothing was done: log in again and replay
	Busy                     // nothing was done: slow down and send again
	Uncertain                // a proxy gave up, and the engine may have acted
)

// Classifier returns the outcome of a response. It must not read resp.Body.
type Classifier func(resp *http.Response, body []byte) Outcome

// ClassifyStatus classifies a response by the standard meaning of its status. An engine's own [Classifier]
// handles its special cases and calls this one for the rest.
func ClassifyStatus(resp *http.Response, _ []byte) Outcome {
	switch resp.StatusCode {
	case http.StatusUnauthorized:
		return Expired
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return Busy
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		return Uncertain
	}
	return Final
}

// minAttempts is the number of attempts that are made however long they take, so that a stalled read is
// retried.
const minAttempts = 3

// withRetry resends a request if the engine cannot have acted on it, or if it is harmless to repeat.
func withRetry(retryFor time.Duration, next link) link {
	// If the server has never responded, a wrong address is more likely than a restart, so only minAttempts
	// are made.
	var everResponded atomic.Bool
	return func(req *http.Request) (*response, error) {
		start := time.Now()
		for attempt := 1; ; attempt++ {
			got, err := next(req)
			if err == nil {
				everResponded.Store(true)
			}
			if err == nil && got.outcome == Uncertain && !isRepeatable(req) {
				return nil, &Error{
					Method: req.Method, Path: displayPath(req), Host: req.URL.Host, Sent: true, Write: true,
					Err: fmt.Errorf("the answer was %q", got.Status),
				}
			}
			waited := time.Since(start)
			exhausted := attempt >= minAttempts && (waited >= retryFor || !everResponded.Load())
			if exhausted || req.Context().Value(onceKey{}) != nil || !shouldRetry(req, got, err) {
				return got, err
			}
			pause := max(wait.Pause(2*waited), min(retryAfter(got), retryFor))
			if wait.Sleep(req.Context(), pause) != nil {
				return got, err
			}
			again, ok := cloneForRetry(req)
			if !ok {
				return got, err
			}
			req = again
		}
	}
}

func shouldRetry(req *http.Request, got *response, err error) bool {
	if err == nil {
		return got.outcome == Busy || got.outcome == Uncertain
	}
	var failed *Error
	if !errors.As(err, &failed) || errors.Is(err, ErrTooLarge) {
		return false
	}
	switch ProblemOf(err) {
	case UnknownCA, WrongName, BadTLS:
		return false
	default:
		return !failed.Sent || isRepeatable(req)
	}
}

func retryAfter(got *response) time.Duration {
	if got == nil {
		return 0
	}
	seconds, _ := strconv.Atoi(got.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second
}
