// Package engine adapts the oVirt REST API for the provider: login, typed
// faults, waits, and the operations on disks, NICs and power that several
// resources share. Documents are wire.Objects in the engine's own JSON shape.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Config says how to reach one engine.
type Config struct {
	URL string
	// Token is used until it expires; then, or without it, Username and Password.
	Username, Password, Token string

	TLS            transport.TLS
	Headers        map[string]string
	Getenv         func(string) string
	UserAgent      string
	MaxInFlight    int
	RequestTimeout time.Duration

	// Version selects a version of the API description in place of the engine's own.
	Version string
	// Restart is the default of a VM's restart attribute.
	Restart string
}

// Client talks to one engine. It logs in with its first request.
type Client struct {
	// Restart is the default of a VM's restart attribute.
	Restart string
	// Groups orders the restarts of this run.
	Groups guest.Groups

	api     *api.Client
	http    *transport.Client
	sso     *sso
	apiURL  *url.URL
	version string
	info    transport.Shared[struct{}, Info]
	locks   transport.Locks[string]
	// lookups holds the objects that plans refer to, by request.
	lookups transport.Shared[string, wire.Object]
}

// New returns a Client without contacting the engine.
func New(cfg Config) (*Client, error) {
	root, err := ParseURL(cfg.URL)
	if err != nil {
		return nil, err
	}
	c := &Client{
		Restart: cmp.Or(cfg.Restart, generic.RestartWhenRequired),
		apiURL:  root.JoinPath("api"),
		version: cfg.Version,
		sso:     &sso{root: root, username: cfg.Username, password: cfg.Password, token: cfg.Token},
	}
	c.info.MaxAge = transport.Forever
	c.lookups.MaxAge = transport.Forever
	header := http.Header{}
	for name, value := range cfg.Headers {
		header.Set(name, value)
	}
	header.Set("Accept", "application/json")
	header.Set("Accept-Language", "en-US") // faults are told apart by their words
	header.Set("User-Agent", cmp.Or(header.Get("User-Agent"), cfg.UserAgent))
	c.http, err = transport.New(transport.Config{
		TLS:          cfg.TLS,
		Getenv:       cfg.Getenv,
		Header:       header,
		Login:        c.sso.login,
		Classify:     c.classifySessionResponse,
		MaxInFlight:  cfg.MaxInFlight,
		StallTimeout: cfg.RequestTimeout,
		RetryFor:     min(cfg.RequestTimeout, transport.DefaultRetryFor),
	})
	if err != nil {
		return nil, err
	}
	c.api = api.NewClient(c.apiURL.String(), correlationDoer{sessionLimitReporter{c.http}})
	return c, nil
}

// ParseURL takes an engine's address, with or without the API's path, and
// returns its form that ends in /ovirt-engine. Errors never repeat the
// address, which may hold a password.
func ParseURL(address string) (*url.URL, error) {
	const form = "expected https://<engine>/ovirt-engine/api"
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return nil, errors.New("the engine's address is not a URL: " + form)
	case u.User != nil:
		return nil, errors.New("the engine's address holds a login: give that as username and password")
	}
	path := cmp.Or(strings.TrimRight(u.Path, "/"), "/ovirt-engine")
	path = strings.TrimSuffix(strings.TrimSuffix(path, "/api/v4"), "/api")
	if !strings.HasSuffix(path, "/ovirt-engine") {
		return nil, fmt.Errorf("the engine's address has the path %q: %s", u.Path, form)
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: path}, nil
}

// Info describes the engine and the login.
type Info struct {
	Product string
	Version string // such as "4.5.5"
	// Admin is whether the login has an administrator's role. Others see only
	// the objects that they hold a permission on.
	Admin bool
}

// Info asks the engine about itself, once for each Client.
func (c *Client) Info(ctx context.Context) (Info, error) {
	return c.info.Get(ctx, struct{}{}, c.readInfo)
}

func (c *Client) readInfo(ctx context.Context) (Info, error) {
	root, err := c.send(ctx, Call{Op: opRoot})
	if errors.As(err, new(*Fault)) || (err == nil && !root.Has("product_info")) {
		err = errors.Join(err, fmt.Errorf("%s does not answer as an oVirt API; check url or OVIRT_URL", c.apiURL))
	}
	if err != nil {
		return Info{}, err
	}
	version := root.Object("product_info.version")
	return Info{
		Product: root.String("product_info.name"),
		Version: fmt.Sprintf("%d.%d.%d", version.Int("major"), version.Int("minor"), version.Int("build")),
		Admin:   root.Has("summary"),
	}, nil
}

// Lock queues work on the object with this id within the run. The Client's
// own operations take no lock on a VM, so that a caller can hold it over many.
func (c *Client) Lock(ctx context.Context, id string) (unlock func(), err error) {
	if unlock, err = c.locks.Lock(ctx, id); err != nil {
		return nil, fmt.Errorf("waiting for other changes to %s: %w", id, err)
	}
	return unlock, nil
}
