package ovirt

import "slices"

// These are the messages for a request that meets a lock. The lock's holder chooses the message.
const (
	lockedObject     = "Related operation is currently in progress. Please try again later."
	lockedVM         = "VM is locked. Please try again in a few minutes."
	lockedDisk       = "Disk is locked. Please try again later."
	lockedTemplate   = "The Template is locked (temporarily)."
	lockedBySnapshot = "The VM is performing an operation on a Snapshot. Please try again when it has ended."
	lockedByBackup   = "The VM is during a backup operation."
)

// locks holds an object's in-memory locks. The API does not show them, and a request that meets one fails at
// once. Locks that last only as long as a request are not modelled, since requests are served one at a time.
type locks struct {
	exclusive string
	shared    []string
}

// lock takes the exclusive lock.
func (l *locks) lock(holder string) (release func()) {
	l.exclusive = holder
	return l.unlock
}

func (l *locks) unlock() { l.exclusive = "" }

// share takes a shared lock.
func (l *locks) share(holder string) (release func()) {
	l.shared = append(l.shared, holder)
	return func() {
		i := slices.Index(l.shared, holder)
		l.shared = slices.Delete(l.shared, i, i+1)
	}
}

// checkCanShare returns an error if a shared lock cannot be taken.
func (l *locks) checkCanShare() error { return conflictIf(l.exclusive != "", "%s", l.exclusive) }

// checkCanLock returns an error if the exclusive lock cannot be taken.
func (l *locks) checkCanLock() error {
	if len(l.shared) > 0 {
		return conflict("%s", l.shared[0])
	}
	return l.checkCanShare()
}

// releaser joins several releases into one.
type releaser []func()

func (r releaser) release() {
	for _, release := range r {
		release()
	}
}
