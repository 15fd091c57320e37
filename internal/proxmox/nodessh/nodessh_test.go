package nodessh_test

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/virtform/virtform/internal/proxmox/nodessh"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/proxmox"
)

func address(e *pvetest.Engine) string { return fmt.Sprintf("127.0.0.1:%d", e.SSHPort()) }

// expect writes a snippet. The write must succeed if words is "", and otherwise fail with an error that
// contains words.
func expect(t *testing.T, e *pvetest.Engine, config nodessh.Config, words string) {
	t.Helper()
	config.Username = "root"
	e.Must(e.PutFile("pve", "local:snippets/a", []byte("old")))
	client := nodessh.New(config, func(context.Context, string) (string, error) { return address(e), nil })
	err := client.Write(t.Context(), "pve", nodessh.File{
		Path: "/var/lib/vz/snippets/a", Content: io.NewSectionReader(strings.NewReader("new"), 0, 3),
	})
	stored, _ := e.File("pve", "local:snippets/a")
	succeeds := words == ""
	if (string(stored) == "new") != succeeds || (err == nil) != succeeds || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("the file holds %q and the error is %v; want the error %q", stored, err, words)
	}
}

func TestLogins(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	_, key, err := ed25519.GenerateKey(nil)
	e.Must(err)
	block, err := ssh.MarshalPrivateKey(key, "")
	e.Must(err)
	text := string(pem.EncodeToMemory(block))

	expect(t, e, nodessh.Config{Password: "wrong", PrivateKey: text}, "refused with the private key and the password")
	expect(t, e, nodessh.Config{Password: proxmox.RootPassword, PrivateKey: text}, "")
	expect(t, e, nodessh.Config{PrivateKey: "~/.ssh/id_ed25519"}, "give the key's text")
	expect(t, e, nodessh.Config{Agent: true}, "SSH_AUTH_SOCK")
	expect(t, e, nodessh.Config{Agent: true, AgentForwarding: true, AgentSocket: e.Agent()}, "")
	signer, err := ssh.NewSignerFromKey(key)
	e.Must(err)
	e.AuthorizeKey(signer.PublicKey())
	expect(t, e, nodessh.Config{PrivateKey: text}, "")
}

func TestHostKeys(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	home := t.TempDir()
	file := filepath.Join(home, ".ssh", "known_hosts")
	e.Must(os.MkdirAll(filepath.Dir(file), 0o700))
	e.Must(os.WriteFile(file, []byte("a line that means nothing"), 0o600))
	line := knownhosts.Line([]string{address(e)}, e.SSHHostKey())
	with := func(home, known string) nodessh.Config {
		return nodessh.Config{Password: proxmox.RootPassword, Home: home, KnownHosts: known}
	}

	expect(t, e, with(home, file), "is not in ssh.known_hosts")
	expect(t, e, with(home, filepath.Join(home, "none")), "readable file")
	expect(t, e, with(file, ""), "") // a home in which nothing can be written
	expect(t, e, with(home, ""), "")
	expect(t, e, with(home, "~/.ssh/known_hosts"), "")
	expect(t, e, with("", line), "")
	e.Must(e.RotateSSHHostKey())
	expect(t, e, with(home, ""), "host key has changed")
	expect(t, e, with("", line), "host key has changed")
}

func TestSOCKS5(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	e.Must(err)
	defer listener.Close()
	asked := make(chan string, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		greeting, request := make([]byte, 3), make([]byte, 10)
		_, _ = io.ReadFull(conn, greeting)
		_, _ = conn.Write([]byte{5, 0})
		_, _ = io.ReadFull(conn, request)
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		asked <- fmt.Sprintf("%s:%d", net.IP(request[4:8]), int(request[8])<<8|int(request[9]))
		if node, err := new(net.Dialer).DialContext(t.Context(), "tcp", address(e)); err == nil {
			defer node.Close()
			go func() { _, _ = io.Copy(conn, node) }()
			_, _ = io.Copy(node, conn)
		}
	}()
	expect(t, e, nodessh.Config{
		Password: proxmox.RootPassword, SOCKS5: nodessh.Proxy{Address: listener.Addr().String()},
	}, "")
	if len(asked) == 0 || <-asked != address(e) {
		t.Error("the connection went round the proxy")
	}
}
