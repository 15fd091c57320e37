package proxmox

import "time"

// cleanupWait is how long the node's clean-up waits, holding the VM's lock, for a VM that it finds running.
const cleanupWait = 30 * time.Second

// scheduleCleanup runs "qm cleanup" a little after a VM has gone down, if its behaviour has such a delay.
func (c *cluster) scheduleCleanup(g *guest) {
	delay := c.behaviourOf(g).CleanupDelay
	if delay == 0 || g.running {
		return
	}
	c.runAfter(delay, func() {
		if !g.running {
			return
		}
		g.blockedCleanups++
		// This runs in a plain goroutine instead of a job, so that WaitIdle does not wait for it.
		go func() {
			defer c.lock()()
			// A clean-up that gets no lock gives up.
			_ = c.withGuestLock(qemu, g.id, time.Minute, func() error {
				c.sleep(cleanupWait, nil)
				return nil
			})
		}()
	})
}
