package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// nodeAttempts is how often a request is sent before its node counts as down.
	nodeAttempts   = 3
	nodeRetryPause = 100 * time.Millisecond
	// outageCacheTime is how long reads of a node that is down fail without a request. Each request can take
	// seconds to fail, and a refresh sends one for every guest.
	outageCacheTime = 10 * time.Second
)

// Path is a path of the API. Code that knows its operation uses a request of package api instead. A Path is
// for the operations of plain types, which [PathOf] finds at run time.
type Path struct {
	// Template is spelled as in the API's description: "/nodes/{node}/status".
	Template string
	// Args fill the template's placeholders in order. They are escaped when sent.
	Args []string
}

// String returns the path with its arguments filled in, without escaping them.
func (p Path) String() string { return api.Call{Path: p.Template, Args: p.Args}.Target() }

// node returns the node that serves the path, or "" for a path of the whole cluster.
func (p Path) node() string {
	if strings.HasPrefix(p.Template, "/nodes/{") && len(p.Args) > 0 {
		return p.Args[0]
	}
	return ""
}

// is reports whether the path is that of a call. The names of the parameters may differ.
func (p Path) is(call api.Call) bool {
	return rest.Route(p.Template) == rest.Route(call.Path)
}

// Get reads an object.
func (c *Client) Get(ctx context.Context, path Path, query wire.Object) (wire.Object, error) {
	response, err := c.Envelope(ctx, path, query)
	return response.Object("data"), err
}

// List reads a list of objects.
func (c *Client) List(ctx context.Context, path Path, query wire.Object) ([]wire.Object, error) {
	response, err := c.Envelope(ctx, path, query)
	return response.Objects("data"), err
}

// Envelope reads a whole response. A few responses have fields other than "data".
func (c *Client) Envelope(ctx context.Context, path Path, query wire.Object) (wire.Object, error) {
	latest, _ := c.downNodes.Load(path.node())
	if known, ok := latest.(outage); ok && time.Since(known.seen) < outageCacheTime {
		return nil, known.err
	}
	return c.sendWithNodeRetries(ctx, http.MethodGet, path, query)
}

// Call sends one request and returns its data, without waiting for a task. Params are the query of a GET or
// DELETE request, and the body of any other.
func (c *Client) Call(ctx context.Context, method string, path Path, params wire.Object) (wire.Value, error) {
	if method == http.MethodGet {
		response, err := c.Envelope(ctx, path, params)
		return response.Get("data"), err
	}
	response, _, err := c.send(ctx, method, path, params)
	return response, err
}

// send sends a write. If the cluster refuses it because it came from a token, and the provider also has a
// password, send repeats it with the password's session.
func (c *Client) send(ctx context.Context, method string, path Path, params wire.Object) (wire.Value, Task, error) {
	if err := guard(ctx, method, path, params); err != nil {
		return wire.Value{}, Task{}, err
	}
	defer c.changes.Add(1)
	response, err := c.sendWithNodeRetries(ctx, method, path, params)
	if other := c.passwordSession; other != nil && other != c.session && other.mayOvercome(err) {
		return (&Client{cluster: c.cluster, session: other}).send(ctx, method, path, params)
	}
	return response.Get("data"), c.taskOf(response.Get("data")), err
}

// mayOvercome reports whether this password session may be allowed what a token was refused with err.
func (s *session) mayOvercome(err error) bool {
	return errors.Is(err, ErrNoTokens) || errors.Is(err, ErrRootOnly) && s.user == rootUser
}

// outage is the latest failure to reach a node.
type outage struct {
	seen time.Time
	err  error
}

// sendWithNodeRetries sends a request, and repeats it a few times if its node is unreachable. It then records
// the outage, so that the following reads fail quickly.
func (c *Client) sendWithNodeRetries(
	ctx context.Context, method string, path Path, params wire.Object,
) (wire.Object, error) {
	for attempt := 1; ; attempt++ {
		response, err := c.exchange(ctx, method, path, params)
		var fault *Fault
		if !errors.Is(err, ErrNodeDown) || !errors.As(err, &fault) || path.node() == "" {
			return response, err
		}
		unreachable := fault.Status == statusNodeUnreachable
		if unreachable && attempt < nodeAttempts && wait.Sleep(ctx, nodeRetryPause) == nil {
			continue
		}
		// A slow storage or guest agent does not mean that the node is down.
		mayBeSlow := strings.Contains(path.Template, "/storage") || strings.Contains(path.Template, "/agent")
		if unreachable || !mayBeSlow {
			c.downNodes.Store(path.node(), outage{time.Now(), err})
		}
		return nil, err
	}
}

// exchange sends one request and decodes the response.
func (c *Client) exchange(ctx context.Context, method string, path Path, params wire.Object) (wire.Object, error) {
	resp, err := c.invoke(ctx, method, path, params)
	if err != nil {
		return nil, withSettingsAdvice(err)
	}
	defer resp.Body.Close()
	return c.decode(resp, method, path, params)
}

// decode returns the JSON of a successful response, and a [Fault] for any other.
func (c *Client) decode(resp *http.Response, method string, path Path, params wire.Object) (wire.Object, error) {
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	body, err := wire.Decode(data)
	if _, isAPI := body["data"]; err != nil || !isAPI {
		body = nil
	}
	if body != nil && resp.StatusCode == http.StatusOK {
		return body, nil
	}
	fault := newFault(method+" "+path.String(), resp, body)
	fault.advice = c.advise(fault, path, params)
	if body == nil && fault.kind == nil && fault.advice == "" {
		fault.advice = fmt.Sprintf("That is not an answer of the Proxmox VE API at %s; %s, and any proxy on the way.",
			c.base, endpointAdvice)
	}
	return nil, fault
}
