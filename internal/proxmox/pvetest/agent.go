package pvetest

import (
	"crypto/ed25519"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Agent starts an SSH agent with a key that the nodes accept, and returns its socket.
func (e *Engine) Agent() string {
	e.t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	e.Must(err)
	signer, err := ssh.NewSignerFromKey(key)
	e.Must(err)
	e.AuthorizeKey(signer.PublicKey())
	keyring := agent.NewKeyring()
	e.Must(keyring.Add(agent.AddedKey{PrivateKey: key}))

	// The path of the test's own temporary directory can be too long for a socket.
	dir, err := os.MkdirTemp("", "agent")
	e.Must(err)
	listener, err := new(net.ListenConfig).Listen(e.t.Context(), "unix", filepath.Join(dir, "socket"))
	e.Must(err)
	e.t.Cleanup(func() {
		_ = listener.Close()
		_ = os.Remove(dir)
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				_ = agent.ServeAgent(keyring, conn) // It ends when the client disconnects.
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}
