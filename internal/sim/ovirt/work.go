package ovirt

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"time"
)

// Work is a kind of engine work that a test can make fail with FailNext.
type Work struct {
	// action completes "Failed to ..." in the event for a failure.
	action string
	// done and failed are event codes. Zero means that there is no event.
	done, failed int
}

// The work that can fail after its request was accepted.
var (
	CreateVM        = Work{"complete creation of VM", 53, 60}
	StartVM         = Work{"run VM", 32, 54}
	ShutDownVM      = Work{"shut down VM", 0, 74}
	SuspendVM       = Work{"suspend VM", 503, 502}
	MigrateVM       = Work{"migrate VM", 63, 65}
	HotPlugCPU      = Work{"hot set the number of CPUs of VM", 2033, 2034}
	HotPlugMemory   = Work{"hot set the memory of VM", 2039, 2040}
	HotPlugDisk     = Work{"plug disk", 2000, 2001}
	AddDisk         = Work{"add disk", 97, 98}
	UpdateDisk      = Work{"update disk", 88, 370}
	MoveDisk        = Work{"move or copy disk", 2010, 2011}
	RemoveDisk      = Work{"remove disk", 2014, 2016}
	VerifyImage     = Work{"verify the image uploaded to disk", 1032, 1034}
	CreateSnapshot  = Work{"complete creation of a snapshot of VM", 68, 69}
	RemoveSnapshot  = Work{"delete a snapshot of VM", 356, 357}
	PreviewSnapshot = Work{"preview a snapshot of VM", 71, 99}
	CommitSnapshot  = Work{"commit the previewed snapshot of VM", 95, 0}
	UndoSnapshot    = Work{"undo the preview of a snapshot of VM", 651, 0}
	CreateTemplate  = Work{"complete creation of template", 51, 52}
	RemoveTemplate  = Work{"remove template", 251, 252}
	InstallHost     = Work{"install host", 504, 505}
	ActivateHost    = Work{"activate host", 13, 19}
	DeactivateHost  = Work{"switch to maintenance the host", 15, 17}
	SetupNetworks   = Work{"configure the networks of host", 1146, 1147}
	ActivateDomain  = Work{"activate storage domain", 966, 967}
	MaintainDomain  = Work{"deactivate storage domain", 968, 969}
)

var severities = []string{"normal", "warning", "error", "alert"}

// These limit how long jobs and events are kept. Events are limited by number, to bound memory.
const (
	jobLifetime = 10 * time.Minute
	keptEvents  = 50_000
)

// command runs a write, with a job if the engine creates one for it. A refused command leaves a failed job.
func (c *call) command(operation string, hasJob bool, run func() error) error {
	if hasJob {
		c.startJob(operation)
	}
	c.openJobParts++
	err := run()
	c.endJobPart(err == nil)
	return withOperation(operation, err)
}

func (c *call) startJob(description string) {
	if c.seeding {
		return
	}
	c.job = c.root.create(jobs, build(doc{
		"description": description, "status": "started", "auto_cleared": true, "external": false,
		"start_time": now(), "last_updated": now(), "owner": c.user.ref(), "_correlation_id": c.correlation,
	}))
	expiry := now() - timestamp(jobLifetime.Milliseconds())
	for len(c.endedJobs) > 0 && fieldAs[timestamp](c.endedJobs[0].doc, "end_time") < expiry {
		c.endedJobs[0].remove()
		c.endedJobs = c.endedJobs[1:]
	}
}

func (c *call) endJobPart(succeeded bool) {
	c.openJobParts--
	if c.job == nil {
		return
	}
	if !succeeded {
		c.job.update(doc{"_outcome": "failed"})
	}
	if c.openJobParts == 0 {
		c.job.update(doc{"status": cmp.Or(c.job.str("_outcome"), "finished"), "end_time": now(), "last_updated": now()})
		c.endedJobs = append(c.endedJobs, c.job)
		c.jobEnded.Broadcast()
	}
}

// awaitJob waits until the call's background work has ended. Other requests are served meanwhile.
func (c *call) awaitJob() {
	for c.openJobParts > 0 && !c.closed {
		c.jobEnded.Wait()
	}
}

