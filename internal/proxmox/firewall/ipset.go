package firewall

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ipSet is the entries of an IP set.
type ipSet struct{ client *engine.Client }

func (ipSet) path(req *generic.Request) engine.Path {
	return pathOf(scoped("/firewall/ipset/{name}", req.Values), req)
}

func (s ipSet) read(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	entries, err := s.client.List(ctx, s.path(req), nil)
	written := map[string]string{}
	for _, block := range req.Values.Objects("cidr") {
		written[entryKey(block.String("name"))] = block.String("name")
	}
	for _, entry := range entries {
		if spelling, ok := written[entryKey(entry.String("cidr"))]; ok {
			entry["cidr"] = spelling
		}
	}
	return entries, err
}

// write adds before it removes, so that no address that stays is ever missing.
func (s ipSet) write(ctx context.Context, req *generic.Request, wanted []wire.Object) error {
	at := s.path(req)
	entries, err := s.client.List(ctx, at, nil)
	if err != nil {
		return err
	}
	held := map[string]wire.Object{}
	for _, entry := range entries {
		held[entryKey(entry.String("cidr"))] = entry
	}
	for _, want := range wanted {
		key := entryKey(want.String("cidr"))
		if err := s.put(ctx, at, held[key], want); err != nil {
			return fmt.Errorf("cidr %q: %w", want.String("cidr"), err)
		}
		delete(held, key)
	}
	for _, entry := range held {
		if _, err := s.client.Write(ctx, http.MethodDelete, below(at, entry.String("cidr")), nil); err != nil {
			return err
		}
	}
	return nil
}

// put adds or edits one entry. Have is nil for a new one.
func (s ipSet) put(ctx context.Context, at engine.Path, have, want wire.Object) (err error) {
	comment, nomatch := strings.TrimSpace(want.String("comment")), want.Bool("nomatch")
	switch {
	case have == nil:
		_, err = s.client.Write(ctx, http.MethodPost, at, want)
	case have.String("comment") != comment || have.Bool("nomatch") != nomatch:
		_, err = s.client.Write(ctx, http.MethodPut, below(at, have.String("cidr")), wire.Object{"comment": comment, "nomatch": nomatch})
	}
	return err
}

func (s ipSet) destroy(ctx context.Context, req *generic.Request) error {
	_, err := s.client.Write(ctx, http.MethodDelete, s.path(req), wire.Object{"force": true})
	return err
}

// parseNetwork reads a network, or an address as the network of it alone.
func parseNetwork(text string) (netip.Prefix, bool) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), true
	}
	network, err := netip.ParsePrefix(text)
	return network, err == nil
}

func sameAddress(a, b string) bool {
	first, ok := parseNetwork(a)
	second, _ := parseNetwork(b)
	return ok && first == second
}

// entryKey is the same for all spellings of an entry. The cluster clears a
// network's host bits, and ignores the case of an alias.
func entryKey(text string) string {
	if network, ok := parseNetwork(text); ok {
		return network.Masked().String()
	}
	return strings.ToLower(text)
}

func validateEntries(config tfvalue.Object, diags *diag.Diagnostics) {
	seen := map[string]string{}
	for i, block := range config.Objects("cidr") {
		name := block.String("name")
		if earlier := seen[entryKey(name)]; earlier != "" {
			diags.AddAttributeError(path.Root("cidr").AtListIndex(i), "Duplicate cidr", fmt.Sprintf("%q is the same entry as %q; remove one.", name, earlier))
		}
		seen[entryKey(name)] = name
	}
}

// planEntryOrder plans no change for entries that only stand in another order.
func planEntryOrder(plan *generic.Planning) {
	planned, prior := tfvalue.AsList(plan.Planned["cidr"]), tfvalue.AsList(plan.Prior["cidr"])
	if len(planned) > 0 && tfvalue.SameItems(planned, prior) {
		plan.Planned["cidr"] = plan.Prior["cidr"]
	}
}
