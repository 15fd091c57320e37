package contract

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// badSetting is a value of [spec.Setting] with which a guest starts, but never answers.
const badSetting = 3

// Timeouts of a ready check. The first is for a check that passes at once or never.
const (
	shortCheck = 300 * time.Millisecond
	longCheck  = time.Minute
)

// health stands in for the service in each guest, on loopback. It answers by what the engine says that
// the guest runs.
type health struct {
	rig  *rig
	port int

	mu sync.Mutex
	// slowness is how many requests fail after each boot.
	slowness int
	// asked counts the requests by guest and boot.
	asked map[string]int
	// onAsk is called with the guest that is asked.
	onAsk func(guest)
}

func (r *rig) serveHealth() *health {
	h := &health{rig: r, asked: map[string]int{}}
	service := httptest.NewServer(h)
	r.t.Cleanup(service.Close)
	h.port = service.Listener.Addr().(*net.TCPAddr).Port
	return h
}

func (h *health) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	guests := h.rig.guests()
	i := slices.IndexFunc(guests, func(g guest) bool { return "/"+g.Name == req.URL.Path })
	if i < 0 {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	g := guests[i]
	if h.onAsk != nil {
		h.onAsk(g)
	}
	boot := fmt.Sprint(g.ID, " ", g.Boots)
	h.asked[boot]++
	if !g.Running || g.Setting == badSetting || g.Image == badImage || h.asked[boot] <= h.slowness {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// expectOneAtATime makes each guest slow to answer, and checks that the others run and have answered meanwhile.
func (h *health) expectOneAtATime() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.slowness = 3
	waitingFor := ""
	h.onAsk = func(asked guest) {
		for _, g := range h.rig.guests() {
			if g.ID != asked.ID && (!g.Running || g.ID == waitingFor) {
				h.rig.t.Errorf("%s was restarted before %s had answered, or the reverse", g.Name, asked.Name)
			}
		}
		waitingFor = asked.ID
		if h.asked[fmt.Sprint(asked.ID, " ", asked.Boots)] >= h.slowness {
			waitingFor = ""
		}
	}
}

// check sets the guest's ready_check, and any further arguments.
func (h *health) check(timeout time.Duration, arguments ...string) {
	h.rig.spec.More = fmt.Sprintf("ready_check = { host = \"127.0.0.1\", port = %d, path = \"/%s\", timeout = %q }\n%s",
		h.port, h.rig.spec.Name, timeout, strings.Join(arguments, "\n"))
}
