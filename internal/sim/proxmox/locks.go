package proxmox

import (
	"fmt"
	"time"
)

// These are the times that the engine waits for a guest's file lock.
const (
	lockTimeout        = 10 * time.Second
	reserveLockTimeout = 5 * time.Second
	shortLockTimeout   = time.Second
)

// fileLock is a lock file that is currently held.
type fileLock struct {
	holders int
	shared  bool
	freed   chan struct{}
}

// withGuestLock runs body with the guest's file lock held. It fails if it cannot get the lock within the timeout.
func (c *cluster) withGuestLock(kind *guestKind, id int, timeout time.Duration, body func() error) error {
	return c.withFileLock(kind.lockPath(id), false, timeout, body)
}

func (k *guestKind) lockPath(id int) string { return fmt.Sprintf(k.lockFile, id) }

func (c *cluster) withFileLock(path string, shared bool, timeout time.Duration, body func() error) error {
	deadline := time.Now().Add(timeout)
	held := c.fileLocks[path]
	for held != nil && (!shared || !held.shared) {
		if c.sleep(time.Until(deadline), held.freed) || c.ctx.Err() != nil {
			return failf("can't lock file '%s' - got timeout", path)
		}
		held = c.fileLocks[path]
	}
	if held == nil {
		held = &fileLock{shared: shared, freed: make(chan struct{})}
		c.fileLocks[path] = held
	}
	held.holders++
	defer func() {
		held.holders--
		if held.holders == 0 {
			delete(c.fileLocks, path)
			close(held.freed)
		}
	}()
	return body()
}
