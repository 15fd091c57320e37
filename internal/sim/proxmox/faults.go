package proxmox

import "time"

// AllGuests is the id under which SetBehaviour sets the default for guests without a Behaviour of their own.
const AllGuests = 0

// Behaviour describes how a guest misbehaves. The zero value is a guest that works normally.
type Behaviour struct {
	// IgnoresACPI makes a shutdown run into its timeout.
	IgnoresACPI bool
	// SilentAgent makes the guest agent never respond.
	SilentAgent bool
	// AgentDelay is the time from boot until the agent responds. Zero means one task time.
	AgentDelay time.Duration
	// StartError, if set, is the error message of every start.
	StartError string
	// KeepsDevices makes unplugging a NIC or a VirtIO disk fail.
	KeepsDevices bool
	// GuestBridge names a bridge inside a VM that has the first NIC's addresses, and a MAC of its own.
	GuestBridge string
	// CleanupDelay is the time from a VM's shutdown or stop until the node cleans up after it. If the VM is
	// started in between, the clean-up holds its lock for 30 s.
	// Zero means that the clean-up always runs before the next start.
	CleanupDelay time.Duration
}

func (c *cluster) behaviourOf(g *guest) Behaviour {
	if own, ok := c.behaviours[g.id]; ok {
		return own
	}
	return c.behaviours[AllGuests]
}

// SetBehaviour sets the behaviour of one guest, which need not exist yet, or of AllGuests.
func (s *Simulator) SetBehaviour(vmid int, behaviour Behaviour) {
	defer s.cluster.lock()()
	s.cluster.behaviours[vmid] = behaviour
}

// FailTask makes the next task of a type, such as "qmcreate", fail with the message instead of doing its work.
func (s *Simulator) FailTask(taskType, message string) {
	defer s.cluster.lock()()
	s.cluster.tasks.faults = append(s.cluster.tasks.faults, taskFault{kind: taskType, failure: message})
}

// WarnTask makes the next task of a type log a warning, and so end in "WARNINGS: 1".
func (s *Simulator) WarnTask(taskType, message string) {
	defer s.cluster.lock()()
	s.cluster.tasks.faults = append(s.cluster.tasks.faults, taskFault{kind: taskType, warning: message})
}

// FailWorkerStart makes the next request for a task of that type fail with "got no worker upid". The task
// does nothing, but what the request did before it stays: a create leaves a guest with "lock: create".
func (s *Simulator) FailWorkerStart(taskType string) {
	defer s.cluster.lock()()
	s.cluster.tasks.faults = append(s.cluster.tasks.faults, taskFault{kind: taskType, noWorker: true})
}

// ExpireTickets invalidates every login by password. API tokens stay valid.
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

// SetNodeJustDown simulates the first seconds after a node fails. Calls for the node fail with status 595,
// while listings still show it online and its guests unchanged. Any call of SetNodeDown ends this state.
func (s *Simulator) SetNodeJustDown(nodeName string) {
	defer s.cluster.lock()()
	n := mustFind(s.cluster.nodeNamed(nodeName), nodeName)
	n.down, n.downUnnoticed = true, true
}

// LockGuest puts a lock such as "backup" in a guest's configuration. The lock is removed after d. If d is zero,
// it stays until the returned function is called.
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
