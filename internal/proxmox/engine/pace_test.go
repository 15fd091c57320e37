package engine

import (
	"testing"
	"time"

	"github.com/virtform/virtform/internal/transport/wait"
)

// follow gives the questions and the delay that it costs to await tasks one after another.
func (p *pace) follow(tasks int, length time.Duration) (questions int, late time.Duration) {
	for range tasks {
		running, age := time.Duration(0), max(p.rest, time.Millisecond)
		for questions++; age < length; questions++ {
			running, age = age, age+wait.Pause(age-p.rest)
		}
		*p = p.after(running, age)
		late += age - length
	}
	return questions, late
}

func TestPaceFollowsTheLengthOfTasks(t *testing.T) {
	t.Parallel()
	var p pace
	for _, length := range []time.Duration{300 * time.Millisecond, 900 * time.Millisecond, 100 * time.Millisecond} {
		p.follow(10, length)
		if questions, late := p.follow(100, length); questions > 160 || late > 100*25*time.Millisecond {
			t.Errorf("100 tasks of %s cost %d questions and %s of delay", length, questions, late)
		}
	}
}
