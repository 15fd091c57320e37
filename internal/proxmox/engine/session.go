package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/rest"
)

const (
	rootUser = "root@pam"
	// renewAfter is the age at which a ticket is renewed. A ticket lasts two hours.
	renewAfter = 30 * time.Minute
)

// Credentials holds every way to log in. A ticket is preferred to a token, and
// a token to a password.
type Credentials struct {
	Ticket, CSRFToken       string
	APIToken                string
	Username, Password, OTP string
}

// session sends requests as one user or token.
type session struct {
	transport.Doer
	user string
	// secretArguments names the provider's arguments that hold the credentials.
	secretArguments string
}

type doerFunc func(*http.Request) (*http.Response, error)

func (f doerFunc) Do(req *http.Request) (*http.Response, error) { return f(req) }

// openSessions sets up the sessions and returns the preferred one. They share one HTTP transport, and
// therefore one limit on concurrent requests.
func (c *cluster) openSessions() (*session, error) {
	credentials := c.config.Credentials
	tickets := &ticketLogin{cluster: c, credentials: credentials, user: credentials.Username}
	if credentials.Ticket != "" {
		// A ticket has the form PVE:user@realm:time::signature.
		_, afterPrefix, _ := strings.Cut(credentials.Ticket, ":")
		tickets.user, _, _ = strings.Cut(afterPrefix, ":")
	}
	chain, err := transport.New(transport.Config{
		TLS: c.config.TLS, Getenv: c.config.Getenv, MaxInFlight: c.config.MaxInFlight,
		Header: http.Header{"User-Agent": {c.config.UserAgent}, "Accept": {"application/json"}},
		Login:  tickets.login, Classify: classifyResponse,
	})
	if err != nil {
		return nil, err
	}
	sendWithTicket := func(req *http.Request) (*http.Response, error) {
		tickets.keepAlive(req.Context(), chain.Anonymous())
		return chain.Do(req)
	}
	withTicket := tickets.session(doerFunc(sendWithTicket))
	if credentials.Ticket != "" || credentials.APIToken == "" {
		return withTicket, nil
	}
	if credentials.Username != "" && credentials.Password != "" {
		c.passwordSession = withTicket
	}
	name, _, _ := strings.Cut(credentials.APIToken, "=")
	sendWithToken := func(req *http.Request) (*http.Response, error) {
		req.Header.Set("Authorization", "PVEAPIToken="+credentials.APIToken)
		return chain.Anonymous().Do(req)
	}
	return &session{user: name, secretArguments: "api_token", Doer: doerFunc(sendWithToken)}, nil
}

// ticketLogin obtains and renews tickets.
type ticketLogin struct {
	cluster     *cluster
	credentials Credentials
	user        string

	mu     sync.Mutex
	ticket string
	issued time.Time
}

func (t *ticketLogin) session(doer transport.Doer) *session {
	return &session{Doer: doer, user: t.user, secretArguments: t.secretArguments()}
}

func (t *ticketLogin) secretArguments() string {
	switch {
	case t.credentials.Ticket != "":
		return "auth_ticket and csrf_prevention_token"
	case t.credentials.OTP != "":
		return "username, password and otp"
	}
	return "username and password"
}

// singleUse reports whether the credentials work for one login only. The next ticket can then be obtained only
// with a ticket that is still valid.
func (t *ticketLogin) singleUse() bool { return t.credentials.Ticket != "" || t.credentials.OTP != "" }

func (t *ticketLogin) login(ctx context.Context, anonymous transport.Doer) (http.Header, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.ticket != "" && t.singleUse():
		return t.requestTicket(ctx, anonymous, t.ticket)
	case t.credentials.Ticket != "":
		t.ticket = t.credentials.Ticket
		t.issued = time.Now()
		return ticketHeader(t.ticket, t.credentials.CSRFToken), nil
	case t.credentials.OTP != "":
		return t.loginWithCode(ctx, anonymous)
	}
	return t.requestTicket(ctx, anonymous, t.credentials.Password)
}

// keepAlive renews the ticket of single-use credentials, so that a valid one is ready when the one in use expires.
func (t *ticketLogin) keepAlive(ctx context.Context, anonymous transport.Doer) {
	if !t.singleUse() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ticket != "" && time.Since(t.issued) > renewAfter {
		t.issued = time.Now()
		// The error is ignored, because the ticket in use still works. If the failure persists, login reports it.
		_, _ = t.requestTicket(ctx, anonymous, t.ticket)
	}
}

// requestTicket logs in, with the second factor if one is needed. The cluster accepts a valid ticket as the password.
func (t *ticketLogin) requestTicket(
	ctx context.Context, anonymous transport.Doer, password string,
) (http.Header, error) {
	response, err := t.post(ctx, anonymous, api.PostAccessTicketParams{Password: new(password)})
	if err == nil && response != nil && response.Extra.Bool("NeedTFA") {
		if t.credentials.OTP == "" {
			reason := fmt.Errorf("user %q needs a second factor; set otp, or use an api_token", t.user)
			return nil, &transport.RefusedError{Err: reason}
		}
		code := t.credentials.OTP
		if !strings.Contains(code, ":") {
			code = "totp:" + code
		}
		secondStep := api.PostAccessTicketParams{Password: new(code), TfaChallenge: new(response.GetTicket())}
		response, err = t.post(ctx, anonymous, secondStep)
	}
	if errors.Is(err, ErrCredentials) {
		return nil, &transport.RefusedError{Err: err}
	}
	if err != nil {
		return nil, err
	}
	t.ticket = response.GetTicket()
	t.issued = time.Now()
	t.shareTicket(ctx)
	return ticketHeader(t.ticket, response.GetCSRFPreventionToken()), nil
}

func (t *ticketLogin) post(
	ctx context.Context, anonymous transport.Doer, params api.PostAccessTicketParams,
) (*api.PostAccessTicketResult, error) {
	params.Username = new(t.user)
	request := api.PostAccessTicket(params)
	client := &Client{cluster: t.cluster, session: t.session(anonymous)}
	// A login changes nothing, so it bypasses Client.send, which would drop the shared listings.
	response, err := client.exchange(ctx, request.Method, pathOfCall(request.Call), request.Params)
	return rest.Decode[*api.PostAccessTicketResult](response.Get("data")), err
}

func ticketHeader(ticket, csrfToken string) http.Header {
	header := http.Header{}
	header.Set("Cookie", "PVEAuthCookie="+ticket)
	header.Set("CSRFPreventionToken", csrfToken)
	return header
}
