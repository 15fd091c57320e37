// Package inventory holds the overlays of what VMs stand on, such as hosts and
// storage domains.
package inventory

import "github.com/virtform/virtform/internal/ovirt/engine"

// Overlays gives this package's overlays.
func Overlays() engine.Overlays { return engine.Overlays{} }
