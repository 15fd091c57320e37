package server

import (
	"sync"
	"time"
)

// Jobs runs an engine's background work. Each piece runs on a goroutine of its own, so
// it takes the engine's lock itself.
type Jobs struct {
	mu       sync.Mutex
	idle     *sync.Cond
	taskTime time.Duration
	pending  map[*time.Timer]struct{}
	stopped  bool
}

func newJobs(taskTime time.Duration) *Jobs {
	j := &Jobs{taskTime: taskTime, pending: map[*time.Timer]struct{}{}}
	j.idle = sync.NewCond(&j.mu)
	return j
}

// TaskTime is the length of a job.
func (j *Jobs) TaskTime() time.Duration {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.taskTime
}

// SetTaskTime changes the length of the jobs that start from now on.
func (j *Jobs) SetTaskTime(d time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.taskTime = d
}

// Run calls finish one task time from now.
func (j *Jobs) Run(finish func()) { j.After(j.TaskTime(), finish) }

// After calls finish after d, unless the server is closed first.
func (j *Jobs) After(d time.Duration, finish func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stopped {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(d, func() {
		finish()
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.pending, timer)
		j.idle.Broadcast()
	})
	j.pending[timer] = struct{}{}
}

// FastForward ends the delay of the jobs that are waiting now. With a delay of an hour, a test can so
// choose the moment at which a job ends.
func (j *Jobs) FastForward() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for timer := range j.pending {
		if timer.Stop() {
			timer.Reset(0)
		}
	}
}

// Wait returns when no job is left, counting those that other jobs start. The caller
// must not hold the engine's lock.
func (j *Jobs) Wait() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for len(j.pending) > 0 {
		j.idle.Wait()
	}
}

func (j *Jobs) stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stopped = true
	for timer := range j.pending {
		timer.Stop()
	}
	clear(j.pending)
	j.idle.Broadcast()
}
