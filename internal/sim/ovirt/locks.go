package ovirt

import "slices"

// What a request is told when it meets a lock. The text is that of the lock's holder.
const (
	lockedObject     = "Related operation is currently in progress. Please try again later."
	lockedVM         = "VM is locked. Please try again in a few minutes."
	lockedDisk       = "Disk is locked. Please try again later."
	lockedTemplate   = "The Template is locked (temporarily)."
	lockedBySnapshot = "The VM is performing an operation on a Snapshot. Please try again when it has ended."
	lockedByBackup   = "The VM is during a backup operation."
)

// locks are an object's in-memory locks. The API does not show them, and a request that
// meets one fails at once. Locks that end with their request's answer need no modelling,
// since requests are served one at a time.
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

// checkCanShare refuses a request that needs a shared lock.
func (l *locks) checkCanShare() error { return conflictIf(l.exclusive != "", "%s", l.exclusive) }

// checkCanLock refuses a request that needs the exclusive lock.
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
