// Package v0 keeps out the state of oVirt/ovirt v0.x. It has the type names and
// the schema version of v2's state, but other attributes and other units.
package v0

import (
	"errors"

	"github.com/virtform/virtform/internal/transport/wire"
)

var errV0 = errors.New(`it was written by oVirt/ovirt v0.x, whose attributes and units differ from those of v2 and of this provider. ` +
	`Nothing was changed. Take it out of the state with "tofu state rm" and import it; "virtform adopt ovirt" writes the configuration for VMs`)

// Refuse returns the upgrade hook that fails for state with an attribute that only v0.x has.
func Refuse(attribute string) func(state wire.Object) error {
	return func(state wire.Object) error {
		if _, present := state[attribute]; present {
			return errV0
		}
		return nil
	}
}
