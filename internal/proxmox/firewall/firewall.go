// Package firewall manages rules, security groups, IP sets, aliases and a guest's options. Most of them
// exist at several scopes: the cluster, a node or a guest.
package firewall

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Overlays returns the package's overlays by the names that generator_config.yml uses.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{
		"firewall_options": {
			Store: func(_ *engine.Client, plain generic.Store) generic.Store {
				return optionsStore{scopedStore{plain}}
			},
			Validate: generic.RequireOne("vm_id", "container_id"),
			Plan:     planning(planScope),
		},
		"firewall_alias": {
			Store: func(_ *engine.Client, plain generic.Store) generic.Store {
				return aliasStore{scopedStore{plain}}
			},
			Validate: validateClusterOrGuest,
			Plan:     planning(planScope),
		},
		"firewall_ipset": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store {
				return namedStore{scopedStore{plain}, ipSet{c}, "cidr"}
			},
			Validate: func(config tfvalue.Object, diags *diag.Diagnostics) {
				validateClusterOrGuest(config, diags)
				validateEntries(config, diags)
			},
			Plan: planning(planScope, planEntryOrder),
		},
		"firewall_rules": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store { return rulesStore{plain, c} },
			Validate: func(config tfvalue.Object, diags *diag.Diagnostics) {
				validateScope(config, diags)
				validateRules(config, diags)
			},
			Plan:   planning(planScope, planPositions),
			Import: importRules,
		},
		"security_group": {
			Store: func(c *engine.Client, plain generic.Store) generic.Store {
				return namedStore{plain, securityGroup{c}, "rule"}
			},
			Validate: validateRules,
			Plan:     planning(planPositions),
		},
	}
}

// planning combines steps that need no client into a Plan hook.
func planning(steps ...func(*generic.Planning)) func(context.Context, *engine.Client, *generic.Planning) {
	return func(_ context.Context, _ *engine.Client, plan *generic.Planning) {
		for _, step := range steps {
			step(plan)
		}
	}
}
