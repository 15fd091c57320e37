// Package sshkey reads public SSH keys as users paste them or load them from files.
package sshkey

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Lines returns the keys in the texts, one per line of an authorized_keys file. It drops byte
// order marks, comment lines, blank lines and the white space around each key.
func Lines(texts ...string) []string {
	var keys []string
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		key := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		if key != "" && !strings.HasPrefix(key, "#") {
			keys = append(keys, key)
		}
	}
	return keys
}

// Check returns an error if one of the texts' [Lines] is not a public key. The error never quotes
// the line, which may be part of a private key.
func Check(texts ...string) error {
	for i, key := range Lines(texts...) {
		_, _, _, _, err := ssh.ParseAuthorizedKey([]byte(key))
		switch {
		case err == nil:
		case strings.Contains(key, "PRIVATE KEY"), strings.HasPrefix(key, "PuTTY-User-Key-File"):
			return errors.New("this is a private key. Give the public key, which is usually in the .pub file")
		case strings.Contains(key, "BEGIN"):
			return errors.New("this key is not in OpenSSH's format. Convert it with `ssh-keygen -i -f FILE`")
		default:
			return fmt.Errorf(`key %d is not a public SSH key. Give each on one line, as in "ssh-ed25519 AAAA..."`, i+1)
		}
	}
	return nil
}
