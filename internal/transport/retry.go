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

// Outcome is what an answer means for the chain.
type Outcome int

// The verdicts of a Judge.
const (
	Final     Outcome = iota // hand the answer to the caller
	Expired                  // nothing was done: log in again and replay
	Busy                     // nothing was done: slow down and send again
	Uncertain                // a go-between gave up, and the engine may have acted
)

// Classifier gives the verdict on an answer. It must not read resp.Body.
type Classifier func(resp *http.Response, body []byte) Outcome

// ClassifyStatus judges by the standard meaning of the status alone. An engine's
// own Judge handles its special cases and leaves the rest to this one.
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

// minAttempts are made however long they take, so that a stalled read is repeated.
const minAttempts = 3

// withRetry sends again what cannot have acted and what is harmless to repeat.
func withRetry(patience time.Duration, next link) link {
	// A server that never answered is more likely a wrong address than one
	// that is restarting, so it gets no patience.
	var everAnswered atomic.Bool
	return func(req *http.Request) (*answer, error) {
		start := time.Now()
		for attempt := 1; ; attempt++ {
			got, err := next(req)
			if err == nil {
				everAnswered.Store(true)
			}
			if err == nil && got.verdict == Uncertain && !isRepeatable(req) {
				return nil, &Error{
					Method: req.Method, Path: shownPath(req), Host: req.URL.Host, Sent: true, Write: true,
					Err: fmt.Errorf("the answer was %q", got.Status),
				}
			}
			waited := time.Since(start)
			spent := attempt >= minAttempts && (waited >= patience || !everAnswered.Load())
			if spent || req.Context().Value(onceKey{}) != nil || !worthRetrying(req, got, err) {
				return got, err
			}
			pause := max(wait.Pause(2*waited), min(retryAfter(got), patience))
			if wait.Sleep(req.Context(), pause) != nil {
				return got, err
			}
			again, ok := rewound(req)
			if !ok {
				return got, err
			}
			req = again
		}
	}
}

func worthRetrying(req *http.Request, got *answer, err error) bool {
	if err == nil {
		return got.verdict == Busy || got.verdict == Uncertain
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

func retryAfter(got *answer) time.Duration {
	if got == nil {
		return 0
	}
	seconds, _ := strconv.Atoi(got.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second
}
