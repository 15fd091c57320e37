// Package nodessh runs commands and writes files on a Proxmox VE node, for the
// few jobs that the API does not offer.
package nodessh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/net/proxy"

	"github.com/virtform/virtform/internal/transport"
)

const connectTimeout = 30 * time.Second

// Config says how to reach the nodes and log in to them.
type Config struct {
	Username   string
	Password   string
	PrivateKey string // PEM text
	// Agent logs in with the keys of the agent at AgentSocket, and
	// AgentForwarding offers that agent to commands on the node.
	Agent, AgentForwarding bool
	AgentSocket            string
	// KnownHosts is the path or the text of a known_hosts file. If it is set, hosts that are not in it are refused.
	KnownHosts string
	// Home is the folder whose .ssh/known_hosts is used if KnownHosts is empty.
	Home    string
	TempDir string
	SOCKS5  Proxy
}

// Proxy is a SOCKS5 server. Without an address, connections are direct.
type Proxy struct{ Address, Username, Password string }

// Usable reports whether there is a user and some way to log in.
func (c Config) Usable() bool {
	return c.Username != "" && (c.Password != "" || c.PrivateKey != "" || c.Agent)
}

// Resolver returns the host and port of a node's SSH server.
type Resolver func(ctx context.Context, node string) (string, error)

// Client makes one connection for each job.
type Client struct {
	config  Config
	resolve Resolver
	hosts   *hostKeys
	// logins serializes the logins to each host, because sshd drops connections when many log in at once.
	logins transport.Locks[string]
}

// New returns a Client. It does not connect yet.
func New(config Config, resolve Resolver) *Client {
	return &Client{config: config, resolve: resolve, hosts: newHostKeys(config)}
}

// withConnection connects to the node and calls job. The connection is closed if ctx ends.
func (c *Client) withConnection(ctx context.Context, node string, job func(*ssh.Client) error) error {
	address, err := c.resolve(ctx, node)
	if err != nil {
		return err
	}
	keyring, err := c.openAgent(ctx)
	if err != nil && c.config.Password == "" && c.config.PrivateKey == "" {
		return err
	}
	if keyring != nil {
		defer func() { _ = keyring.Close() }()
	}
	conn, err := c.login(ctx, address, keyring)
	if err != nil {
		return fmt.Errorf("SSH to node %q at %s: %w", node, address, err)
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if c.config.AgentForwarding && keyring != nil {
		if err := agent.ForwardToAgent(conn, keyring); err != nil {
			return fmt.Errorf("forwarding the SSH agent: %w", err)
		}
	}
	if err := job(conn); err != nil {
		return fmt.Errorf("on node %q: %w", node, errors.Join(ctx.Err(), err))
	}
	return nil
}

// login tries each method on a new connection. An agent with many keys would otherwise use up the attempts
// that a server allows on one connection.
func (c *Client) login(ctx context.Context, address string, keyring *agentConn) (*ssh.Client, error) {
	methods, err := c.methods(keyring)
	if err != nil {
		return nil, err
	}
	unlock, err := c.logins.Lock(ctx, address)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var tried []string
	for _, method := range methods {
		conn, err := c.handshake(ctx, address, method.auth)
		if err == nil || !isRefusal(err) {
			return conn, err
		}
		tried = append(tried, method.name)
	}
	return nil, fmt.Errorf("user %q was refused with %s; check the provider's ssh block",
		c.config.Username, strings.Join(tried, " and "))
}

// isRefusal reports whether the server refused the credentials. The library has no type for these errors, so
// their text is matched.
func isRefusal(err error) bool {
	text := strings.ToLower(err.Error())
	return strings.Contains(text, "unable to authenticate") ||
		strings.Contains(text, "too many authentication failures")
}

func (c *Client) handshake(ctx context.Context, address string, auth []ssh.AuthMethod) (*ssh.Client, error) {
	check, algorithms, err := c.hosts.checker(address)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	socket, err := c.dial(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("%w; set the node's address and port in an ssh.node block if these are wrong", err)
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	conn, channels, requests, err := ssh.NewClientConn(socket, address, &ssh.ClientConfig{
		User: c.config.Username, Auth: auth, HostKeyCallback: check, HostKeyAlgorithms: algorithms,
	})
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return ssh.NewClient(conn, channels, requests), nil
}

func (c *Client) dial(ctx context.Context, address string) (net.Conn, error) {
	socks := c.config.SOCKS5
	if socks.Address == "" {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	var auth *proxy.Auth
	if socks.Username != "" {
		auth = &proxy.Auth{User: socks.Username, Password: socks.Password}
	}
	dialer, err := proxy.SOCKS5("tcp", socks.Address, auth, proxy.Direct)
	if err != nil {
		return nil, err
	}
	if cancellable, ok := dialer.(proxy.ContextDialer); ok {
		return cancellable.DialContext(ctx, "tcp", address)
	}
	return dialer.Dial("tcp", address)
}

// rewound returns a reader of all of content, or nil for no content.
func rewound(content *io.SectionReader) io.Reader {
	if content == nil {
		return nil
	}
	return io.NewSectionReader(content, 0, content.Size())
}
