package guest

import (
	"net/netip"
	"slices"
)

// Usable keeps the addresses at which another machine can reach a guest, IPv4
// first and otherwise in the given order. Loopback and link-local ones are not.
func Usable(addresses []string) []string {
	var v4, v6 []string
	for _, text := range addresses {
		address, err := netip.ParseAddr(text)
		switch {
		case err != nil, !address.IsGlobalUnicast(), slices.Contains(v4, text), slices.Contains(v6, text):
		case address.Is4():
			v4 = append(v4, text)
		default:
			v6 = append(v6, text)
		}
	}
	return append(v4, v6...)
}
