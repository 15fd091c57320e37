package proxmox

// abandonClone frees the id of a clone that could not be made, and gives the task's error.
func (t *task) abandonClone(clone *guest, cause error) error {
	t.removeGuest(clone)
	return failf("clone failed: %v", cause)
}

// finishClone gives a clone whose volumes are made its configuration and its node.
func (t *task) finishClone(source, clone *guest, config values, target *node) {
	clone.config, clone.node = config, target
	for _, copyOver := range cloneHooks {
		copyOver(t.cluster, source, clone)
	}
	t.leaseAddresses(clone)
	t.finishCreation(clone)
}
