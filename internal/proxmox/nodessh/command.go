package nodessh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

const (
	maxOutput      = 1 << 20
	maxErrorOutput = 2 << 10
)

// Run runs a program as root and returns its output. Any other user goes through sudo. Each argument reaches
// the program unchanged. Stdin may be nil.
func (c *Client) Run(ctx context.Context, node string, stdin *io.SectionReader, argv ...string) (string, error) {
	stdout := &tail{limit: maxOutput}
	err := c.withConnection(ctx, node, func(conn *ssh.Client) error { return c.runAsRoot(conn, stdin, stdout, argv) })
	return string(stdout.kept), err
}

// noSudo matches what a node prints when sudo is missing or does not allow the command.
var noSudo = regexp.MustCompile(`sudo: |not allowed to execute|not in the sudoers`)

func (c *Client) runAsRoot(conn *ssh.Client, stdin *io.SectionReader, stdout io.Writer, argv []string) error {
	if c.config.Username == "root" {
		return c.run(conn, stdin, stdout, argv)
	}
	err := c.run(conn, stdin, stdout, append([]string{"sudo", "-n"}, argv...))
	if err == nil || !noSudo.MatchString(err.Error()) {
		return err
	}
	// The user may not need sudo, for example to write to a folder of snippets.
	if plain := c.run(conn, stdin, stdout, argv); plain != nil {
		return fmt.Errorf("%w; let user %q run %s with sudo and no password (%w)",
			plain, c.config.Username, argv[0], err)
	}
	return nil
}

func (c *Client) run(conn *ssh.Client, stdin *io.SectionReader, stdout io.Writer, argv []string) error {
	session, err := conn.NewSession()
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	if c.config.Agent && c.config.AgentForwarding {
		// A server that forbids forwarding may still run the command.
		_ = agent.RequestAgentForwarding(session)
	}
	stderr := &tail{limit: maxErrorOutput}
	session.Stdin, session.Stdout, session.Stderr = rewound(stdin), stdout, stderr
	err = session.Run(commandLine(argv))
	var exit *ssh.ExitError
	if errors.As(err, &exit) {
		return fmt.Errorf("%s ended with status %d: %s",
			path.Base(argv[0]), exit.ExitStatus(), strings.TrimSpace(string(stderr.kept)))
	}
	return err
}

var plainWord = regexp.MustCompile(`^[\w/.:,@+-][\w/.:,@+=-]*$`)

// commandLine quotes arguments for a POSIX shell.
func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// tail keeps the end of what is written to it.
type tail struct {
	limit int
	kept  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.limit):]
	return len(p), nil
}
