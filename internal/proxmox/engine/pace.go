package engine

import "time"

const (
	// longestRest bounds the rest before the first question about a task.
	longestRest = time.Second
	// gentlestTrim is the divisor of the first cut of a rest that proved long enough.
	gentlestTrim = 64
)

// pace learns how long the tasks of one type take, so that a fleet of like tasks
// costs one or two questions each, and none is noticed much later than it ends.
type pace struct {
	// rest is how long to wait before the first question.
	rest time.Duration
	// trim is the next cut of the rest. It doubles, to catch up with tasks that got quick.
	trim time.Duration
}

// after gives the pace once a task was last seen running, and then ended, at these
// ages. Running is 0 if the first question found it ended.
func (p pace) after(running, ended time.Duration) pace {
	if running == 0 {
		return pace{rest: max(0, p.rest-p.trim), trim: min(2*p.trim, longestRest)}
	}
	rest := min((running+ended)/2, longestRest)
	return pace{rest: rest, trim: rest / gentlestTrim}
}
