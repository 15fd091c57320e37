package proxmox

import (
	"context"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/virtform/virtform/internal/sim/proxmox/schema"
	"github.com/virtform/virtform/internal/sim/server"
)

// cluster is the whole simulated state.
type cluster struct {
	mu     sync.Mutex
	api    *schema.API
	jobs   *server.Jobs
	ctx    context.Context
	cancel context.CancelFunc

	// nodes lists the cluster's nodes. The first one receives all requests.
	nodes []*node
	// packageVersion is the version of pve-manager, such as 9.1.0.
	packageVersion, qemuVersion string
	access                      *access
	tasks                       taskList
	guests                      map[int]*guest
	fileLocks                   map[string]*fileLock
	stores                      map[storeKey]*store
	configs                     map[string]sections
	states                      map[reflect.Type]any

	storageFaults storageFaults
	behaviours    map[int]Behaviour
	powerEvents   []PowerEvent
	events        *server.Events
}

func newCluster(api *schema.API, jobs *server.Jobs) *cluster {
	c := &cluster{
		api:           api,
		jobs:          jobs,
		storageFaults: storageFaults{offline: map[string]bool{}, misses: map[string]int{}},
		events:        new(server.Events),
		tasks:         taskList{byUPID: map[string]*task{}},
		guests:        map[int]*guest{},
		fileLocks:     map[string]*fileLock{},
		stores:        map[storeKey]*store{},
		configs:       map[string]sections{},
		states:        map[reflect.Type]any{},
		behaviours:    map[int]Behaviour{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.access = newAccess(c.majorVersion())
	return c
}

// stateOf returns the cluster's single value of type T, where a group of endpoints keeps its state. On first
// use it creates the zero value and calls its setUp method, if it has one.
func stateOf[T any](c *cluster) *T {
	key := reflect.TypeFor[T]()
	if state, ok := c.states[key].(*T); ok {
		return state
	}
	state := new(T)
	c.states[key] = state
	if family, ok := any(state).(interface{ setUp(c *cluster) }); ok {
		family.setUp(c)
	}
	return state
}

func (c *cluster) majorVersion() int {
	major, _, _ := strings.Cut(c.api.Version, ".")
	return atoi(major)
}

// lock takes the cluster's mutex and returns the function that releases it.
func (c *cluster) lock() (unlock func()) {
	c.mu.Lock()
	return c.mu.Unlock
}

// unlocked runs slow work without the mutex. Anything may have changed when it returns.
func (c *cluster) unlocked(work func()) {
	c.mu.Unlock()
	defer c.mu.Lock()
	work()
}

// sleep releases the mutex for d. It returns false if wake fires or the simulator closes first.
func (c *cluster) sleep(d time.Duration, wake <-chan struct{}) (timePassed bool) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	c.unlocked(func() {
		select {
		case <-timer.C:
			timePassed = true
		case <-wake:
		case <-c.ctx.Done():
		}
	})
	return timePassed
}

// runAfter runs work in the background after d, holding the mutex.
func (c *cluster) runAfter(d time.Duration, work func()) {
	c.jobs.After(d, func() {
		defer c.lock()()
		work()
	})
}

// atoi parses a number that has already been validated. It returns 0 for any other text.
func atoi(text string) int {
	number, _ := strconv.Atoi(text)
	return number
}
