package system

import (
	"context"
	"strings"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// haStates lists what the HA manager does to a guest that is given a state.
var haStates = map[string]effect.Kind{
	"started":  effect.Start,
	"enabled":  effect.Start,
	"stopped":  effect.Stop,
	"disabled": effect.Stop,
}

// planHAResource announces the start or stop that follows from a new state. The HA manager carries
// it out, so the guard sees no such request.
func planHAResource(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	_, guestID, _ := strings.Cut(plan.Planned.String("resource_id"), ":")
	unknownState := plan.Planned.Unknown("state")
	for _, kind := range []effect.Kind{effect.Start, effect.Stop} {
		wanted := unknownState || haStates[plan.Planned.String("state")] == kind
		if wanted && haStates[plan.Prior.String("state")] != kind {
			plan.Effects = append(plan.Effects, effect.Effect{
				Kind: kind, ID: guestID, Name: "guest " + guestID, Reason: "state",
				Possible: unknownState || guestID == "",
			})
		}
	}
}
