package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// nodeAttempts are made before a node counts as down.
	nodeAttempts   = 3
	nodeRetryPause = 100 * time.Millisecond
	// outageCacheTime is how long reads of a node that is down fail without asking.
	// Each question can take seconds, and a refresh has one for every guest.
	outageCacheTime = 10 * time.Second
)

// Path is a path of the API.
type Path struct {
	// Template is spelled as in the API's description: "/nodes/{node}/status".
	Template string
	// Args fill the template's placeholders in order. They are escaped when sent.
	Args []string
}

var placeholder = regexp.MustCompile(`\{[^}]*\}`)

// String gives the path for messages.
func (p Path) String() string {
	text := p.Template
	for _, arg := range p.Args {
		text = strings.Replace(text, placeholder.FindString(text), arg, 1)
	}
	return text
}

// node gives the node that serves the path, or "".
func (p Path) node() string {
	if strings.HasPrefix(p.Template, "/nodes/{") && len(p.Args) > 0 {
		return p.Args[0]
	}
	return ""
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

// Envelope reads a whole answer, for the few that have members beside "data".
func (c *Client) Envelope(ctx context.Context, path Path, query wire.Object) (wire.Object, error) {
	latest, _ := c.downNodes.Load(path.node())
	if known, ok := latest.(outage); ok && time.Since(known.seen) < outageCacheTime {
		return nil, known.err
	}
	return c.sendWithNodeRetries(ctx, http.MethodGet, path, query)
}

// Call sends one request and gives its data, without waiting for a task. Params
// are the query of a GET or DELETE, and otherwise the body.
func (c *Client) Call(ctx context.Context, method string, path Path, params wire.Object) (wire.Value, error) {
	if method == http.MethodGet {
		response, err := c.Envelope(ctx, path, params)
		return response.Get("data"), err
	}
	response, _, err := c.send(ctx, method, path, params)
	return response, err
}

// send sends a write. What the token may not do as such goes to the session of
// the password, if one was given beside it.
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

// sendWithNodeRetries gives a node that does not answer a few chances.
func (c *Client) sendWithNodeRetries(ctx context.Context, method string, path Path, params wire.Object) (wire.Object, error) {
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
		// A slow storage or guest agent says nothing about its node.
		mayBeSlow := strings.Contains(path.Template, "/storage") || strings.Contains(path.Template, "/agent")
		if unreachable || !mayBeSlow {
			c.downNodes.Store(path.node(), outage{time.Now(), err})
		}
		return nil, err
	}
}

func (c *Client) exchange(ctx context.Context, method string, path Path, params wire.Object) (wire.Object, error) {
	resp, err := c.invoke(ctx, method, path, params)
	if err != nil {
		return nil, withSettingsAdvice(err)
	}
	defer resp.Body.Close()
	return c.decode(resp, method, path, params)
}

// decode gives a response's JSON or its fault.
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
