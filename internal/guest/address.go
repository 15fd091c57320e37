package guest

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/mac"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/transport/wait"
)

// UsableAddresses keeps the addresses at which another machine can reach a guest, IPv4
// first and otherwise in the given order. Loopback and link-local ones are not.
func UsableAddresses(addresses []string) []string {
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

// Interface is a network interface as the guest reports it.
type Interface struct {
	Name, MAC string
	Addresses []string
}

// IPv4 returns the interface's IPv4 addresses.
func (i Interface) IPv4() []string { return slices.DeleteFunc(slices.Clone(i.Addresses), isIPv6) }

// IPv6 returns the interface's IPv6 addresses.
func (i Interface) IPv6() []string { return slices.DeleteFunc(slices.Clone(i.Addresses), isIPv4) }

func isIPv6(address string) bool { return strings.Contains(address, ":") }
func isIPv4(address string) bool { return !isIPv6(address) }

// ReachableAddresses returns the usable addresses of the guest's own NICs, in the order of their MAC addresses and
// IPv4 first. If those have none, it returns the addresses of bridges, bonds and VLANs built on them.
func ReachableAddresses(macs []string, interfaces []Interface) []string {
	var own, others []string
	for _, address := range macs {
		for _, reported := range interfaces {
			if mac.Same(reported.MAC, address) {
				own = append(own, reported.Addresses...)
			}
		}
	}
	if usable := UsableAddresses(own); len(usable) > 0 || len(macs) == 0 {
		return usable
	}
	for _, reported := range interfaces {
		if uplinkName.MatchString(reported.Name) {
			others = append(others, reported.Addresses...)
		}
	}
	return UsableAddresses(others)
}

// uplinkName matches the usual names of bridges, bonds and VLANs that stand in for a NIC. It leaves out
// those that container runtimes and tunnels make, such as docker0, br-1a2b3c4d5e6f, virbr0 and cni0,
// whose addresses come before the NIC's and are no way to reach the guest.
var uplinkName = regexp.MustCompile(
	`^((vm|xen|ovs)?br(idge)?\d*|br-(ex|lan|wan|mgmt)|(bond|team|lagg|vlan)\d+|ovirtmgmt)(\.\d+)?$`)

// ErrCannotAsk is returned by [AddressWait.Ask] when asking again is of no use.
var ErrCannotAsk = errors.New("this login cannot ask for its addresses")

// AddressWait says how to wait for a guest's address.
type AddressWait struct {
	// IPv4 and IPv6 ask for an address of that family. Otherwise any will do.
	IPv4, IPv6 bool
	Timeout    time.Duration
	// Ask returns the usable addresses that the guest has now.
	Ask func(context.Context) ([]string, error)
	// Advice says what to check when none came.
	Advice string
}

// missing describes the address that is still awaited, or returns "".
func (w *AddressWait) missing(addresses []string) string {
	switch {
	case w.IPv4 && !slices.ContainsFunc(addresses, isIPv4):
		return "an IPv4 address"
	case w.IPv6 && !slices.ContainsFunc(addresses, isIPv6):
		return "an IPv6 address"
	case len(addresses) == 0:
		return "an address"
	}
	return ""
}

// Wait reports whether the address came in time, and warns if it did not. An error would taint a healthy guest.
func (w *AddressWait) Wait(ctx context.Context, guestName string) bool {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	missing := w.missing(nil)
	err := wait.Until(ctx, "a usable IP address", func(ctx context.Context) (bool, error) {
		addresses, err := w.Ask(ctx)
		switch {
		case errors.Is(err, ErrCannotAsk):
			return false, err
		case err != nil:
			return false, wait.NotYet("%w", err)
		}
		missing = w.missing(addresses)
		return missing == "", nil
	})
	if err != nil {
		generic.Warn(ctx, fmt.Sprintf("%s runs, but did not report %s within %s", guestName, missing, w.Timeout),
			fmt.Sprintf("The wait ended: %v. %s A later refresh picks the address up.", err, w.Advice))
	}
	return err == nil
}
