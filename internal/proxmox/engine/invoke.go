package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/wire"
)

// invoke sends one request through the generated client.
func (c *Client) invoke(ctx context.Context, method string, path Path, params wire.Object) (*http.Response, error) {
	op, ok := api.Find(method, path.Template)
	if !ok {
		return nil, fmt.Errorf("the API's description has no %s %s", method, path.Template)
	}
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
	return api.NewClient(c.base, c.session).Invoke(ctx, op.ID, path.Args, query, body)
}

// plainParams writes booleans as 1 and 0, the one spelling that every call takes.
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

func queryOf(params wire.Object) url.Values {
	query := url.Values{}
	for name, value := range plainParams(params) {
		for _, item := range append(wire.Of(value).List(), wire.Of(value)) {
			if text, ok := item.Text(); ok {
				query.Add(name, text)
			}
		}
	}
	return query
}
