package inventory

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// queryTimeout limits the query of one guest. The engine gives up on a silent agent after three seconds, but that
// ties up one of the node's few workers, so the query of a healthy guest may have to wait behind several of those.
const queryTimeout = 20 * time.Second

// addAddresses sets ip_address and ip_addresses in the summaries of guests. A guest that reports none gets none.
func (s summaries) addAddresses(ctx context.Context, req *generic.Request, docs []wire.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transport.DefaultMaxInFlight)
	for _, doc := range docs {
		doc["ip_addresses"] = []string{}
		if doc.String("status") != "running" {
			continue
		}
		group.Go(func() error {
			g := engine.Guest{ID: doc.Int("vm_id"), Kind: s.kind, Node: doc.String("node_name")}
			addresses, err := s.addressesOf(ctx, g)
			if len(addresses) > 0 {
				doc["ip_address"], doc["ip_addresses"] = addresses[0], addresses
			}
			return err
		})
	}
	err := group.Wait()
	var silent []string
	for _, doc := range docs {
		if doc.String("status") == "running" && !doc.Has("ip_address") {
			silent = append(silent, doc.String("vm_id"))
		}
	}
	if err == nil && len(silent) > 0 {
		req.Diagnostics.AddWarning("Some running guests report no address", "Their ids are "+strings.Join(silent, ", ")+
			". A VM needs the agent enabled, and qemu-guest-agent running in it.")
	}
	return err
}

// addressesOf returns the addresses of a guest's own NICs, in the order that its resource would.
func (s summaries) addressesOf(ctx context.Context, g engine.Guest) ([]string, error) {
	settings, err := engine.List(ctx, s.client, api.GetNodeGuestPending(g.Ref()).Raw())
	if errors.Is(err, engine.ErrNotFound) || errors.Is(err, engine.ErrNodeDown) {
		return nil, nil // It has gone or moved since it was listed.
	}
	if err != nil {
		return nil, err
	}
	queryCtx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	interfaces, err := s.client.Interfaces(queryCtx, g)
	if errors.Is(err, engine.ErrPermission) {
		return nil, err
	}
	// Any other error means that the guest reports no address.
	return guest.ReachableAddresses(macAddresses(settings), interfaces), ctx.Err()
}

var (
	nicKey     = regexp.MustCompile(`^net\d+$`)
	macAddress = regexp.MustCompile(`(?i)[0-9a-f]{2}(:[0-9a-f]{2}){5}`)
)

// macAddresses returns the MAC addresses in a guest's settings, by slot.
func macAddresses(settings []wire.Object) []string {
	nics := slices.DeleteFunc(settings, func(row wire.Object) bool { return !nicKey.MatchString(row.String("key")) })
	slices.SortFunc(nics, func(a, b wire.Object) int {
		first, second := a.String("key"), b.String("key")
		return cmp.Or(cmp.Compare(len(first), len(second)), cmp.Compare(first, second))
	})
	var addresses []string
	for _, nic := range nics {
		addresses = append(addresses, macAddress.FindAllString(nic.String("value"), 1)...)
	}
	return addresses
}
