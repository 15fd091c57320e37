package transport_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"

	"github.com/virtform/virtform/internal/transport"
)

// scriptedServer serves its handlers in turn, and then 200.
func scriptedServer(t *testing.T, handlers ...http.HandlerFunc) (url string, calls *atomic.Int64) {
	t.Helper()
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := int(calls.Add(1)); n <= len(handlers) {
			handlers[n-1](w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func disconnect(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func stall(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func newClient(t *testing.T, cfg transport.Config) *transport.Client {
	t.Helper()
	client, err := transport.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// send hides the length of a write's body from net/http.
func send(ctx context.Context, client transport.Doer, method, url string) (int, error) {
	var body io.Reader
	if method != http.MethodGet {
		body = io.MultiReader(strings.NewReader("planted-body"))
	}
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return 0, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

func TestOnlySafeRequestsAreRetried(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		method string
		fault  http.HandlerFunc
		lost   bool
	}{
		"read, 502":          {http.MethodGet, status(502), false},
		"read, disconnected": {http.MethodGet, disconnect, false},
		"read, stalled":      {http.MethodGet, stall, false},
		"write, 503":         {http.MethodPost, status(503), false},
		"write, 429":         {http.MethodPost, status(429), false},
		"write, 502":         {http.MethodPost, status(502), true},
		"write, 504":         {http.MethodPut, status(504), true},
		"write, disconnect":  {http.MethodDelete, disconnect, true},
		"write, stalled":     {http.MethodPost, stall, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, calls := scriptedServer(t, tc.fault)
			code, err := send(t.Context(), newClient(t, transport.Config{StallTimeout: time.Second}), tc.method, url)
			if tc.lost && (!errors.Is(err, transport.ErrResponseLost) || calls.Load() != 1) {
				t.Errorf("got %v after %d calls, want a lost answer after one", err, calls.Load())
			}
			if !tc.lost && (code != 200 || calls.Load() != 2) {
				t.Errorf("got %d, %v after %d calls, want 200 after two", code, err, calls.Load())
			}
		})
	}
}

func TestAResentWriteKeepsItsBodyAndLength(t *testing.T) {
	t.Parallel()
	url, _ := scriptedServer(t, status(503), func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "planted-body" || r.ContentLength != int64(len(body)) {
			w.WriteHeader(http.StatusNotImplemented)
		}
	})
	if code, err := send(t.Context(), newClient(t, transport.Config{}), http.MethodPost, url); code != 200 {
		t.Errorf("got %d, %v", code, err)
	}
}

func TestResponseSizeIsLimited(t *testing.T) {
	t.Parallel()
	url, _ := scriptedServer(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1025)) })
	_, err := send(t.Context(), newClient(t, transport.Config{MaxResponseBytes: 1024}), http.MethodGet, url)
	if !errors.Is(err, transport.ErrTooLarge) || !strings.Contains(err.Error(), "1KiB") {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentRequestsShareLoginsAndTheLimit(t *testing.T) {
	t.Parallel()
	var logins, inFlight, tooMany atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer inFlight.Add(-1)
		if inFlight.Add(1) > 2 {
			tooMany.Add(1)
		}
		time.Sleep(time.Millisecond)
		if r.Header.Get("Authorization") != "2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	login := func(context.Context, transport.Doer) (http.Header, error) {
		return http.Header{"Authorization": {strconv.FormatInt(logins.Add(1), 10)}}, nil
	}
	client := newClient(t, transport.Config{MaxInFlight: 2, Login: login})
	var callers sync.WaitGroup
	for range 12 {
		callers.Go(func() {
			if code, err := send(t.Context(), client, http.MethodPost, server.URL); code != 200 {
				t.Errorf("got %d, %v", code, err)
			}
		})
	}
	callers.Wait()
	if logins.Load() != 2 || tooMany.Load() != 0 {
		t.Errorf("%d logins, want 2; %d requests beyond the limit", logins.Load(), tooMany.Load())
	}
}

func TestARefusedLoginIsNotRepeated(t *testing.T) {
	t.Parallel()
	url, calls := scriptedServer(t)
	logins := 0
	wrong := errors.New("wrong password")
	client := newClient(t, transport.Config{Login: func(context.Context, transport.Doer) (http.Header, error) {
		logins++
		return nil, &transport.RefusedError{Err: wrong}
	}})
	for range 3 {
		if _, err := send(t.Context(), client, http.MethodGet, url); !errors.Is(err, wrong) {
			t.Errorf("got %v", err)
		}
	}
	if logins != 1 || calls.Load() != 0 {
		t.Errorf("%d logins and %d requests", logins, calls.Load())
	}
}

func TestLogsAndErrorsHoldNoSecret(t *testing.T) {
	t.Parallel()
	url, _ := scriptedServer(t, status(200), disconnect)
	var log bytes.Buffer
	ctx := tflogtest.RootLogger(t.Context(), &log)
	client := newClient(t, transport.Config{Header: http.Header{"Cookie": {"planted-cookie"}}})
	_, _ = send(ctx, client, http.MethodPost, url+"/vms?password=planted-query")
	_, err := send(transport.SecretPath(ctx, "an image"), client, http.MethodPut, url+"/images/planted-ticket")
	if err == nil {
		t.Fatal("the upload succeeded")
	}
	if all := log.String() + err.Error(); strings.Contains(all, "planted") || !strings.Contains(all, "/vms") {
		t.Errorf("log and error:\n%s", all)
	}
}
