package driver

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wait"
)

// AddressWait says how to wait for a guest's address.
type AddressWait struct {
	// Families is the block whose ipv4 and ipv6 ask for those. Otherwise any address will do.
	Families tfvalue.Object
	Limit    time.Duration
	// Ask gives the usable addresses that the guest has now, IPv4 first.
	Ask func(context.Context) ([]string, error)
	// Advice says what to check when none came.
	Advice string
}

// missing gives the kind of address that is still awaited, or "".
func (w AddressWait) missing(addresses []string) string {
	is4 := func(text string) bool { return netip.MustParseAddr(text).Is4() }
	switch {
	case w.Families.Bool("ipv4") && !slices.ContainsFunc(addresses, is4):
		return "an IPv4 address"
	case w.Families.Bool("ipv6") && (len(addresses) == 0 || is4(addresses[len(addresses)-1])):
		return "an IPv6 address"
	case len(addresses) == 0:
		return "an address"
	}
	return ""
}

// AwaitAddress reports whether the address came in time, and warns if it did not.
func (m *Machine) AwaitAddress(ctx context.Context, w AddressWait) bool {
	bounded, cancel := context.WithTimeout(ctx, w.Limit)
	defer cancel()
	missing := w.missing(nil)
	err := wait.Until(bounded, "the guest to report it", func(ctx context.Context) (bool, error) {
		addresses, err := w.Ask(ctx)
		switch {
		case errors.Is(err, engine.ErrPermission):
			return false, err
		case err != nil:
			return false, wait.NotYet("%w", err)
		}
		missing = w.missing(addresses)
		return missing == "", nil
	})
	if err != nil {
		engine.Warn(ctx, fmt.Sprintf("%s runs, but did not report %s within %s", m.Name, missing, w.Limit),
			fmt.Sprintf("%v. %s A later refresh picks the address up.", err, w.Advice))
	}
	return err == nil
}
