package nodessh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// method is one way to log in. Its name appears in error messages.
type method struct {
	name string
	auth []ssh.AuthMethod
}

func (c *Client) methods(keyring *agentConn) ([]method, error) {
	var methods []method
	if keyring != nil {
		auth := []ssh.AuthMethod{ssh.PublicKeysCallback(keyring.Signers)}
		methods = append(methods, method{"the agent's keys", auth})
	}
	if c.config.PrivateKey != "" {
		signer, err := ParseKey(c.config.PrivateKey)
		if err != nil {
			return nil, err
		}
		methods = append(methods, method{"the private key", []ssh.AuthMethod{ssh.PublicKeys(signer)}})
	}
	if password := c.config.Password; password != "" {
		respond := func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{password}, len(questions)), nil
		}
		auth := []ssh.AuthMethod{ssh.Password(password), ssh.KeyboardInteractive(respond)}
		methods = append(methods, method{"the password", auth})
	}
	return methods, nil
}

// ParseKey reads a private key. Its errors quote nothing of the key.
func ParseKey(text string) (ssh.Signer, error) {
	signer, err := ssh.ParsePrivateKey([]byte(strings.TrimSpace(text) + "\n"))
	switch {
	case errors.As(err, new(*ssh.PassphraseMissingError)):
		return nil, errors.New("ssh.private_key has a passphrase; " +
			"add the key to an SSH agent and set ssh.agent = true")
	case err != nil:
		return nil, errors.New(`ssh.private_key is not a private key in PEM form; ` +
			`give the key's text, as in file("~/.ssh/id_ed25519")`)
	}
	return signer, nil
}

// agentConn is an open connection to an SSH agent.
type agentConn struct {
	agent.Agent
	io.Closer
}

// openAgent connects to the SSH agent. It returns nil if no agent is configured.
func (c *Client) openAgent(ctx context.Context) (*agentConn, error) {
	if !c.config.Agent {
		return nil, nil
	}
	var conn io.ReadWriteCloser
	var err error
	switch socket := c.config.AgentSocket; {
	case socket == "":
		return nil, errors.New("ssh.agent is set, but neither ssh.agent_socket nor SSH_AUTH_SOCK names an agent")
	case strings.HasPrefix(socket, `\\.\pipe\`):
		conn, err = os.OpenFile(socket, os.O_RDWR, 0)
	default:
		conn, err = new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the SSH agent: %w", err)
	}
	return &agentConn{agent.NewClient(conn), conn}, nil
}
