// Package network holds the life cycle of a node's bridges, bonds and VLAN
// interfaces: a write only stages a change, and a reload makes it live.
package network

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Overlays gives the package's overlay by the name that entries use.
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
			diags.AddAttributeError(path.Root(name), name+" would have no effect", fmt.Sprintf("Set %s to %s, or remove %s.", other, advice, name))
		}
	}
	mode := config.String("bond_mode")
	needs("vids", "vlan_aware", config.Bool("vlan_aware"), "true")
	needs("bond_primary", "bond_mode", mode == "active-backup", `"active-backup"`)
	needs("bond_xmit_hash_policy", "bond_mode", mode == "balance-xor" || mode == "802.3ad", `"balance-xor" or "802.3ad"`)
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

// Read passes over the type "unknown", which a bond with a name of its own has.
func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	doc, err := s.Store.Read(ctx, req)
	if doc.String("type") == "unknown" {
		delete(doc, "type")
	}
	return doc, err
}

func (s store) Create(ctx context.Context, req *generic.Request) (made wire.Object, err error) {
	err = s.change(ctx, req, func() error {
		_, err := s.Store.Create(ctx, req)
		if err == nil {
			made = wire.Object{}
		}
		return err
	})
	return made, err
}

func (s store) Update(ctx context.Context, req *generic.Request) error {
	return s.change(ctx, req, func() error { return s.Store.Update(ctx, req) })
}

func (s store) Delete(ctx context.Context, req *generic.Request) error {
	return s.change(ctx, req, func() error { return s.Store.Delete(ctx, req) })
}

// change stages and reloads under one lock, so that what it finds staged is not this run's.
func (s store) change(ctx context.Context, req *generic.Request, stage func() error) error {
	unlock, err := s.client.Lock(ctx, engine.NetworkLock)
	if err != nil {
		return err
	}
	defer unlock()
	node := req.Values.String("node_name")
	at := engine.At("/nodes/{node}/network", node)
	before, err := s.client.Envelope(ctx, at, nil)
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
	ctx, cancel := context.WithTimeoutCause(engine.WithWarnings(ctx, req.Diagnostics), time.Duration(req.Values.Int("timeout_reload"))*time.Second,
		errors.New("timeout_reload has passed"))
	defer cancel()
	if _, err := s.client.Write(transport.Repeatable(ctx), http.MethodPut, at, nil); err != nil {
		// Not wrapped: no failure here means that the interface is gone.
		advice := s.discardStaged(ctx, at)
		return fmt.Errorf("reloading the network of node %q failed: %s. %s", node, err.Error(), advice)
	}
	return nil
}

// discardStaged takes back this run's change if the node has not begun to apply it, so that
// it does not hold up the next one. It returns advice.
func (s store) discardStaged(ctx context.Context, at engine.Path) string {
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	ctx = effect.Allow(transport.Repeatable(ctx), effect.Effect{Kind: effect.Delete, ID: at.String()})
	if _, err := s.client.Write(ctx, http.MethodDelete, at, nil); err != nil {
		return "The change may still be staged; apply or revert it on the node's Network page"
	}
	return "Check the node's Network page, and apply again"
}
