package shacrypt_test

import (
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr/shacrypt"
)

// The hashes are those of "openssl passwd -5".
func TestHashesAgreeWithOpenSSL(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ password, salt, hash string }{
		{"x", "a", "$5$a$m5PPB7rYZmTs0gzCcO.9R/qmXtGr3g/5s2bl1flV9x2"},
		{"example-password", "Ab./09zZ", "$5$Ab./09zZ$0WmDzSJUBuO1VvTTVn8iQovbRjHtl948D9.542X8gTA"},
		{
			strings.Repeat("ü", 40), "longerthansixteencharacters",
			"$5$longerthansixtee$FJi4pFjN3ewSSjVMZBzcYXYXJ.MjcbOJcpQEWNSuI2A",
		},
	} {
		if got := shacrypt.Hash(c.password, c.salt); got != c.hash {
			t.Errorf("%q hashes to %s, want %s", c.password, got, c.hash)
		}
		matchesOthers := shacrypt.Matches(c.hash, c.password+"!") || shacrypt.Matches(c.password, c.password)
		if !shacrypt.Matches(c.hash, c.password) || matchesOthers {
			t.Errorf("%s must match %q alone", c.hash, c.password)
		}
	}
}
