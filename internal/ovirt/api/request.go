package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Call is a request without the type of its response.
type Call struct {
	Method string
	// Path is a template. Args holds the values of its parameters, in order.
	Path  string
	Args  []string
	Query url.Values
	Body  wire.Object
}

// Request is a call whose response is a T.
type Request[T any] struct{ Call }

// ListRequest is a call whose response is a collection of T.
type ListRequest[T any] struct{ Call }

// Raw returns the same request with the engine's document as its response.
func (c Call) Raw() Request[wire.Object] { return Request[wire.Object]{c} }

// Raw returns the same request with the engine's documents as its items.
func (r ListRequest[T]) Raw() ListRequest[wire.Object] { return ListRequest[wire.Object](r) }

// WithBody returns the request with a document in place of its model.
func (r Request[T]) WithBody(document wire.Object) Request[T] {
	r.Body = document
	return r
}

// Client sends calls.
type Client struct{ endpoint rest.Endpoint }

// NewClient returns a client of the API whose root is the URL server.
func NewClient(server string, doer rest.Doer) *Client {
	return &Client{endpoint: rest.Endpoint{URL: server, Doer: doer}}
}

// Send makes one HTTP request.
func (c *Client) Send(ctx context.Context, call Call) (*http.Response, error) {
	var body io.Reader
	if call.Body != nil {
		encoded, err := json.Marshal(call.Body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(encoded)
	}
	return c.endpoint.Send(ctx, call.Method, call.Path, call.Query, body, call.Args...)
}
