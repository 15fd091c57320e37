package engine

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

// invoke sends one request.
func (c *Client) invoke(ctx context.Context, method string, path Path, params wire.Object) (*http.Response, error) {
	var query url.Values
	var body io.Reader
	if method == http.MethodGet || method == http.MethodDelete {
		query = queryOf(params)
	} else if len(params) > 0 {
		data, err := json.Marshal(plainParams(params))
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(data)
	}
	return rest.Endpoint{URL: c.base, Doer: c.session}.Send(ctx, method, path.Template, query, body, path.Args...)
}

// plainParams converts booleans to 1 and 0, the only form that every operation accepts.
func plainParams(params wire.Object) wire.Object {
	plain := make(wire.Object, len(params))
	for name, value := range params {
		switch on, isBool := value.(bool); {
		case !isBool:
			plain[name] = value
		case on:
			plain[name] = 1
		default:
			plain[name] = 0
		}
	}
	return plain
}

func queryOf(params wire.Object) url.Values { return rest.Query(plainParams(params)) }
