// Package mac reads MAC addresses in the spellings that people copy from other tools.
package mac

import (
	"fmt"
	"net"
	"strings"
)

const (
	addressLength = 6
	multicastBit  = 1
)

// Parse returns a NIC's address in lower case with colons. It also accepts dashes, as Windows
// prints them, and dots, as switches do.
func Parse(text string) (string, error) {
	address, err := net.ParseMAC(strings.TrimSpace(text))
	if err != nil || len(address) != addressLength || address[0]&multicastBit != 0 {
		return "", fmt.Errorf(`%q is not a unicast MAC address such as "56:6f:1a:2b:00:01"`, text)
	}
	return address.String(), nil
}

// Normalize is like [Parse], but returns text that is not an address unchanged.
func Normalize(text string) string {
	address, err := Parse(text)
	if err != nil {
		return text
	}
	return address
}

// Same reports whether two strings are the same address.
func Same(a, b string) bool { return Normalize(a) == Normalize(b) }
