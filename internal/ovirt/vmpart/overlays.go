// Package vmpart holds the overlays of the types that each manage or read one
// part of a VM, as oVirt/ovirt v2 has them. They can stand beside an ovirt_vm
// that leaves that part out.
package vmpart

import (
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// partStore is what every store of this package is made of.
type partStore struct {
	generic.Store
	client *engine.Client
}

// Overlays gives this package's overlays.
func Overlays() engine.Overlays {
	return engine.Overlays{
		"nic": {
			Store:          queued(func(p partStore) generic.Store { return nicStore{p} }),
			DestroyEffects: nicDestroyEffects,
		},
		"vm_start": {
			Store:          queued(func(p partStore) generic.Store { return startStore{p} }),
			Plan:           planStart,
			DestroyEffects: startDestroyEffects,
		},
		"vm_optimize_cpu_settings": {Store: queued(func(p partStore) generic.Store { return pinningStore{p} })},
		"vm_graphics_consoles":     {Store: queued(func(p partStore) generic.Store { return consolesStore{p} }), Validate: validateConsoles},
		"wait_for_ip":              {Store: queued(func(p partStore) generic.Store { return addressStore{p} })},
		"vm_addresses":             {Store: queued(func(p partStore) generic.Store { return vmLookupStore{p} })},
	}
}

func queued(store func(partStore) generic.Store) func(*engine.Client, generic.Store) generic.Store {
	return func(c *engine.Client, base generic.Store) generic.Store {
		return c.QueuedByVM(store(partStore{base, c}))
	}
}

func vmID(req *generic.Request) string { return req.Values.String("vm_id") }
