package firewall

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// ipSet manages the entries of an IP set.
type ipSet struct{ client *engine.Client }

// read returns the entries, each in the spelling of the configuration.
func (s ipSet) read(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	entries, err := engine.List(ctx, s.client, ipSetRequests(req.Values).list)
	spellings := map[string]string{}
	for _, block := range req.Values.Objects("cidr") {
		spellings[entryKey(block.String("name"))] = block.String("name")
	}
	for _, entry := range entries {
		if spelling, ok := spellings[entryKey(entry.String("cidr"))]; ok {
			entry["cidr"] = spelling
		}
	}
	return entries, err
}

// write adds entries before it removes any, so that an address which stays is always in the set.
func (s ipSet) write(ctx context.Context, req *generic.Request, wanted []wire.Object) error {
	requests := ipSetRequests(req.Values)
	entries, err := engine.List(ctx, s.client, requests.list)
	if err != nil {
		return err
	}
	remaining := map[string]wire.Object{}
	for _, entry := range entries {
		remaining[entryKey(entry.String("cidr"))] = entry
	}
	for _, want := range wanted {
		key := entryKey(want.String("cidr"))
		if err := s.put(ctx, requests, remaining[key], want); err != nil {
			return fmt.Errorf("cidr %q: %w", want.String("cidr"), err)
		}
		delete(remaining, key)
	}
	for _, entry := range remaining {
		if err := s.client.Run(ctx, requests.remove(entry.String("cidr"))); err != nil {
			return err
		}
	}
	return nil
}

// put edits an entry, or adds it if have is nil.
func (s ipSet) put(ctx context.Context, requests listRequests, have, want wire.Object) error {
	if have == nil {
		return s.client.Run(ctx, requests.add.With(want))
	}
	comment, nomatch := strings.TrimSpace(want.String("comment")), want.Bool("nomatch")
	if have.String("comment") == comment && have.Bool("nomatch") == nomatch {
		return nil
	}
	settings := wire.Object{"comment": comment, "nomatch": nomatch}
	return s.client.Run(ctx, requests.update(have.String("cidr")).With(settings))
}

func (s ipSet) destroy(ctx context.Context, req *generic.Request) error {
	return s.client.Run(ctx, ipSetRequests(req.Values).removeAll)
}

// parseNetwork parses a network. A bare address is read as a network of one address.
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
			diags.AddAttributeError(path.Root("cidr").AtListIndex(i), "Duplicate cidr",
				fmt.Sprintf("%q is the same entry as %q; remove one.", name, earlier))
		}
		seen[entryKey(name)] = name
	}
}

// planEntryOrder plans no change for entries whose order alone differs.
func planEntryOrder(plan *generic.Planning) {
	planned, prior := tfvalue.AsList(plan.Planned["cidr"]), tfvalue.AsList(plan.Prior["cidr"])
	if len(planned) > 0 && tfvalue.SameItems(planned, prior) {
		plan.Planned["cidr"] = plan.Prior["cidr"]
	}
}
