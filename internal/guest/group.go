package guest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

// Core applies the members side by side, in no fixed order, and may take seconds to reach the next one.
const (
	// startGrace is how long a restart waits for this run to begin starting a member that is known to be down.
	startGrace = 5 * time.Second
	// unmarkedGrace is how long it waits for this run to meet the members that have no mark yet.
	unmarkedGrace = 1500 * time.Millisecond
)

// Groups holds the restart groups of one configured provider. The zero value is ready.
type Groups struct {
	mu sync.Mutex
	// byMark is keyed by the prefix of the members' marks, which is all that the engine tells of a group.
	byMark map[string]*group
}

// group is what one run knows of a restart group. A nil group stands for none, and all its methods
// then do nothing.
type group struct {
	markPrefix string
	// label names the group in messages.
	label string
	// firstSeen is when this run first met a member.
	firstSeen time.Time
	// turn is held by the member that restarts. Members that are not ready share unreadyTurn instead, since the
	// holder of turn waits for them.
	turn, unreadyTurn chan struct{}

	mu sync.Mutex
	// failure says why no further member may be restarted in this run.
	failure string
	// busy counts the members that this run is creating, starting or destroying.
	busy int
	// existing and replaced hold the names of the members that a plan has read, and that it replaces.
	existing, replaced map[string]bool
}

// named returns the group with this name, or nil for "".
func (g *Groups) named(name string) *group {
	if g == nil || name == "" {
		return nil
	}
	return g.marked(groupMarkPrefix(name), fmt.Sprintf("restart_group %q", name))
}

func (g *Groups) marked(markPrefix, label string) *group {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.byMark == nil {
		g.byMark = map[string]*group{}
	}
	if g.byMark[markPrefix] == nil {
		g.byMark[markPrefix] = &group{
			markPrefix:  markPrefix,
			label:       label,
			firstSeen:   time.Now(),
			turn:        make(chan struct{}, 1),
			unreadyTurn: make(chan struct{}, 1),
			existing:    map[string]bool{},
			replaced:    map[string]bool{},
		}
	}
	return g.byMark[markPrefix]
}

// InTurn runs restart, with which another resource takes running guests down and starts them again.
// For each guest that is a member of a restart group, that happens in its turn, and only while all
// other members run.
func (g *Groups) InTurn(ctx context.Context, guests []Member, list MemberLister, restart func() error) error {
	members := map[string]Member{}
	for _, member := range guests {
		markPrefix := member.groupMarkPrefix()
		if other, found := members[markPrefix]; found {
			return fmt.Errorf("%s and %s would both be shut down, and they are in one restart_group. "+
				"Stop one of them and declare it stopped, or take it out of the group", other.Name, member.Name)
		}
		if markPrefix != "" {
			members[markPrefix] = member
		}
	}
	groups := map[*group]Member{}
	// The turns are taken in a fixed order, so that two callers cannot wait for each other.
	for _, markPrefix := range slices.Sorted(maps.Keys(members)) {
		member := members[markPrefix]
		group := g.marked(markPrefix, "the restart_group of "+member.Name)
		release, err := group.takeTurn(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		defer release()
		if err := group.awaitQuorum(ctx, member.Status, list); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		groups[group] = member
	}
	err := restart()
	if err != nil {
		for group, member := range groups {
			group.fail("the restart of " + member.Name + " failed")
		}
	}
	return err
}

// locked runs do with the group's lock held.
func (g *group) locked(do func()) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
}

// fail stops the group's restarts for the rest of this run.
func (g *group) fail(reason string) {
	g.locked(func() {
		if g.failure == "" {
			g.failure = reason
		}
	})
}

// checkNoFailure returns an error once a member has failed to come back in this run.
func (g *group) checkNoFailure() (err error) {
	g.locked(func() {
		if g.failure != "" {
			err = fmt.Errorf("it was not restarted, because %s, and both are in %s. "+
				"Repair that one and apply again", g.failure, g.label)
		}
	})
	return err
}

// beginWork announces a member that is down while this run works on it. Restarts wait until end is called.
func (g *group) beginWork() (end func()) {
	g.locked(func() { g.busy++ })
	return func() { g.locked(func() { g.busy-- }) }
}

