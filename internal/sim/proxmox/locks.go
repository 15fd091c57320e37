package proxmox

import (
	"fmt"
	"time"
)

// How long the engine waits for a guest's file lock.
const (
	lockPatience    = 10 * time.Second
	reservePatience = 5 * time.Second
	clonePatience   = time.Second
)

// fileLock is a lock file that has holders.
type fileLock struct {
	holders int
	shared  bool
	freed   chan struct{}
}

// withGuestLock runs body holding the guest's file lock, or fails when patience runs out.
func (c *cluster) withGuestLock(kind *guestKind, id int, patience time.Duration, body func() error) error {
	return c.withFileLock(kind.lockPath(id), false, patience, body)
}

func (k *guestKind) lockPath(id int) string { return fmt.Sprintf(k.lockFile, id) }

func (c *cluster) withFileLock(path string, shared bool, patience time.Duration, body func() error) error {
	deadline := time.Now().Add(patience)
	held := c.fileLocks[path]
	for held != nil && (!shared || !held.shared) {
		if c.sleep(time.Until(deadline), held.freed) || c.life.Err() != nil {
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
		if held.holders--; held.holders == 0 {
			delete(c.fileLocks, path)
			close(held.freed)
		}
	}()
	return body()
}
