package sshkey_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr/sshkey"
)

const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops #1"

func TestKeyFilesAsUsersSaveThemGiveTheSameKeys(t *testing.T) {
	for _, text := range []string{
		key, key + "\r\n", "\ufeff" + key, "  " + key + " \n\n", "# the build server\n" + key, "\ufeff# old\r\n" + key,
	} {
		if got := sshkey.Lines(text, text); !slices.Equal(got, []string{key, key}) {
			t.Errorf("%q twice gives %q", text, got)
		}
		if err := sshkey.Check(text); err != nil {
			t.Errorf("%q is refused: %v", text, err)
		}
	}
}

func TestErrorExplainsAnInvalidKeyWithoutQuotingIt(t *testing.T) {
	for text, want := range map[string]string{
		"-----BEGIN OPENSSH PRIVATE KEY-----\nsecret": "private key",
		"---- BEGIN SSH2 PUBLIC KEY ----\nsecret":     "ssh-keygen -i",
		key + "\nsecret": "key 2",
	} {
		err := sshkey.Check(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