func (g *group) isBusy() (busy bool) {
	g.locked(func() { busy = g.busy > 0 })
	return busy
}

// takeTurn waits until no other member is restarting.
func (g *group) takeTurn(ctx context.Context) (release func(), err error) {
	if g == nil {
		return func() {}, nil
	}
	if release, err = g.take(ctx, g.turn); err != nil {
		return nil, err
	}
	if err := g.checkNoFailure(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// takeUnreadyTurn is takeTurn for a member that has not been seen ready. It may be serving all the same, so two
// such members do not restart together. Another's failure does not keep it from being repaired.
func (g *group) takeUnreadyTurn(ctx context.Context) (release func(), err error) {
	if g == nil {
		return func() {}, nil
	}
	return g.take(ctx, g.unreadyTurn)
}

func (g *group) take(ctx context.Context, turn chan struct{}) (release func(), err error) {
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("it was not restarted: it was waiting for its turn in %s: %w",
			g.label, context.Cause(ctx))
	}
}

// awaitQuorum returns when every other member that should run does. It waits for those that this run
// is starting, and fails if any other is down.
func (g *group) awaitQuorum(ctx context.Context, self Status, list MemberLister) error {
	if g == nil {
		return nil
	}
	// A guest without the mark has neighbours without one, which are known only once this run reaches them.
	if !self.inGroup(g) {
		if err := wait.Sleep(ctx, time.Until(g.firstSeen.Add(unmarkedGrace))); err != nil {
			return err
		}
	}
	giveUp := time.Now().Add(startGrace)
	what := fmt.Sprintf("the other members of %s to run", g.label)
	return wait.Until(ctx, what, func(ctx context.Context) (bool, error) {
		if g.isBusy() {
			giveUp = time.Now().Add(startGrace)
			return false, nil
		}
		if err := g.checkNoFailure(); err != nil {
			return false, err
		}
		overdue := time.Now().After(giveUp) // A slow listing must not use up the grace.
		down, err := g.membersDown(ctx, self.ID, list)
		switch {
		case err != nil:
			return false, err
		case len(down) == 0:
			return !g.isBusy(), nil
		case !overdue || g.isBusy():
			return false, nil
		}
		return false, g.quorumError(down)
	})
}

// checkQuorum is awaitQuorum for a member that the others already count as down, and so wait for.
func (g *group) checkQuorum(ctx context.Context, self Status, list MemberLister) error {
	if g == nil {
		return nil
	}
	down, err := g.membersDown(ctx, self.ID, list)
	// Two members that are not ready must not keep each other from being repaired.
	if down = slices.DeleteFunc(down, Member.isUnready); len(down) > 0 {
		return g.quorumError(down)
	}
	return err
}

func (g *group) quorumError(down []Member) error {
	names := make([]string, len(down))
	for i, member := range down {
		names[i] = member.Name
		if member.Power == Running {
			names[i] += " (not seen ready since its last restart)"
		}
	}
	return fmt.Errorf("it was not restarted, because these members of %s should run and "+
		"do not: %s. Start them, or declare them stopped, and apply again. If they belong to another "+
		"configuration, give this group another name", g.label, list(names))
}

// MemberLister is [Applier.Members].
type MemberLister func(ctx context.Context, markPrefix string) ([]Member, error)

func (g *group) membersDown(ctx context.Context, selfID string, list MemberLister) ([]Member, error) {
	members, err := list(ctx, g.markPrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether the other members of %s run: %w", g.label, err)
	}
	var down []Member
	for _, member := range members {
		if member.ID != selfID && member.inGroup(g) && (member.Power != Running || member.isUnready()) {
			down = append(down, member)
		}
	}
	return down, nil
}

// noteExisting records a member that a refresh has found.
func (g *group) noteExisting(name string) {
	g.locked(func() { g.existing[name] = true })
}

func (g *group) exists(name string) (found bool) {
	g.locked(func() { found = name != "" && g.existing[name] })
	return found
}

// noteReplaced records a member that the plan replaces, and returns all that it replaces so far.
func (g *group) noteReplaced(name string) (all []string) {
	g.locked(func() {
		g.replaced[name] = true
		all = slices.Sorted(maps.Keys(g.replaced))
	})
	return all
}
