package ovirttest

import (
	"testing"

	"github.com/virtform/virtform/internal/sim/ovirt"
)

// NewWith starts a simulator with settings of oVirt's own, such as a vendor's API.
func NewWith(t testing.TB, options ovirt.Options) *Engine {
	t.Helper()
	sim, err := ovirt.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	return &Engine{sim, t}
}
