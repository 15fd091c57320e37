package guest

import (
	"context"
	"fmt"
	"sync"
)

// Groups lets the guests of each restart_group restart one at a time. One
// configured provider has one; the zero value is ready.
type Groups struct {
	mu     sync.Mutex
	byName map[string]*group
}

type group struct {
	turn chan struct{}
	// failure says why the group stopped. Whoever holds the turn may touch it.
	failure string
}

func (g *Groups) named(name string) *group {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.byName == nil {
		g.byName = map[string]*group{}
	}
	if g.byName[name] == nil {
		g.byName[name] = &group{turn: make(chan struct{}, 1)}
	}
	return g.byName[name]
}

// take runs restart in the guest's turn. Once a guest has failed to come back,
// the others of its group stay up.
func (g *Groups) take(ctx context.Context, name, guest string, restart func() (ready bool, err error)) error {
	if name == "" {
		_, err := restart()
		return err
	}
	group := g.named(name)
	select {
	case group.turn <- struct{}{}:
		defer func() { <-group.turn }()
	case <-ctx.Done():
		return fmt.Errorf("%s was not restarted: it was waiting for its turn in restart_group %q: %w", guest, name, context.Cause(ctx))
	}
	if group.failure != "" {
		return fmt.Errorf("%s was not restarted, because %s, and both are in restart_group %q. Repair that one and apply again", guest, group.failure, name)
	}
	ready, err := restart()
	switch {
	case err != nil:
		group.failure = "the restart of " + guest + " failed"
	case !ready:
		group.failure = guest + " reported no address after its restart"
	}
	return err
}
