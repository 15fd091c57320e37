// Package engine adapts the oVirt REST API for the provider. It handles the login, retries, typed
// errors and waits, and has the operations on disks, NICs and power that several resources share.
// Requests come from package api. A document is a [wire.Object] in the engine's own JSON shape.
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
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Config says how to reach one engine.
type Config struct {
	URL string
	// Token is used until it expires. After that, or without a token, the client logs in with Username
	// and Password.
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
	// Downloads holds the proxies and the CAs for downloading an image.
	Downloads image.Source

	api     *api.Client
	http    *transport.Client
	sso     *sso
	apiURL  *url.URL
	version string
	info    transport.Shared[struct{}, Info]
	locks   transport.Locks[string]
	// lookups holds the objects that plans refer to, by request.
	lookups transport.Shared[string, wire.Object]
	paces   wait.Paces
	vmPolls wait.Batch[wire.Object]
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
	c.Downloads = image.Source{Getenv: cfg.Getenv, TLS: transport.TLS{
		System: true, CAText: cfg.TLS.CAText, CAFiles: cfg.TLS.CAFiles, CADirs: cfg.TLS.CADirs,
	}}
	c.info.MaxAge = transport.Forever
	c.lookups.MaxAge = transport.Forever
	header := http.Header{}
	for name, value := range cfg.Headers {
		header.Set(name, value)
	}
	header.Set("Accept", "application/json")
	header.Set("Accept-Language", "en-US") // Faults are recognized by their English text.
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

// ParseURL takes an engine's address, with or without the API's path, and returns the URL that ends in
// /ovirt-engine. Its errors never repeat the address, which may contain a password.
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
	// Admin is true if the login has an administrator's role. Other logins see only the objects on
	// which they have a permission.
	Admin bool
}

// Info returns facts about the engine and the login. The result is cached.
func (c *Client) Info(ctx context.Context) (Info, error) {
	return c.info.Get(ctx, struct{}{}, c.readInfo)
}

func (c *Client) readInfo(ctx context.Context) (Info, error) {
	document, err := c.send(ctx, api.GetApi().Call)
	root := rest.Decode[*api.Api](document)
	if errors.As(err, new(*Fault)) || (err == nil && root.GetProductInfo() == nil) {
		err = errors.Join(err, fmt.Errorf("%s does not answer as an oVirt API; check url or OVIRT_URL", c.apiURL))
	}
	if err != nil {
		return Info{}, err
	}
	version := root.GetProductInfo().GetVersion()
	return Info{
		Product: root.GetProductInfo().GetName(),
		Version: fmt.Sprintf("%d.%d.%d", version.GetMajor(), version.GetMinor(), version.GetBuild()),
		Admin:   root.GetSummary() != nil,
	}, nil
}

// Lock serializes this run's work on the object with this id. The Client's own operations never lock a
// VM, so a caller can hold a VM's lock across several of them.
func (c *Client) Lock(ctx context.Context, id string) (unlock func(), err error) {
	unlock, err = c.locks.Lock(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("waiting for other changes to %s: %w", id, err)
	}
	return unlock, nil
}

// WithLock calls work while it holds the [Client.Lock] of the object with this id.
func (c *Client) WithLock(ctx context.Context, id string, work func() error) error {
	unlock, err := c.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	return work()
}
