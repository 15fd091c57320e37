package server

import (
	"slices"
	"sync"
)

// EventKind names something that an engine did to an object.
type EventKind string

// The kinds of event. A reboot is a Stopped and a Started.
const (
	Created  EventKind = "created"
	Deleted  EventKind = "deleted"
	Detached EventKind = "detached"
	Moved    EventKind = "moved"
	// Overwritten is a guest's settings or a disk's data going back to a snapshot or a backup.
	Overwritten EventKind = "overwritten"
	Stopped     EventKind = "stopped"
	PoweredOff  EventKind = "powered off"
	Started     EventKind = "started"
)

// Event is one such action, recorded where the simulator's state changes, whichever request led to it.
type Event struct {
	Kind EventKind
	// Object is "guest", "disk", "nic" or "snapshot". A disk is any volume or stored file.
	Object string
	// ID is the object's id. On oVirt it is a UUID. On Proxmox VE it is a guest's number ("100"),
	// a volume id ("local-lvm:vm-100-disk-0"), or a guest's number with a slot or a snapshot's
	// name ("100/net1").
	ID string
	// Guest is the id of the guest that had the object, if any.
	Guest string
}

// Events is a simulator's journal, which tests compare with the effects of a plan.
// The zero value is ready.
type Events struct {
	mu  sync.Mutex
	all []Event
	// byTest has the positions of the events that the test itself caused.
	byTest map[int]bool
	// testCalls counts the test's calls that are in progress.
	testCalls int
}

// Record adds an event.
func (e *Events) Record(event Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.testCalls > 0 {
		e.byTest[len(e.all)] = true
	}
	e.all = append(e.all, event)
}

// All returns the events so far, oldest first.
func (e *Events) All() []Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.all)
}

// Reset empties the journal.
func (e *Events) Reset() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.all = nil
	clear(e.byTest)
}

// BeginTestCall attributes the events from now until end is called to the test, which is acting as
// an administrator.
func (e *Events) BeginTestCall() (end func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byTest == nil {
		e.byTest = map[int]bool{}
	}
	e.testCalls++
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.testCalls--
	}
}

// ByClientsSince returns the events from a position on, without the test's own. It keeps every
// creation, since a client's background work may make an object during a call of the test.
func (e *Events) ByClientsSince(position int) []Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	var events []Event
	for i := position; i < len(e.all); i++ {
		if !e.byTest[i] || e.all[i].Kind == Created {
			events = append(events, e.all[i])
		}
	}
	return events
}
