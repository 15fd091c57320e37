package pvetest

import (
	"crypto/ed25519"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Agent starts an SSH agent with a key that the nodes accept, and gives its socket.
func (e *Engine) Agent() string {
	e.t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	e.Must(err)
	signer, err := ssh.NewSignerFromKey(key)
	e.Must(err)
	e.AuthorizeKey(signer.PublicKey())
	keyring := agent.NewKeyring()
	e.Must(keyring.Add(agent.AddedKey{PrivateKey: key}))

	// The test's own folder can be too long for a socket's name.
	dir, err := os.MkdirTemp("", "agent")
	e.Must(err)
	listener, err := new(net.ListenConfig).Listen(e.t.Context(), "unix", filepath.Join(dir, "socket"))
	e.Must(err)
	e.t.Cleanup(func() { _, _ = listener.Close(), os.Remove(dir) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _, _ = agent.ServeAgent(keyring, conn), conn.Close() }()
		}
	}()
	return listener.Addr().String()
}

// Must fails the test if a step of its set-up did.
func (e *Engine) Must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}