func (e *engine) taskTime() time.Duration { return e.server.Jobs.TaskTime() }

// waitingStep is background work that has not run yet.
type waitingStep struct {
	due time.Time
	run func()
}

// after runs a step under the engine's lock once d has passed. Steps run in the order in which they are due,
// whichever of their timers gets the lock first.
func (e *engine) after(d time.Duration, step func()) {
	if e.seeding {
		e.seedSteps = append(e.seedSteps, step)
		return
	}
	due := time.Now().Add(d)
	position := sort.Search(len(e.waiting), func(i int) bool { return e.waiting[i].due.After(due) })
	e.waiting = slices.Insert(e.waiting, position, waitingStep{due, step})
	e.server.Jobs.After(d, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		next := e.waiting[0]
		e.waiting = e.waiting[1:]
		next.run()
	})
}

// jobStep is like after, but keeps the call's job open until the step has run.
func (c *call) jobStep(d time.Duration, step func()) {
	c.openJobParts++
	c.after(d, func() {
		step()
		c.endJobPart(true)
	})
}

// background finishes work one task time from now, and tells end whether it succeeded.
func (c *call) background(w Work, subject *object, end func(succeeded bool)) {
	c.jobStep(c.taskTime(), func() { end(c.attempt(w, subject)) })
}

// attempt reports whether work succeeds, and records that in an event and in the job.
func (c *call) attempt(w Work, subject *object) bool {
	reasons := c.failures[w]
	if len(reasons) == 0 {
		c.logEvent(w.done, "normal", subject, "The request to %s %s has completed.", w.action, subject.name())
		return true
	}
	c.failures[w] = reasons[1:]
	c.fail(w, subject, reasons[0])
	return false
}

// fail records a failure in an event and in the job.
func (c *call) fail(w Work, subject *object, reason string) {
	c.logFailure(w, subject, reason)
	if c.job != nil {
		c.job.update(doc{"_outcome": "failed"})
	}
}

func (c *call) logFailure(w Work, subject *object, reason string) {
	c.logEvent(w.failed, "error", subject, "Failed to %s %s: %s", w.action, subject.name(), reason)
}

// logEvent writes an event about an object.
func (c *call) logEvent(code int, severity string, subject *object, format string, args ...any) {
	if code == 0 || c.seeding {
		return
	}
	c.lastEvent++
	event := build(doc{
		"id": c.lastEvent, "index": c.lastEvent, "code": code, "severity": severity, "time": now(),
		"description": fmt.Sprintf(format, args...), "correlation_id": c.correlation,
		"origin": "oVirt", "custom_id": -1, "flood_rate": 0, "user": c.user.ref(), "_subject": subject.id,
	})
	if subject.kind == disks {
		subject = cmp.Or(first(vmsOf(subject)), subject)
	}
	if c.model.shapeOf(events).fields[subject.kind.element].link {
		event.set(subject.kind.element, subject.ref().with(doc{"name": subject.name()}))
	}
	c.root.create(events, event)
	if oldest := c.root.child(events, strconv.Itoa(c.lastEvent-keptEvents)); oldest != nil {
		oldest.remove()
	}
}

func jobCollection() *collection {
	return &collection{
		kind:     jobs,
		search:   searchFields{"correlation_id": valueAt("_correlation_id")},
		access:   access{public: true, adminOnlyList: true},
		children: []*collection{{kind: steps, list: stepsOf}},
	}
}

func stepsOf(_ *call, job *object) []*object {
	step := job.only("status", "start_time", "end_time", "external").with(doc{
		"description": "Executing", "type": "executing", "number": 0,
	})
	return []*object{job.transient(steps, job.id, step)}
}

func eventCollection() *collection {
	return &collection{kind: events, search: searchFields{
		"correlation_id": valueAt("correlation_id"), "severity": valueAt("severity"), "type": valueAt("code"),
		"message": valueAt("description"), "time": valueAt("index"),
		"event_vm": valueAt("vm.name"), "vm.name": valueAt("vm.name"), "vm.id": valueAt("vm.id"),
		"event_host": valueAt("host.name"), "host.name": valueAt("host.name"),
		"event_template": valueAt("template.name"), "event_storage": valueAt("storage_domain.name"),
	}}
}
