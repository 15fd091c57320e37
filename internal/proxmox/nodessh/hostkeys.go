package nodessh

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// hostKeys decides which servers to trust.
type hostKeys struct {
	source  string // names the known hosts in messages
	path    string // is the known_hosts file, if there is one
	pinned  bool   // is true if unknown hosts are refused
	tempDir string

	mu sync.Mutex
	// lines holds known hosts in addition to the file: the user's text, or the keys first seen in this run.
	// Those keys stay trusted even if the file cannot be written.
	lines string
}

func newHostKeys(config Config) *hostKeys {
	h := &hostKeys{source: "ssh.known_hosts", pinned: config.KnownHosts != "", tempDir: config.TempDir}
	switch rest, inHome := strings.CutPrefix(config.KnownHosts, "~/"); {
	case len(validLines(config.KnownHosts)) > 0:
		h.lines = config.KnownHosts + "\n"
	case inHome:
		h.path = filepath.Join(config.Home, rest)
	case h.pinned:
		h.path = config.KnownHosts
	case config.Home != "":
		h.path = filepath.Join(config.Home, ".ssh", "known_hosts")
		h.source = h.path
	}
	return h
}

// checker returns the callback that checks a server's key, and the algorithms of the server's known keys. If
// the server were asked for another kind of key, its key would seem to have changed.
func (h *hostKeys) checker(address string) (ssh.HostKeyCallback, []string, error) {
	known, err := h.load()
	if err != nil {
		return nil, nil, err
	}
	// Only the host name is checked, because behind a proxy the remote address is the proxy's.
	lookUp := func(key ssh.PublicKey) error { return known(address, &net.TCPAddr{}, key) }
	check := func(_ string, _ net.Addr, key ssh.PublicKey) error {
		err := lookUp(key)
		if certificate, ok := key.(*ssh.Certificate); ok && err != nil {
			key = certificate.Key
			err = lookUp(key)
		}
		return h.handleLookup(address, key, err)
	}
	return check, knownAlgorithms(lookUp), nil
}

// handleLookup takes the result of looking a key up. It refuses a changed key, and trusts a new host unless
// the hosts are pinned.
func (h *hostKeys) handleLookup(address string, key ssh.PublicKey, err error) error {
	var mismatch *knownhosts.KeyError
	switch {
	case !errors.As(err, &mismatch):
		return err
	case len(mismatch.Want) > 0:
		return fmt.Errorf("the host key has changed: it is now %s, which differs from the one in %s. "+
			"If the node was reinstalled, remove the old entry for %s there",
			ssh.FingerprintSHA256(key), h.source, knownhosts.Normalize(address))
	case h.pinned:
		return fmt.Errorf("the host key %s is not in %s; if it is the node's, add the line %q",
			ssh.FingerprintSHA256(key), h.source, knownhosts.Line([]string{address}, key))
	}
	h.remember(knownhosts.Line([]string{address}, key) + "\n")
	return nil
}

// knownAlgorithms returns the algorithms of a host's known keys. It looks up a key that no host has, because
// the resulting error lists the known ones.
func knownAlgorithms(lookUp func(ssh.PublicKey) error) []string {
	probe, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	var mismatch *knownhosts.KeyError
	if err != nil || !errors.As(lookUp(probe), &mismatch) || len(mismatch.Want) == 0 {
		return nil
	}
	var algorithms []string
	for _, known := range mismatch.Want {
		if known.Key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			algorithms = append(algorithms, known.Key.Type())
		}
	}
	// The rest come last, so that a key of a new kind is reported as changed.
	return append(algorithms, ssh.SupportedAlgorithms().HostKeys...)
}

// load parses the known hosts. It copies the valid lines to a temporary file, because the library reads only
// files, and rejects a whole file if it does not understand one line.
func (h *hostKeys) load() (ssh.HostKeyCallback, error) {
	h.mu.Lock()
	text := h.lines
	h.mu.Unlock()
	if h.path != "" {
		stored, err := os.ReadFile(h.path)
		if err != nil && h.pinned {
			return nil, fmt.Errorf("ssh.known_hosts is neither known_hosts lines nor a readable file: %w", err)
		}
		text += string(stored)
	}
	file, err := os.CreateTemp(h.tempDir, "known_hosts")
	if err != nil {
		return nil, fmt.Errorf("%w; set tmp_dir to a writable folder", err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(strings.Join(validLines(text), "\n"))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return knownhosts.New(file.Name())
}

func validLines(text string) []string {
	var valid []string
	for line := range strings.Lines(text) {
		if _, _, _, _, _, err := ssh.ParseKnownHosts([]byte(line)); err == nil {
			valid = append(valid, strings.TrimSpace(line))
		}
	}
	return valid
}

// remember trusts a new host for this run, and appends it to the file if possible. A read-only home is not an error.
func (h *hostKeys) remember(line string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lines += line
	if h.path == "" || os.MkdirAll(filepath.Dir(h.path), 0o700) != nil {
		return
	}
	if stored, _ := os.ReadFile(h.path); len(stored) > 0 && stored[len(stored)-1] != '\n' {
		line = "\n" + line
	}
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(line)
		_ = file.Close()
	}
}
