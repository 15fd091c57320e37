package pvetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

// GuestModel is the part of an [acctest.Model] that is the same for VMs and containers.
type GuestModel struct {
	Engine *Engine
	// applyBoundaries holds the time of each call of Restarts, which comes before and after every apply.
	applyBoundaries []time.Time
	// nodes holds the nodes that the last configuration allows.
	nodes []string
}

// Place returns the argument that places the guest. It draws between one node, a set with only that node, and
// a set of all nodes.
func (m *GuestModel) Place(random *rand.Rand, node string) string {
	m.nodes = []string{node}
	switch random.IntN(3) {
	case 0:
		return fmt.Sprintf("node_name = %q", node)
	case 1:
		return fmt.Sprintf("node_names = [%q]", node)
	}
	m.nodes = []string{"pve", "pve2"}
	return `node_names = ["pve", "pve2"]`
}

// IsPlaced reports whether the last configuration allows the guest to be on a node.
func (m *GuestModel) IsPlaced(node string) bool { return slices.Contains(m.nodes, node) }

// InjectFault implements [acctest.Model].
func (m *GuestModel) InjectFault(random *rand.Rand) (description string, clearFault func()) {
	const noQuorum = `{"data":null,"message":"cluster not ready - no quorum?"}`
	faults := map[string]server.Fault{
		"a lost response":             server.LoseResponse(),
		"a broken connection":         server.Disconnect(),
		"a proxy's page":              server.ProxyPage(http.StatusBadGateway),
		"a proxy's page after acting": server.AfterActing(server.ProxyPage(http.StatusGatewayTimeout)),
		"a refusal":                   server.Respond(http.StatusInternalServerError, "application/json", noQuorum),
	}
	name := acctest.Pick(random, slices.Sorted(maps.Keys(faults))...)
	rule := server.Rule{WritesOnly: random.IntN(4) > 0, Nth: 1 + random.IntN(5), Fault: faults[name]}
	nth := rule.Nth
	if !rule.WritesOnly {
		nth += random.IntN(20)
		rule = server.Rule{Times: server.Always, Fault: atNthWithoutPolls(nth, rule.Fault)}
	}
	injection := m.Engine.Inject(rule)
	clearFault = func() {
		injection.Remove()
		m.Engine.WaitIdle()
	}
	return fmt.Sprintf("%s at request %d (writes only: %t)", name, nth, rule.WritesOnly), clearFault
}

// atNthWithoutPolls applies a fault to the nth request. It counts a read only once between two writes, because the
// number of polls depends on the machine's speed.
func atNthWithoutPolls(nth int, fault server.Fault) server.Fault {
	var mu sync.Mutex
	read := map[string]bool{}
	count := 0
	isNth := func(r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if r.Method != http.MethodGet {
			clear(read)
		} else if read[r.URL.String()] {
			return false
		}
		read[r.URL.String()] = r.Method == http.MethodGet
		count++
		return count == nth
	}
	return func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if isNth(r) {
			fault(w, r, engine)
		} else {
			engine.ServeHTTP(w, r)
		}
	}
}

// UsesNAS reports whether the storage "nas" is in a model's map of disks, or holds a volume of the guest.
func UsesNAS[Disk any](disks map[string]Disk, guest proxmox.Guest) bool {
	// Without the colon, a snapshot's random name could match.
	return strings.Contains(fmt.Sprint(disks), "nas") || strings.Contains(fmt.Sprint(guest), "nas:")
}

// Restarts implements [acctest.Model]. It counts the starts that followed a shutdown within one apply.
func (m *GuestModel) Restarts() int {
	m.applyBoundaries = append(m.applyBoundaries, time.Now())
	events := m.Engine.PowerEvents()
	restarts := 0
	for i := 1; i < len(events); i++ {
		previous, event := events[i-1], events[i]
		isBetween := func(at time.Time) bool { return at.After(previous.Time) && at.Before(event.Time) }
		sameApply := !slices.ContainsFunc(m.applyBoundaries, isBetween)
		if previous.Action == proxmox.PowerShutdown && event.Action == proxmox.PowerStart && sameApply {
			restarts++
		}
	}
	return restarts
}

// Change is a request that changes a guest from outside. Its path is relative to the guest's.
type Change struct {
	Method, Path string
	Params       proxmox.Params
}

// ConfigChange returns a change of a guest's configuration.
func ConfigChange(params proxmox.Params) Change { return Change{http.MethodPut, "/config", params} }

// ResizeChange returns a change that grows the volume in a slot by 1 GiB.
func ResizeChange(slot string) Change {
	return Change{http.MethodPut, "/resize", proxmox.Params{"disk": slot, "size": "+1G"}}
}

// PowerChange returns a change that runs a power action, such as "start".
func PowerChange(action string) Change { return Change{http.MethodPost, "/status/" + action, nil} }
