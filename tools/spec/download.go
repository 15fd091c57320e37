package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	downloadTimeout = 5 * time.Minute
	maxRedirects    = 5
)

// download fetches the description with the provider's TLS and login variables.
func (j job) download(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	target, err := url.Parse(j.from)
	if err != nil || target.Scheme != "https" || target.Host == "" || target.User != nil {
		return nil, errors.New("a URL must start with https:// and hold no login; use the provider's variables for that")
	}
	client, err := j.httpClient()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	data, err := j.follow(ctx, client, target)
	switch {
	case errors.Is(err, transport.ErrTooLarge):
		return nil, errTooLarge
	case transport.ProblemOf(err) == transport.UnknownCA:
		return nil, fmt.Errorf("%w; give the engine's CA in %s", err, j.engine.caVariable)
	}
	return data, err
}

func (j job) httpClient() (*transport.Client, error) {
	trust := j.engine.trust(j.getenv)
	// The publisher's site, unlike the engine, has a public certificate.
	trust.System = true
	trust.Insecure, _ = wire.Of(j.getenv(j.engine.insecureVariable)).Bool()
	if trust.Insecure {
		_, _ = fmt.Fprintf(j.stderr, "Warning: %s is set, so the server's certificate is not verified.\n",
			j.engine.insecureVariable)
	}
	return transport.New(transport.Config{
		TLS: trust, Getenv: j.getenv, MaxResponseBytes: maxSourceBytes, RetryFor: time.Second,
	})
}

// follow logs in only if the server asks for it, and only to the engine.
func (j job) follow(ctx context.Context, client transport.Doer, target *url.URL) ([]byte, error) {
	engineHost := target.Host
	if endpoint := j.getenv(j.engine.urlVariable); endpoint != "" {
		engineHost = hostOf(endpoint)
	}
	var login http.Header
	for range maxRedirects {
		resp, err := get(ctx, client, target, login)
		if err != nil {
			return nil, err
		}
		body, err := readBounded(resp.Body)
		_ = resp.Body.Close()
		if err != nil || resp.StatusCode == http.StatusOK {
			return body, err
		}
		next, noRedirect := resp.Location()
		switch {
		case noRedirect == nil && next.Scheme == "https":
			target, login = next, nil
		case resp.StatusCode != http.StatusUnauthorized && resp.StatusCode != http.StatusForbidden:
			return nil, fmt.Errorf("the server answered %q; an engine has the file at %s", resp.Status, j.engine.servedAt)
		case !sameHost(target.Host, engineHost):
			return nil, fmt.Errorf("%s wants a login, which is sent only to the host of %s", target.Host, j.engine.urlVariable)
		case login != nil:
			return nil, fmt.Errorf("the server answered %q; check %s", resp.Status, j.engine.loginVariables)
		default:
			if login, err = j.engine.login(ctx, client, target, j.getenv); err != nil {
				return nil, fmt.Errorf("the server wants a login: %w; check %s", err, j.engine.loginVariables)
			}
		}
	}
	return nil, errors.New("the server redirects too often")
}

func get(ctx context.Context, client transport.Doer, target *url.URL, header http.Header) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	if header != nil {
		req.Header = header
	}
	return client.Do(req)
}

func hostOf(address string) string {
	if u, err := url.Parse(strings.TrimSpace(address)); err == nil {
		return u.Host
	}
	return ""
}

func sameHost(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, ":443"), strings.TrimSuffix(b, ":443"))
}

// redacted returns a file's name, or a URL without the parts that may be secret.
func redacted(from string) string {
	if !strings.Contains(from, "://") {
		return from
	}
	u, err := url.Parse(from)
	if err != nil {
		return "the URL"
	}
	return u.Scheme + "://" + u.Host + u.Path
}
