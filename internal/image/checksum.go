package image

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"regexp"
	"strings"
)

// algorithms are those that Proxmox VE accepts for a download. Their digests all differ in length.
var algorithms = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New,
	"sha384": sha512.New384, "sha512": sha512.New,
}

// checksumForms match "sha256:<hex>" and the lines of GNU and BSD checksum files.
var checksumForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?:(md5|sha-?\d+)[\s:=]+)?([0-9a-f]+)(?:[ \t]+\S.*)?$`),
	regexp.MustCompile(`^(md5|sha-?\d+) ?\(.*\) ?= ?([0-9a-f]+)$`),
}

// Checksum is the digest of a file as it is published, before it is unpacked. The zero value checks nothing.
type Checksum struct {
	// Algorithm is a name such as "sha256", and Hex is in lower case.
	Algorithm, Hex string
}

// ParseChecksum accepts hexadecimal digits, with or without a prefix such as "sha256:", and a line of a
// checksum file. Its errors never repeat the text, which may be a URL with a token.
func ParseChecksum(text string) (Checksum, error) {
	text = strings.ToLower(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
	if text == "" {
		return Checksum{}, nil
	}
	if strings.Contains(text, "\n") {
		return Checksum{}, errors.New("it has several lines; give only the line of this file")
	}
	text = strings.Replace(text, "sha2-", "sha", 1) // OpenSSL 3 writes "SHA2-256".
	for _, form := range checksumForms {
		if match := form.FindStringSubmatch(text); match != nil {
			return newChecksum(strings.ReplaceAll(match[1], "-", ""), match[2])
		}
	}
	return Checksum{}, errors.New(`it is not a checksum; write "sha256:" and the hexadecimal digits, ` +
		"or paste the file's line from SHA256SUMS")
}

func newChecksum(named, digits string) (Checksum, error) {
	for algorithm, newHash := range algorithms {
		if len(digits) != 2*newHash().Size() {
			continue
		}
		if named != "" && named != algorithm {
			return Checksum{}, fmt.Errorf("it names %s, but has the %d digits of %s", named, len(digits), algorithm)
		}
		return Checksum{algorithm, digits}, nil
	}
	return Checksum{}, fmt.Errorf("it has %d digits, but sha256 has 64 and sha512 has 128", len(digits))
}

// IsZero reports whether there is nothing to check.
func (c Checksum) IsZero() bool { return c.Hex == "" }

func (c Checksum) String() string { return c.Algorithm + ":" + c.Hex }
