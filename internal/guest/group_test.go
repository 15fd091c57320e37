package guest

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestMembersThatAreNotReadyRestartOneAtATime(t *testing.T) {
	t.Parallel()
	g := new(Groups).named("db")
	// Neither a member that waits for them nor an earlier failure keeps them from their repair.
	if _, err := g.takeTurn(t.Context()); err != nil {
		t.Fatal(err)
	}
	g.fail("another one failed")
	release, err := g.takeUnreadyTurn(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.takeUnreadyTurn(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("the second member did not wait: %v", err)
	}
	release()
	if _, err := g.takeUnreadyTurn(t.Context()); err != nil {
		t.Errorf("the second member did not get its turn: %v", err)
	}
}

func TestASlowListingDoesNotFailARestartWhoseNeighbourHasComeBack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		g := new(Groups).named("db")
		self := Status{ID: "1", Power: Running, Marks: []string{groupMark(g, "1")}}
		other := Member{Name: "other", Status: Status{ID: "2", Power: Stopped, Marks: []string{groupMark(g, "2")}}}
		list := func(context.Context, string) ([]Member, error) {
			seen := other
			time.Sleep(2 * startGrace)
			other.Power = Running
			return []Member{seen}, nil
		}
		if err := g.awaitQuorum(t.Context(), self, list); err != nil {
			t.Error(err)
		}
	})
}
