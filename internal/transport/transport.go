// Package transport is the HTTP chain under both generated API clients. Each link has one job. Starting at the
// caller, the links set the content length, log in, retry, limit the requests in flight, write the log, and
// limit a response's time and size.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// Defaults for the zero values of Config.
const (
	DefaultMaxInFlight      = 16
	DefaultMaxResponseBytes = 64 << 20
	DefaultStallTimeout     = 2 * time.Minute
	DefaultRetryFor         = 30 * time.Second
)

const (
	connectTimeout = 10 * time.Second

	// Servers close idle connections after as little as five seconds, and a
	// write that races with that close looks like a lost response.
	idleTimeout = 3 * time.Second
)

// Doer sends one request. It is the interface that generated clients take.
type Doer interface {
	Do(*http.Request) (*http.Response, error)
}

// Config describes a Client. Its zero value verifies TLS against the system's
// roots, uses no proxy and does not log in.
type Config struct {
	TLS TLS
	// Getenv reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case.
	Getenv func(string) string
	// Header is added to each request that does not set the same field.
	Header http.Header
	// Login, if set, supplies the credentials of each request.
	Login Login
	// Classify decides what to do with a response. The default is [ClassifyStatus].
	Classify Classifier
	// MaxInFlight limits concurrent requests.
	MaxInFlight int
	// MaxResponseBytes limits the size of a response, after decompression.
	MaxResponseBytes int64
	// StallTimeout ends a request that has sent or received nothing for this long.
	StallTimeout time.Duration
	// RetryFor is how long a request that is safe to repeat is tried again.
	RetryFor time.Duration
}

// Client sends requests through the chain. It follows no redirect, and the
// body of every response is already in memory.
type Client struct {
	chain     link
	anonymous link
	header    http.Header
	pool      *http.Transport
	writes    atomic.Uint64
}

// link is one stage of the chain.
type link func(*http.Request) (*response, error)

// response is a response that has been read completely and classified.
type response struct {
	*http.Response
	outcome Outcome
}

// New builds a Client. It fails only on unusable TLS settings and sends nothing.
func New(cfg Config) (*Client, error) {
	tlsConfig, err := cfg.TLS.Config()
	if err != nil {
		return nil, err
	}
	inFlight := cmp.Or(cfg.MaxInFlight, DefaultMaxInFlight)
	c := &Client{header: cfg.Header, pool: &http.Transport{
		Proxy:               Proxy(cfg.Getenv),
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: inFlight,
		IdleConnTimeout:     idleTimeout,
	}}
	if cfg.Classify == nil {
		cfg.Classify = ClassifyStatus
	}
	send := exchanger{
		pool:     c.pool,
		classify: cfg.Classify,
		stall:    cmp.Or(cfg.StallTimeout, DefaultStallTimeout),
		maxBytes: cmp.Or(cfg.MaxResponseBytes, DefaultMaxResponseBytes),
	}.exchange
	c.anonymous = withRetry(cmp.Or(cfg.RetryFor, DefaultRetryFor), withLimit(inFlight, withLog(send)))
	c.chain = c.anonymous
	if cfg.Login != nil {
		c.chain = withLogin(cfg.Login, c.Anonymous(), c.anonymous)
	}
	return c, nil
}

// Do sends a request with the login's credentials. It returns the response whatever its status, unless the
// status leaves open whether a write was carried out. Then it returns an error that matches [ErrResponseLost].
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	if !isRead(req) {
		defer c.writes.Add(1)
	}
	return c.send(c.chain, req)
}

// Anonymous returns the same chain without the login.
func (c *Client) Anonymous() Doer { return anonymous{c} }

// Writes counts the writes that have finished, successfully or not. It is meant for [Shared.Epoch].
func (c *Client) Writes() uint64 { return c.writes.Load() }

// Close drops the idle connections.
func (c *Client) Close() { c.pool.CloseIdleConnections() }

type anonymous struct{ client *Client }

func (a anonymous) Do(req *http.Request) (*http.Response, error) {
	return a.client.send(a.client.anonymous, req)
}

func (c *Client) send(chain link, req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, values := range c.header {
		if req.Header.Get(name) == "" {
			req.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	if err := setContentLength(req); err != nil {
		return nil, err
	}
	got, err := chain(req)
	if err != nil {
		return nil, err
	}
	return got.Response, nil
}

// setContentLength buffers a body of unknown length and sets its length, because not every engine accepts chunked
// requests. A caller with a large body sets ContentLength and GetBody itself.
func setContentLength(req *http.Request) error {
	if req.Body == nil || req.Body == http.NoBody || req.ContentLength > 0 {
		return nil
	}
	body, err := io.ReadAll(req.Body)
	_ = req.Body.Close()
	if err != nil {
		return fmt.Errorf("reading the body for %s: %w", displayPath(req), err)
	}
	req.ContentLength = int64(len(body))
	req.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	req.Body, err = req.GetBody()
	return err
}

// cloneForRetry returns a copy of req that can be sent again, if its body allows that.
func cloneForRetry(req *http.Request) (*http.Request, bool) {
	again := req.Clone(req.Context())
	if req.Body == nil || req.Body == http.NoBody {
		return again, true
	}
	if req.GetBody == nil {
		return nil, false
	}
	var err error
	again.Body, err = req.GetBody()
	return again, err == nil
}

// Proxy chooses the proxy for a request by HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
func Proxy(getenv func(string) string) func(*http.Request) (*url.URL, error) {
	if getenv == nil {
		return nil
	}
	proxy := (&httpproxy.Config{
		HTTPSProxy: cmp.Or(getenv("HTTPS_PROXY"), getenv("https_proxy")),
		HTTPProxy:  cmp.Or(getenv("HTTP_PROXY"), getenv("http_proxy")),
		NoProxy:    cmp.Or(getenv("NO_PROXY"), getenv("no_proxy")),
	}).ProxyFunc()
	return func(req *http.Request) (*url.URL, error) { return proxy(req.URL) }
}

type (
	repeatableKey struct{}
	onceKey       struct{}
	labelKey      struct{}
	stallKey      struct{}
)

// Repeatable marks the writes sent under the returned context as harmless to
// send twice, so that a lost response is retried like that of a read.
func Repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

// Once turns retries off, for a caller that has another address to try.
func Once(ctx context.Context) context.Context {
	return context.WithValue(ctx, onceKey{}, true)
}

// SecretPath makes logs and errors show label instead of the path, for a path that contains a credential.
func SecretPath(ctx context.Context, label string) context.Context {
	return context.WithValue(ctx, labelKey{}, label)
}

// Slow turns off the stall timeout, for calls to which the engine responds only after long work. The deadline
// of ctx is then the only limit.
func Slow(ctx context.Context) context.Context {
	return context.WithValue(ctx, stallKey{}, true)
}

func isRead(req *http.Request) bool {
	return req.Method == http.MethodGet || req.Method == http.MethodHead || req.Method == http.MethodOptions
}

func isRepeatable(req *http.Request) bool {
	return isRead(req) || req.Context().Value(repeatableKey{}) != nil
}

// displayPath returns the part of the URL that is safe to show in logs and errors.
func displayPath(req *http.Request) string {
	if label, ok := req.Context().Value(labelKey{}).(string); ok {
		return label
	}
	return req.URL.Path
}
