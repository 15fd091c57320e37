package proxmox

import "time"

// AllGuests stands for every guest that has no Behaviour of its own.
const AllGuests = 0

// Behaviour is how a guest departs from one that simply works.
type Behaviour struct {
	// IgnoresACPI makes a shutdown run into its timeout.
	IgnoresACPI bool
	// SilentAgent keeps the guest agent from ever answering.
	SilentAgent bool
	// AgentDelay is the time from boot to the agent's first answer. Zero means one task time.
	AgentDelay time.Duration
	// StartError, if set, is what every start fails with.
	StartError string
	// KeepsDevices makes unplugging a NIC or a VirtIO disk fail.
	KeepsDevices bool
	// GuestBridge names a bridge inside a VM that has the first NIC's addresses, and a MAC of its own.
	GuestBridge string
	// CleanupDelay is how long after a VM's shutdown or stop the node cleans up after it. A VM that was
	// started in between has its lock held for 30 s. Zero means that the clean-up always comes first.
	CleanupDelay time.Duration
}

func (c *cluster) behaviourOf(g *guest) Behaviour {
	if own, ok := c.behaviours[g.id]; ok {
		return own
	}
	return c.behaviours[AllGuests]
}

// SetBehaviour applies to the guest with that id, which need not exist yet, or to AllGuests.
func (s *Simulator) SetBehaviour(vmid int, behaviour Behaviour) {
	defer s.cluster.lock()()
	s.cluster.behaviours[vmid] = behaviour
}

// FailTask makes the next task of a type such as "qmcreate" end in that error, its work undone.
func (s *Simulator) FailTask(taskType, message string) {
	defer s.cluster.lock()()
	s.cluster.tasks.mishaps = append(s.cluster.tasks.mishaps, mishap{kind: taskType, failure: message})
}

// WarnTask makes the next task of a type log a warning, and so end in "WARNINGS: 1".
func (s *Simulator) WarnTask(taskType, message string) {
	defer s.cluster.lock()()
	s.cluster.tasks.mishaps = append(s.cluster.tasks.mishaps, mishap{kind: taskType, warning: message})
}

// FailWorkerStart makes the next request for a task of that type fail with "got no worker upid". The task
// does nothing, but what the request did before it stays: a create leaves a guest with "lock: create".
func (s *Simulator) FailWorkerStart(taskType string) {
	defer s.cluster.lock()()
	s.cluster.tasks.mishaps = append(s.cluster.tasks.mishaps, mishap{kind: taskType, noWorker: true})
}

// ExpireTickets ends every login by password. Tokens stay good.
func (s *Simulator) ExpireTickets() {
	defer s.cluster.lock()()
	clear(s.cluster.access.tickets)
}

// SetNodeDown makes calls for a node fail with status 595, and its guests' status unknown.
func (s *Simulator) SetNodeDown(nodeName string, down bool) {
	defer s.cluster.lock()()
	n := mustFind(s.cluster.nodeNamed(nodeName), nodeName)
	n.down, n.downUnnoticed = down, false
}

// SetNodeJustDown is a node in the first seconds after it fails: calls for it fail with status 595, while
// listings still show it online and its guests as they were. SetNodeDown ends that, either way.
func (s *Simulator) SetNodeJustDown(nodeName string) {
	defer s.cluster.lock()()
	n := mustFind(s.cluster.nodeNamed(nodeName), nodeName)
	n.down, n.downUnnoticed = true, true
}

// LockGuest puts a lock such as "backup" in a guest's configuration. It goes after d, or
// if d is zero when the function that is returned is called.
func (s *Simulator) LockGuest(vmid int, lock string, d time.Duration) (unlock func()) {
	c := s.cluster
	defer c.lock()()
	g := mustFind(c.guests[vmid], vmid)
	g.config["lock"] = lock
	unlock = func() {
		defer c.lock()()
		if g.config["lock"] == lock {
			delete(g.config, "lock")
		}
	}
	if d > 0 {
		c.jobs.After(d, unlock)
	}
	return unlock
}
