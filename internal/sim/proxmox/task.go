package proxmox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// task is a worker that a request started.
type task struct {
	*request
	upid, kind, id string
	pid            int
	started, ended time.Time
	log            []string
	warnings       int
	// exitStatus is empty while the task runs.
	exitStatus string

	// failure is the task's error. While the task runs, it is the error that a test injected, if any.
	failure   error
	aborted   <-chan struct{}
	interrupt context.CancelFunc
	done      chan struct{}
}

type taskList struct {
	byUPID  map[string]*task
	inOrder []*task
	faults  []taskFault
}

// taskFault is a fault that a test injected into the next task of a type.
type taskFault struct {
	kind, failure, warning string
	// noWorker fails the request itself, and the task never runs.
	noWorker bool
}

// forkTask starts a task that waits one task time and then runs body. It returns the task's id.
func (r *request) forkTask(kind, id string, body func(t *task) error) string {
	return r.spawnTask(kind, id, func(t *task) error {
		if err := t.simulateWork(); err != nil {
			return err
		}
		return body(t)
	}).upid
}

// forkGuestTask starts a task that holds a guest's file lock throughout. It looks the guest
// up itself, so a missing one fails the task and not the request.
func (r *request) forkGuestTask(kind string, guests *guestKind, body func(t *task, g *guest) error) string {
	id := r.params.number("vmid")
	return r.spawnTask(kind, strconv.Itoa(id), func(t *task) error {
		return t.withGuestLock(guests, id, lockTimeout, func() error {
			if err := t.simulateWork(); err != nil {
				return err
			}
			g, err := t.localGuest(guests)
			if err != nil {
				return err
			}
			return body(t, g)
		})
	}).upid
}

// spawnTask starts a task whose body decides when to call simulateWork.
func (r *request) spawnTask(kind, id string, body func(t *task) error) *task {
	ctx, interrupt := context.WithCancel(r.ctx)
	t := &task{
		request: r, kind: kind, id: id, pid: 1000 + len(r.tasks.inOrder), started: time.Now(),
		aborted: ctx.Done(), interrupt: interrupt, done: make(chan struct{}),
	}
	t.upid = fmt.Sprintf("UPID:%s:%08X:%08X:%08X:%s:%s:%s:",
		r.node.name, t.pid, t.pid, t.started.Unix(), kind, id, r.caller)
	r.tasks.byUPID[t.upid] = t
	t.applyInjectedFault()
	if r.workerError != nil {
		t.finish(r.workerError)
		return t
	}
	r.tasks.inOrder = append(r.tasks.inOrder, t)
	r.runAfter(0, func() { t.finish(body(t)) })
	return t
}

func (t *task) applyInjectedFault() {
	i := slices.IndexFunc(t.tasks.faults, func(m taskFault) bool { return m.kind == t.kind })
	if i < 0 {
		return
	}
	switch fault := t.tasks.faults[i]; {
	case fault.noWorker:
		t.workerError = failf("got no worker upid - start worker failed")
	case fault.failure != "":
		t.failure = failf("%s", fault.failure)
	default:
		t.warnf("%s", fault.warning)
	}
	t.tasks.faults = slices.Delete(t.tasks.faults, i, i+1)
}

// simulateWork waits for one task time. It fails if the task is aborted or a test injected a failure.
func (t *task) simulateWork() error { return firstError(t.pause(t.jobs.TaskTime()), t.failure) }

func (t *task) pause(d time.Duration) error {
	if !t.sleep(d, t.aborted) {
		return failf("received interrupt")
	}
	return nil
}

// logf adds a line to the task's log. It does nothing on a nil task, which represents work done within a request.
func (t *task) logf(format string, args ...any) {
	if t != nil {
		t.log = append(t.log, fmt.Sprintf(format, args...))
	}
}

func (t *task) warnf(format string, args ...any) {
	if t != nil {
		t.warnings++
		t.logf("WARN: "+format, args...)
	}
}

func (t *task) finish(err error) {
	switch {
	case err != nil:
		t.exitStatus = cmp.Or(oneLine(err.Error()), "unknown error")
		t.logf("TASK ERROR: %s", t.exitStatus)
	case t.warnings > 0:
		t.exitStatus = fmt.Sprintf("WARNINGS: %d", t.warnings)
		t.logf("TASK %s", t.exitStatus)
	default:
		t.exitStatus = "OK"
		t.logf("TASK OK")
	}
	t.ended = time.Now()
	t.failure = err
	t.interrupt()
	close(t.done)
}

func (t *task) running() bool { return t.exitStatus == "" }

// respondWithin waits up to the given seconds for a task, as the background_delay and delay parameters ask. It
// returns null if the task ends in time, and the task's id otherwise.
func (r *request) respondWithin(seconds int, t *task, failurePrefix string) (any, error) {
	if seconds > 0 {
		r.sleep(time.Duration(seconds)*time.Second, t.done)
	}
	if t.running() {
		return t.upid, nil
	}
	return nil, prefixError(failurePrefix, t.failure)
}

// await waits for a task if the response is a task ID, and returns the task's error.
func (c *cluster) await(response any) error {
	upid, _ := response.(string)
	t := c.tasks.byUPID[upid]
	if t == nil {
		return nil
	}
	c.sleep(time.Hour, t.done)
	return t.failure
}
