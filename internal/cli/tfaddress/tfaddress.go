// Package tfaddress works with the addresses of resources, and with the paths of attributes, which have the same form.
package tfaddress

import (
	"regexp"
	"strings"
)

var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

// WithoutKeys returns the address of the block that declares an instance.
func WithoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

// IsWithin reports whether an address is another, or an instance or a part of it.
func IsWithin(address, outer string) bool {
	rest, ok := strings.CutPrefix(address, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
