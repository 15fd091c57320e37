// Package vmpart holds the overlays of the types that manage or read one part of a VM, as in the
// oVirt/ovirt v2 provider. They can be used beside an ovirt_vm that does not declare that part.
package vmpart

import (
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// partStore is embedded in every store of this package.
type partStore struct {
	generic.Store
	client *engine.Client
}

// Overlays returns this package's overlays.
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
		"vm_graphics_consoles": {
			Store:    queued(func(p partStore) generic.Store { return consolesStore{p} }),
			Validate: validateConsoles,
		},
		"wait_for_ip":  {Store: queued(func(p partStore) generic.Store { return addressStore{p} })},
		"vm_addresses": {Store: queued(func(p partStore) generic.Store { return vmLookupStore{p} })},
	}
}

// queued returns the constructor of a store whose writes wait for other work on the VM.
func queued(store func(partStore) generic.Store) func(*engine.Client, generic.Store) generic.Store {
	return func(c *engine.Client, base generic.Store) generic.Store {
		return c.QueuedByVM(store(partStore{base, c}))
	}
}

func vmID(req *generic.Request) string { return req.Values.String("vm_id") }
