// Package engine is the adapter to Proxmox VE. It logs in, turns answers into
// typed faults, awaits tasks and shares listings, and it is the store of every
// plain resource.
package engine

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/nodessh"
	"github.com/virtform/virtform/internal/transport"
)

// Config is the provider block, with variables and defaults filled in.
type Config struct {
	Endpoint    string
	TLS         transport.TLS
	Credentials Credentials
	SSH         SSHConfig
	// RandomIDs, unless it is zero, is the range that new guests' ids come from.
	RandomIDs IDRange
	// Version, if set, is believed instead of asking the cluster.
	Version     string
	Restart     string
	TempDir     string
	MaxInFlight int
	UserAgent   string
	Getenv      func(string) string
}

// Client calls one cluster as one user. It is the provider data of every
// resource and data source.
type Client struct {
	*cluster
	session *session
}

// cluster is what the sessions of one configured provider share.
type cluster struct {
	// Restart is the default of each guest's "restart".
	Restart string
	// Groups orders the restarts of guests that share a restart_group.
	Groups *guest.Groups

	config Config
	base   string // the API's URL
	// passwordSession is the session of a username and password given beside a token.
	passwordSession *session
	ssh             *nodessh.Client

	// changes counts ended writes and tasks. No listing outlives one.
	changes atomic.Uint64
	// running counts the tasks that are awaited.
	running      atomic.Int64
	paces        sync.Map // task type to its pace
	downNodes    sync.Map // node name to its latest outage
	plannedFiles sync.Map // what this run plans to create; see Client.ExpectFile
	cache        responseCache
	ids          idPool
	sdn          sdnChanges
	locks        transport.Locks[string]
}

// New builds a Client. It sends nothing: the first call logs in.
func New(config Config) (*Client, error) {
	base, err := APIURL(config.Endpoint)
	if err != nil {
		return nil, err
	}
	shared := &cluster{
		Restart: cmp.Or(config.Restart, generic.RestartWhenRequired),
		Groups:  new(guest.Groups),
		config:  config,
		base:    base,
	}
	shared.cache.init(shared.changes.Load)
	first, err := shared.openSessions()
	if err != nil {
		return nil, err
	}
	c := &Client{cluster: shared, session: first}
	if config.SSH.Usable() {
		shared.ssh = nodessh.New(config.SSH.Config, c.sshAddress)
	}
	return c, nil
}

var apiSuffix = regexp.MustCompile(`(/+api2(/json|/extjs)?)?/*$`)

// APIURL gives the URL of the JSON API behind an endpoint.
func APIURL(endpoint string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil {
		return "", errors.New(`the endpoint must be an https URL without credentials, ` +
			`such as "https://pve.example.com:8006/"`)
	}
	// People paste the address of the API, or of a page of the web interface.
	path := apiSuffix.ReplaceAllString(u.EscapedPath(), "")
	return "https://" + u.Host + path + "/api2/json", nil
}

// TLSVersion reads a version such as "1.2". The default is 1.3.
func TLSVersion(name string) (uint16, error) {
	version, ok := map[string]uint16{
		"1.0": tls.VersionTLS10, "1.1": tls.VersionTLS11, "1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13,
	}[cmp.Or(name, "1.3")]
	if !ok {
		return 0, fmt.Errorf(`%q is not a TLS version; write "1.0", "1.1", "1.2" or "1.3"`, name)
	}
	return version, nil
}

// Root gives a client that is root@pam with a ticket, if the credentials allow
// one. No token counts as root.
func (c *Client) Root() (*Client, bool) {
	for _, s := range []*session{c.session, c.passwordSession} {
		if s != nil && s.user == rootUser {
			return &Client{cluster: c.cluster, session: s}, true
		}
	}
	return nil, false
}

// TempDir is the folder for temporary files, or "" for the system's.
func (c *Client) TempDir() string { return c.config.TempDir }

// Getenv reads the provider's environment.
func (c *Client) Getenv(name string) string { return c.config.Getenv(name) }

// Lock queues this run's work on something that the cluster does not guard.
func (c *Client) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return c.locks.Lock(ctx, name)
}

// Version gives the cluster's version, such as "9.1.4".
func (c *Client) Version(ctx context.Context) (string, error) {
	if c.config.Version != "" {
		return c.config.Version, nil
	}
	return c.cache.constants.Get(ctx, "version", func(ctx context.Context) (string, error) {
		response, err := Do(ctx, c, api.GetVersion())
		return response.GetVersion(), err
	})
}

// classifyResponse tells the HTTP chain what Proxmox VE's own statuses mean.
func classifyResponse(resp *http.Response, body []byte) transport.Outcome {
	if resp.StatusCode > statusNodeUnreachable {
		return transport.Uncertain
	}
	return transport.ClassifyStatus(resp, body)
}
