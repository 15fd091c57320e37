package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/virtform/virtform/internal/transport"
)

// logoutTimeout is below the two seconds that OpenTofu gives a provider to exit.
const logoutTimeout = 1500 * time.Millisecond

// Close ends the session that the client opened with a password, which would
// otherwise count against the user's limit for half an hour. A token that the user
// supplied is left alone, because a logout ends it for everyone who holds it.
func (c *Client) Close(ctx context.Context) {
	token := c.sso.issued.Swap(nil)
	if token == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTimeout)
	defer cancel()
	if err := c.logOut(transport.Once(ctx), *token); err != nil {
		tflog.Warn(ctx, "Could not log out; the session will expire by itself: "+err.Error())
	}
}

// logOut uses GET, so that a plan works through a gateway that allows only reads. The transport keeps
// the query, which has the token, out of logs and errors.
func (c *Client) logOut(ctx context.Context, token string) error {
	address := c.sso.root.JoinPath("services/sso-logout").String()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	req.URL.RawQuery = url.Values{"token": {token}, "scope": {""}}.Encode()
	resp, err := c.http.Anonymous().Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

var errSessionLimit = errors.New("this user has as many open sessions as the engine allows " +
	"(ENGINE_MAX_USER_SESSIONS); end some under Administration > Active User Sessions, " +
	"or wait until they have been idle for 30 minutes")

func isSessionLimit(resp *http.Response, body []byte) bool {
	return resp.StatusCode == http.StatusUnauthorized && bytes.Contains(body, []byte("number of allowed sessions"))
}

// classifySessionResponse keeps the session limit from being mistaken for an expired token, because
// another login would hit the same limit.
func (c *Client) classifySessionResponse(resp *http.Response, body []byte) transport.Outcome {
	if isSessionLimit(resp, body) {
		return transport.Final
	}
	return c.classifyResponse(resp, body)
}

// sessionLimitReporter turns the engine's refusal to open a session into an error that says so.
type sessionLimitReporter struct{ next transport.Doer }

func (r sessionLimitReporter) Do(req *http.Request) (*http.Response, error) {
	resp, err := r.next.Do(req)
	if err != nil || resp.StatusCode != http.StatusUnauthorized {
		return resp, err
	}
	body := readBody(resp)
	if isSessionLimit(resp, body) {
		return nil, errSessionLimit
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}
