package pvetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

// GuestModel is the part of an [acctest.Model] that is the same for VMs and containers.
type GuestModel struct {
	Engine *Engine
	// applyBoundaries holds the times between applies.
	applyBoundaries []time.Time
}

// InjectFault implements [acctest.Model].
func (m *GuestModel) InjectFault(random *rand.Rand) (description string, clearFault func()) {
	faults := map[string]server.Fault{
		"a lost answer": server.LoseResponse(), "a broken connection": server.Disconnect(), "a proxy's page": server.ProxyPage(http.StatusBadGateway),
		"a proxy's page after acting": server.AfterActing(server.ProxyPage(http.StatusGatewayTimeout)),
		"a refusal":                   server.Respond(http.StatusInternalServerError, "application/json", `{"data":null,"message":"cluster not ready - no quorum?"}`),
	}
	name := acctest.Pick(random, slices.Sorted(maps.Keys(faults))...)
	rule := server.Rule{WritesOnly: random.IntN(4) > 0, Nth: 1 + random.IntN(5), Fault: faults[name]}
	if !rule.WritesOnly {
		rule.Nth += random.IntN(20)
	}
	injection := m.Engine.Inject(rule)
	return fmt.Sprintf("%s at request %d (writes only: %t)", name, rule.Nth, rule.WritesOnly), func() { injection.Remove(); m.Engine.WaitIdle() }
}

// Restarts implements [acctest.Model]. It counts the boots that followed a shutdown within one apply.
func (m *GuestModel) Restarts() int {
	m.applyBoundaries = append(m.applyBoundaries, time.Now())
	restarts, events := 0, m.Engine.PowerEvents()
	for i := 1; i < len(events); i++ {
		sameApply := !slices.ContainsFunc(m.applyBoundaries, func(at time.Time) bool { return at.After(events[i-1].Time) && at.Before(events[i].Time) })
		if events[i-1].Action == proxmox.PowerShutdown && events[i].Action == proxmox.PowerStart && sameApply {
			restarts++
		}
	}
	return restarts
}
