// Package rest is the runtime of both generated API clients: it turns an
// operation and its arguments into an HTTP request, and documents into models.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Doer sends a request, as [http.Client] does.
type Doer interface {
	Do(req *http.Request) (*http.Response, error)
}

// Endpoint is where a client's requests go.
type Endpoint struct {
	// URL is the root of the API, such as https://engine/ovirt-engine/api.
	URL  string
	Doer Doer
}

// Send makes one request. Each of args fills a parameter of the path template.
// The body is JSON, or nil for none.
func (e Endpoint) Send(
	ctx context.Context, method, template string, query url.Values, body io.Reader, args ...string,
) (*http.Response, error) {
	path, err := expand(template, args)
	if err != nil {
		return nil, err
	}
	target := strings.TrimSuffix(e.URL, "/") + strings.TrimSuffix(path, "/")
	if len(query) > 0 {
		// Not every decoder reads "+" as a space, but all read "%20".
		target += "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	if body != nil {
		// Proxmox VE refuses chunked bodies, and a retry must read the body again.
		data, err := io.ReadAll(body)
		if err != nil {
			return nil, fmt.Errorf("reading the request body: %w", err)
		}
		body = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, target, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return e.Doer.Do(req)
}

// expand escapes each argument and puts it into its segment of the path. It rejects "", "." and "..", which
// would address another object however they were escaped.
func expand(template string, args []string) (string, error) {
	if want := strings.Count(Route(template), "{}"); want != len(args) {
		return "", fmt.Errorf("%s takes %d path arguments, not %d", template, want, len(args))
	}
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		if !isParameter(segment) {
			continue
		}
		arg := args[0]
		if arg == "" || arg == "." || arg == ".." {
			name := cmp.Or(strings.Trim(segment, "{}"), "id")
			return "", fmt.Errorf("%q is not a valid %s in %s", arg, name, template)
		}
		segments[i] = url.PathEscape(arg)
		args = args[1:]
	}
	return strings.Join(segments, "/"), nil
}
