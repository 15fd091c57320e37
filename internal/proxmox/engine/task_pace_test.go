package engine

import (
	"testing"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

// simulate waits for tasks one after another. It returns the number of polls, and the total time by which
// their ends were noticed late.
func (p *taskPace) simulate(tasks int, length time.Duration) (polls int, late time.Duration) {
	for range tasks {
		running, age := time.Duration(0), max(p.delay, time.Millisecond)
		for polls++; age < length; polls++ {
			running, age = age, age+wait.Pause(age-p.delay)
		}
		*p = p.after(running, age)
		late += age - length
	}
	return polls, late
}

func TestPaceFollowsTheLengthOfTasks(t *testing.T) {
	t.Parallel()
	var p taskPace
	for _, length := range []time.Duration{300 * time.Millisecond, 900 * time.Millisecond, 100 * time.Millisecond} {
		p.simulate(10, length)
		if polls, late := p.simulate(100, length); polls > 160 || late > 100*25*time.Millisecond {
			t.Errorf("100 tasks of %s cost %d polls and %s of delay", length, polls, late)
		}
	}
}
