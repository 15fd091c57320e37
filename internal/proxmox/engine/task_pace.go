package engine

import "time"

const (
	// maxFirstPollDelay bounds the rest before the first question about a task.
	maxFirstPollDelay = time.Second
	// firstReductionDivisor is the divisor of the first cut of a rest that proved long enough.
	firstReductionDivisor = 64
)

// taskPace learns how long the tasks of one type take, so that a fleet of like tasks
// costs one or two questions each, and none is noticed much later than it ends.
type taskPace struct {
	// delay is how long to wait before the first question.
	delay time.Duration
	// reduction is the next cut of the rest. It doubles, to catch up with tasks that got quick.
	reduction time.Duration
}

// after gives the pace once a task was last seen running, and then ended, at these
// ages. Running is 0 if the first question found it ended.
func (p taskPace) after(running, ended time.Duration) taskPace {
	if running == 0 {
		return taskPace{delay: max(0, p.delay-p.reduction), reduction: min(2*p.reduction, maxFirstPollDelay)}
	}
	rest := min((running+ended)/2, maxFirstPollDelay)
	return taskPace{delay: rest, reduction: rest / firstReductionDivisor}
}
