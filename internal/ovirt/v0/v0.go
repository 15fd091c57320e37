// Package v0 refuses state that the oVirt/ovirt v0.x provider wrote. That state has the same type
// names and schema version as the state of v2, but different attributes and units.
package v0

import (
	"errors"

	"github.com/virtform/virtform/internal/transport/wire"
)

var errV0 = errors.New(`it was written by oVirt/ovirt v0.x, ` +
	`whose attributes and units differ from those of v2 and of this provider. Nothing was changed. ` +
	`Take it out of the state with "tofu state rm" and import it; ` +
	`"virtform adopt ovirt" writes the configuration for VMs`)

// Refuse returns an upgrade hook that fails if the state has this attribute, which only v0.x has.
func Refuse(attribute string) func(state wire.Object) error {
	return func(state wire.Object) error {
		if _, present := state[attribute]; present {
			return errV0
		}
		return nil
	}
}
