// Package inventory holds the overlays of the infrastructure types that need more than plain create,
// read, update and delete calls: data centers, hosts, host networks, fence agents, logical networks,
// scheduling policies, storage domains, snapshots and VM pools.
package inventory

import (
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// Overlays returns this package's overlays.
func Overlays() engine.Overlays {
	return engine.Overlays{
		"datacenter": {
			Store: func(c *engine.Client, base generic.Store) generic.Store { return dataCenterStore{base, c} },
		},
		"host": {
			DestroyEffects: hostRemovalEffects,
			Store:          func(c *engine.Client, base generic.Store) generic.Store { return hostStore{base, c} },
			Plan:           planHost,
			DestroyWarning: hostDestroyWarning,
		},
		"host_network": {
			Store:        func(c *engine.Client, base generic.Store) generic.Store { return hostNetworkStore{base, c} },
			Validate:     validateHostNetwork,
			DeclaredOnly: bondAttributes,
		},
		"host_pm": {
			Store: func(c *engine.Client, base generic.Store) generic.Store { return fenceAgentStore{base, c} },
		},
		"network": {Plan: planNetwork},
		"scheduling_policy": {
			Store: func(_ *engine.Client, base generic.Store) generic.Store { return schedulingPolicyStore{base} },
		},
		"snapshot": {
			DestroyEffects: snapshotRemovalEffects,
			Store: func(c *engine.Client, base generic.Store) generic.Store {
				return c.QueuedByVM(snapshotStore{base, c})
			},
		},
		"storage_domain": {
			Store:          func(c *engine.Client, base generic.Store) generic.Store { return domainStore{base, c} },
			Validate:       validateDomain,
			Plan:           planDomain,
			DestroyEffects: domainRemovalEffects,
			DestroyWarning: domainDestroyWarning,
		},
		"vm_pool": {
			Store:          func(c *engine.Client, base generic.Store) generic.Store { return poolStore{base, c} },
			DestroyEffects: poolRemovalEffects,
			Plan:           planPool,
		},
	}
}
