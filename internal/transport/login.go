package transport

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"reflect"
)

// Login obtains credentials, as headers to add to every request. It is called before the first request and
// again when the engine says that they have expired, but never concurrently. It must send its own requests
// through anonymous, which treats them as [Repeatable].
type Login func(ctx context.Context, anonymous Doer) (http.Header, error)

// RefusedError is returned by a [Login] when the engine rejects the credentials. The login is then never
// retried, because that could lock the account.
type RefusedError struct{ Err error }

func (e *RefusedError) Error() string { return e.Err.Error() }

func (e *RefusedError) Unwrap() error { return e.Err }

// session holds the credentials that all requests share.
type session struct {
	login     Login
	anonymous Doer

	lock    Locks[struct{}]
	current *http.Header // a new pointer for each login
	refusal error
}

// withLogin adds credentials, and replays a request once after they expired.
func withLogin(login Login, anonymous Doer, next link) link {
	s := &session{login: login, anonymous: anonymous}
	return func(req *http.Request) (*response, error) {
		first, err := s.credentials(req.Context(), nil)
		if err != nil {
			return nil, err
		}
		maps.Copy(req.Header, *first)
		got, err := next(req)
		if err != nil || got.outcome != Expired {
			return got, err
		}
		second, err := s.credentials(req.Context(), first)
		if err != nil {
			return nil, err
		}
		if reflect.DeepEqual(first, second) {
			return got, nil // the token is fixed, so a replay would fail too
		}
		again, ok := cloneForRetry(req)
		if !ok {
			return got, nil
		}
		maps.Copy(again.Header, *second)
		return next(again)
	}
}

// credentials returns the current credentials. It logs in if there are none yet, or if they are the expired
// ones. Requests that expire together share one login.
func (s *session) credentials(ctx context.Context, expired *http.Header) (*http.Header, error) {
	unlock, err := s.lock.Lock(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	defer unlock()
	if s.refusal != nil {
		return nil, s.refusal
	}
	if s.current != nil && s.current != expired {
		return s.current, nil
	}
	header, err := s.login(Repeatable(ctx), s.anonymous)
	if errors.As(err, new(*RefusedError)) {
		s.refusal = err
	}
	var failed *Error
	if errors.As(err, &failed) {
		failed.Write = false // the caller's own write was never sent
	}
	if err != nil {
		return nil, err
	}
	s.current = &header
	return s.current, nil
}
