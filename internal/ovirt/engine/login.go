package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// sso obtains tokens from the engine's single sign-on service.
type sso struct {
	root               *url.URL
	username, password string
	token              string // The user's own token. It is cleared after its first use.
	// issued is the latest token that was obtained with the password.
	issued atomic.Pointer[string]
}

func (s *sso) login(ctx context.Context, anonymous transport.Doer) (http.Header, error) {
	token := s.token
	s.token = ""
	if token == "" {
		issued, err := s.requestToken(ctx, anonymous)
		if err != nil {
			return nil, err
		}
		s.issued.Store(&issued)
		token = issued
	}
	return http.Header{"Authorization": {"Bearer " + token}}, nil
}

func (s *sso) requestToken(ctx context.Context, anonymous transport.Doer) (string, error) {
	if s.password == "" {
		return "", &transport.RefusedError{Err: errors.New(
			"the engine refused the token, which is wrong or has expired; " +
				"renew token or OVIRT_TOKEN, or set username and password")}
	}
	form := url.Values{
		"grant_type": {"password"}, "scope": {"ovirt-app-api"}, "username": {s.username}, "password": {s.password},
	}
	address := s.root.JoinPath("sso/oauth/token").String()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := anonymous.Do(req)
	if err != nil {
		return "", err
	}
	response, _ := wire.Decode(readBody(resp)) // The last return handles a body that is not JSON.
	reason := cmp.Or(response.String("error_description"), response.String("error"))
	switch {
	case response.String("access_token") != "":
		return response.String("access_token"), nil
	case response.String("error_code") == "server_error" || resp.StatusCode >= http.StatusInternalServerError:
		return "", fmt.Errorf("the login service of %s is failing (%s); try again later",
			s.root.Host, cmp.Or(reason, resp.Status))
	case reason != "":
		return "", &transport.RefusedError{Err: s.refusal(reason)}
	}
	return "", &transport.RefusedError{Err: fmt.Errorf(
		"%s is not an oVirt engine (its login service answered %q); check url or OVIRT_URL", s.root, resp.Status)}
}

func (s *sso) refusal(reason string) error {
	advice := "check username and password (OVIRT_USERNAME, OVIRT_PASSWORD)"
	if !strings.Contains(s.username, "@") || strings.Contains(reason, "profile") {
		advice = "username must end in its profile, as in admin@internal or admin@ovirt@internalsso"
	}
	return fmt.Errorf("the engine refused the login of %q (%s); %s", s.username, oneLine(reason), advice)
}

// readBody returns the body and closes it. It cannot fail, because the transport has already buffered
// the body.
func readBody(resp *http.Response) []byte {
	body, _ := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	return body
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
