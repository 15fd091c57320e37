package guest

import (
	"context"
	"errors"
	"testing"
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
