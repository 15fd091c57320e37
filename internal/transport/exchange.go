package transport

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/docker/go-units"
)

// exchanger is the last link of the chain. It sends one request and reads the whole response, within the
// limits on time and size.
type exchanger struct {
	pool     http.RoundTripper
	classify Classifier
	stall    time.Duration
	maxBytes int64
}

func (e exchanger) exchange(req *http.Request) (*response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	defer cancel(nil)
	stall := e.stall
	if ctx.Value(stallKey{}) != nil {
		stall = math.MaxInt64
	}
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("%w for %s", errStalled, stall)) })
	defer watchdog.Stop()
	onRead := func() { watchdog.Reset(stall) }

	var sent atomic.Bool
	out := req.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { sent.Store(true) },
	}))
	if req.Body != nil && req.Body != http.NoBody {
		out.Body = progressReader{req.Body, onRead}
	}
	resp, body, err := e.roundTrip(out, onRead) //nolint:bodyclose // roundTrip reads and closes it
	if err != nil {
		if cause := context.Cause(ctx); cause != nil {
			err = cause
		}
		return nil, &Error{
			Method: req.Method, Path: displayPath(req), Host: req.URL.Host,
			Sent: sent.Load(), Write: !isRead(req), Err: err,
		}
	}
	resp.Request = req
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return &response{Response: resp, outcome: e.classify(resp, body)}, nil
}

func (e exchanger) roundTrip(req *http.Request, onRead func()) (*http.Response, []byte, error) {
	resp, err := e.pool.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(progressReader{resp.Body, onRead}, e.maxBytes+1))
	if int64(len(body)) > e.maxBytes {
		err = fmt.Errorf("%w of %s", ErrTooLarge, units.BytesSize(float64(e.maxBytes)))
	} else if err == nil {
		err = checkItemCount(body)
	}
	return resp, body, err
}

// The memory that decoded JSON needs depends on its number of items, not on its size. A real engine's
// responses reach the size limit before either of these.
const (
	maxObjects = 1_000_000
	maxValues  = 4_000_000
)

// checkItemCount estimates the items of a JSON text by its punctuation, without parsing it.
func checkItemCount(body []byte) error {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) > maxObjects {
		return fmt.Errorf("%w of %d objects and lists", ErrTooLarge, maxObjects)
	}
	if bytes.Count(body, []byte(",")) > maxValues {
		return fmt.Errorf("%w of %d values", ErrTooLarge, maxValues)
	}
	return nil
}

// progressReader calls onRead on each read, which shows that the request has not stalled.
type progressReader struct {
	io.ReadCloser
	onRead func()
}

func (w progressReader) Read(p []byte) (int, error) {
	w.onRead()
	return w.ReadCloser.Read(p)
}
