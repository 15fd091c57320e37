package proxmox

// abandonClone frees the id of a failed clone, and returns the task's error.
func (t *task) abandonClone(clone *guest, cause error) error {
	t.removeGuest(clone)
	return failf("clone failed: %v", cause)
}

// finishClone sets the configuration and the node of a clone after its volumes have been created.
func (t *task) finishClone(source, clone *guest, config values, target *node) {
	clone.config = config
	clone.node = target
	for _, hook := range cloneHooks {
		hook(t.cluster, source, clone)
	}
	t.leaseAddresses(clone)
	t.finishCreation(clone)
}
