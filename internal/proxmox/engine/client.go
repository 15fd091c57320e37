// Package engine is the adapter to Proxmox VE. It logs in, runs the requests of package api, turns failed
// responses into typed errors, waits for tasks and shares listings between resources. It also provides the
// store of every plain resource.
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
	"github.com/virtform/virtform/internal/transport/wait"
)

// Config is the provider block, with variables and defaults filled in.
type Config struct {
	Endpoint    string
	TLS         transport.TLS
	Credentials Credentials
	SSH         SSHConfig
	// RandomIDs is the range from which new guests get random ids. If it is zero, they get the lowest free id.
	RandomIDs IDRange
	// Version, if set, is used instead of the version that the cluster reports.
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

// cluster holds the state that all sessions of one configured provider share.
type cluster struct {
	// Restart is the default of each guest's "restart".
	Restart string
	// Groups orders the restarts of guests that share a restart_group.
	Groups *guest.Groups

	config Config
	base   string // the API's URL
	// passwordSession is set if the provider has a username and password as well as a token.
	passwordSession *session
	ssh             *nodessh.Client

	// changes counts the writes and tasks that have ended. Each one invalidates the shared listings.
	changes atomic.Uint64
	// running counts the tasks that this run is waiting for.
	running      atomic.Int64
	paces        wait.Paces
	taskBatches  sync.Map // maps a taskSource to its *wait.Batch[bool]
	downNodes    sync.Map // maps a node's name to its latest outage
	plannedFiles sync.Map // holds the files in this run's plan; see Client.ExpectFile
	cache        responseCache
	ids          idPool
	sdn          sdnChanges
	locks        transport.Locks[string]
}

// New returns a Client. It sends no request; the first call logs in.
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

// HasWritten reports whether this run has sent a write, which shows that it is an apply.
func (c *Client) HasWritten() bool { return c.changes.Load() > 0 }

var apiSuffix = regexp.MustCompile(`(/+api2(/json|/extjs)?)?/*$`)

// APIURL returns the URL of the JSON API for the provider's endpoint.
func APIURL(endpoint string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil {
		return "", errors.New(`the endpoint must be an https URL without credentials, ` +
			`such as "https://pve.example.com:8006/"`)
	}
	// Users may paste the address of the API, or of a page of the web interface.
	path := apiSuffix.ReplaceAllString(u.EscapedPath(), "")
	return "https://" + u.Host + path + "/api2/json", nil
}

// TLSVersion parses a version such as "1.2". For "" it returns the default, 1.3.
func TLSVersion(name string) (uint16, error) {
	version, ok := map[string]uint16{
		"1.0": tls.VersionTLS10, "1.1": tls.VersionTLS11, "1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13,
	}[cmp.Or(name, "1.3")]
	if !ok {
		return 0, fmt.Errorf(`%q is not a TLS version; write "1.0", "1.1", "1.2" or "1.3"`, name)
	}
	return version, nil
}

// Root returns a client that is logged in as root@pam with a ticket, if the credentials allow that. The
// cluster never treats an API token as root.
func (c *Client) Root() (*Client, bool) {
	for _, s := range []*session{c.session, c.passwordSession} {
		if s != nil && s.user == rootUser {
			return &Client{cluster: c.cluster, session: s}, true
		}
	}
	return nil, false
}

// TempDir returns the folder for temporary files, or "" for the system's.
func (c *Client) TempDir() string { return c.config.TempDir }

// Getenv reads the provider's environment.
func (c *Client) Getenv(name string) string { return c.config.Getenv(name) }

// Lock takes a named lock within this process. It serializes work that the cluster does not lock itself.
func (c *Client) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return c.locks.Lock(ctx, name)
}

// Version returns the cluster's version, such as "9.1.4".
func (c *Client) Version(ctx context.Context) (string, error) {
	if c.config.Version != "" {
		return c.config.Version, nil
	}
	return c.cache.constants.Get(ctx, "version", func(ctx context.Context) (string, error) {
		response, err := Do(ctx, c, api.GetVersion())
		return response.GetVersion(), err
	})
}

// classifyResponse tells the transport what the nonstandard statuses of Proxmox VE mean.
func classifyResponse(resp *http.Response, body []byte) transport.Outcome {
	if resp.StatusCode > statusNodeUnreachable {
		return transport.Uncertain
	}
	return transport.ClassifyStatus(resp, body)
}
