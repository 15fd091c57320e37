// Package network manages a node's bridges, bonds and VLAN interfaces. A write only stages a change,
// and a reload of the node's network applies it.
package network

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays returns the overlay that all three kinds of interface use.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"node_interface": {
		Store:    func(c *engine.Client, plain generic.Store) generic.Store { return store{plain, c} },
		Validate: validate,
		Plan:     planInterface,
	}}
}

// validate refuses the settings that a node would silently drop.
func validate(config tfvalue.Object, diags *diag.Diagnostics) {
	needs := func(name, other string, met bool, advice string) {
		if config.Known(name) && !config.Unknown(other) && !met {
			diags.AddAttributeError(path.Root(name), name+" would have no effect",
				fmt.Sprintf("Set %s to %s, or remove %s.", other, advice, name))
		}
	}
	mode := config.String("bond_mode")
	needs("vids", "vlan_aware", config.Bool("vlan_aware"), "true")
	needs("bond_primary", "bond_mode", mode == "active-backup", `"active-backup"`)
	usesHash := mode == "balance-xor" || mode == "802.3ad"
	needs("bond_xmit_hash_policy", "bond_mode", usesHash, `"balance-xor" or "802.3ad"`)
}

// documentationPrefix holds the IPv6 addresses of examples, which a node refuses.
var documentationPrefix = netip.MustParsePrefix("2001:db8::/32")

// planInterface refuses a new address that a node would refuse.
func planInterface(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	prefix, err := netip.ParsePrefix(plan.Planned.String("address6"))
	if err != nil || tfvalue.Equal(plan.Planned["address6"], plan.Prior["address6"]) {
		return
	}
	address := prefix.Addr()
	if documentationPrefix.Contains(address) || address.IsMulticast() || address.IsLoopback() {
		plan.Diagnostics.AddAttributeError(path.Root("address6"), "A node cannot have this address6", fmt.Sprintf(
			`%s is a documentation, multicast or loopback address. Use one of your own network, such as "fd00::2/64".`,
			address))
	}
}

type store struct {
	generic.Store
	client *engine.Client
}

// Read ignores the type "unknown", which the node reports for a bond that is not named bondN.
func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if doc.String("type") == "unknown" {
		delete(doc, "type")
	}
	return doc, err
}

func (s store) Create(ctx context.Context, req *generic.Request) (created wire.Object, err error) {
	err = s.change(ctx, req, func() error {
		_, err := s.Store.Create(ctx, req)
		if err == nil {
			created = wire.Object{}
		}
		return err
	})
	return created, err
}

func (s store) Update(ctx context.Context, req *generic.Request) error {
	return s.change(ctx, req, func() error { return s.Store.Update(ctx, req) })
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	return s.change(ctx, req, func() error { return s.Store.Delete(ctx, req) })
}

// change stages a change and reloads the network under one lock. Anything that is already staged
// therefore comes from someone else.
func (s store) change(ctx context.Context, req *generic.Request, stage func() error) error {
	unlock, err := s.client.Lock(ctx, engine.NetworkLock)
	if err != nil {
		return err
	}
	defer unlock()
	node := req.Values.String("node_name")
	before, err := engine.Envelope(ctx, s.client, api.GetNodeNetwork(node).Call)
	if err != nil {
		return err
	}
	if staged := before.String("changes"); staged != "" {
		return fmt.Errorf("nothing was changed, because a reload would also "+
			"apply the changes that are staged on node %q. "+
			"Apply or revert them on the node's Network page, and plan again:\n%s", node, staged)
	}
	if err := stage(); err != nil {
		return err
	}
	ctx = generic.WithWarnings(ctx, req.Diagnostics)
	timeout := time.Duration(req.Values.Int("timeout_reload")) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errors.New("timeout_reload has passed"))
	defer cancel()
	if err := s.client.Run(transport.Repeatable(ctx), api.PutNodeNetwork(node).Call); err != nil {
		// The error is not wrapped, so that a "not found" cannot be taken for a missing interface.
		advice := s.discardStaged(ctx, node)
		return fmt.Errorf("reloading the network of node %q failed: %s. %s", node, err.Error(), advice)
	}
	return nil
}

// discardStaged takes back this run's change if the node has not begun to apply it, so that
// it does not hold up the next one. It returns advice.
func (s store) discardStaged(ctx context.Context, node string) string {
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	revert := api.DeleteNodeNetwork(node).Call
	ctx = effect.Allow(transport.Repeatable(ctx), effect.Effect{Kind: effect.Delete, ID: revert.Target()})
	if err := s.client.Run(ctx, revert); err != nil {
		return "The change may still be staged; apply or revert it on the node's Network page"
	}
	return "Check the node's Network page, and apply again"
}
