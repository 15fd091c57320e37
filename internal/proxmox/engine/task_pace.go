package engine

import "time"

const (
	// maxFirstPollDelay limits the delay before a task is first polled.
	maxFirstPollDelay = time.Second
	// firstReductionDivisor sets the first reduction, as a fraction of the delay.
	firstReductionDivisor = 64
)

// taskPace learns how long the tasks of one type take. Many similar tasks then need only one or two polls
// each, and the end of each one is still noticed soon.
type taskPace struct {
	// delay is how long to wait before the first poll.
	delay time.Duration
	// reduction is taken off the delay when a task has already ended at the first poll. It doubles each time,
	// so that the delay adapts soon if tasks become faster.
	reduction time.Duration
}

// after returns the pace to use after a task has ended. Running and ended are the task's ages when it was last
// seen running and first seen ended. Running is 0 if the task had ended at the first poll.
func (p taskPace) after(running, ended time.Duration) taskPace {
	if running == 0 {
		return taskPace{delay: max(0, p.delay-p.reduction), reduction: min(2*p.reduction, maxFirstPollDelay)}
	}
	delay := min((running+ended)/2, maxFirstPollDelay)
	return taskPace{delay: delay, reduction: delay / firstReductionDivisor}
}
