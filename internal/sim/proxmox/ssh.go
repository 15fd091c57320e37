package proxmox

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/virtform/virtform/internal/sim/proxmox/shell"
)

var errSSHLogin = errors.New("permission denied")

// sshServer is the SSH service of every node. The cluster's mutex guards its fields.
type sshServer struct {
	*cluster
	port      int
	hostKey   ssh.Signer
	listeners []net.Listener
	commands  []string
}

// listenForSSH listens on the same port for every node, each on its own loopback address from 127.0.0.1 up.
func listenForSSH(c *cluster) (*sshServer, error) {
	s := &sshServer{cluster: c}
	if err := s.newHostKey(); err != nil {
		return nil, err
	}
	address := netip.MustParseAddr("127.0.0.1")
	for i, n := range c.nodes {
		hostPort := net.JoinHostPort(address.String(), strconv.Itoa(s.port))
		listener, err := new(net.ListenConfig).Listen(c.ctx, "tcp", hostPort)
		if err != nil && i == 0 {
			return nil, err
		}
		// Some systems have only the first loopback address. There, the other nodes have no SSH service.
		address = address.Next()
		if err == nil {
			s.port = int(netip.MustParseAddrPort(listener.Addr().String()).Port())
			s.listeners = append(s.listeners, listener)
			go s.accept(listener, n)
		}
	}
	return s, nil
}

func (s *sshServer) newHostKey() error {
	_, key, err := ed25519.GenerateKey(nil)
	if err == nil {
		s.hostKey, err = ssh.NewSignerFromKey(key)
	}
	return err
}

func (s *sshServer) close() {
	for _, listener := range s.listeners {
		_ = listener.Close() // The simulator is closing, so an error does not matter.
	}
}

func (s *sshServer) accept(listener net.Listener, n *node) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go s.serveConnection(conn, n)
	}
}

// config admits the users of the pam realm, by their password or by any authorised key.
// It is nil for a node that is down.
func (s *sshServer) config(n *node) *ssh.ServerConfig {
	admit := func(allowed bool) (*ssh.Permissions, error) {
		if !allowed {
			return nil, errSSHLogin
		}
		return &ssh.Permissions{}, nil
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(conn ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			defer s.lock()()
			return admit(s.access.checkPassword(conn.User()+"@pam", string(password)))
		},
		PublicKeyCallback: func(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			defer s.lock()()
			isKey := func(known ssh.PublicKey) bool { return bytes.Equal(known.Marshal(), key.Marshal()) }
			userExists := s.access.users[conn.User()+"@pam"] != nil
			return admit(userExists && slices.ContainsFunc(s.access.authorizedKeys, isKey))
		},
	}
	defer s.lock()()
	config.AddHostKey(s.hostKey)
	if n.down {
		return nil
	}
	return config
}

func (s *sshServer) serveConnection(conn net.Conn, n *node) {
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(s.ctx, hangUp)()
	config := s.config(n)
	if config == nil {
		return
	}
	session, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		if offered.ChannelType() != "session" {
			_ = offered.Reject(ssh.Prohibited, "only sessions are simulated")
		} else if channel, requests, err := offered.Accept(); err == nil {
			go s.serveSession(channel, requests, &console{cluster: s.cluster, node: n}, session.User() == "root")
		}
	}
}

// serveSession runs one command or the SFTP subsystem. It ignores failed replies, which mean that the client
// has disconnected.
func (s *sshServer) serveSession(channel ssh.Channel, requests <-chan *ssh.Request, at *console, root bool) {
	defer func() { _ = channel.Close() }()
	for request := range requests {
		var payload struct{ Text string }
		understood := ssh.Unmarshal(request.Payload, &payload) == nil
		wantsSFTP := request.Type == "subsystem" && payload.Text == "sftp"
		if !understood || (request.Type != "exec" && !wantsSFTP) {
			_ = request.Reply(false, nil)
			continue
		}
		_ = request.Reply(true, nil)
		go ssh.DiscardRequests(requests)
		status := 0
		if wantsSFTP {
			files := &sftpFiles{at, root}
			fileHandlers := sftp.Handlers{FileGet: files, FilePut: files, FileCmd: files, FileList: files}
			err := sftp.NewRequestServer(channel, fileHandlers).Serve()
			status = boolToInt(err != nil && !errors.Is(err, io.EOF))
		} else {
			s.record(payload.Text)
			status = at.host().Run(payload.Text, root, shell.Streams{In: channel, Out: channel, Err: channel.Stderr()})
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(status)}))
		return
	}
}

func (s *sshServer) record(command string) {
	defer s.lock()()
	s.commands = append(s.commands, command)
}

// SSHPort returns the port of every node's SSH service. Node pve listens on 127.0.0.1, and pve2 on 127.0.0.2.
func (s *Simulator) SSHPort() int { return s.ssh.port }

// SSHHostKey returns the host key that all nodes share.
func (s *Simulator) SSHHostKey() ssh.PublicKey {
	defer s.cluster.lock()()
	return s.ssh.hostKey.PublicKey()
}

// RotateSSHHostKey replaces the nodes' host key, as a reinstallation would.
func (s *Simulator) RotateSSHHostKey() error {
	defer s.cluster.lock()()
	return s.ssh.newHostKey()
}

// AuthorizeKey lets the key's holder log in as any user of the pam realm.
func (s *Simulator) AuthorizeKey(key ssh.PublicKey) {
	defer s.cluster.lock()()
	s.cluster.access.authorizedKeys = append(s.cluster.access.authorizedKeys, key)
}

// SSHCommands lists the command lines that clients have sent.
func (s *Simulator) SSHCommands() []string {
	defer s.cluster.lock()()
	return slices.Clone(s.ssh.commands)
}
