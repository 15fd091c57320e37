package ovirt

import "cmp"

// backupCollection serves a VM's backups. A backup locks the VM's disks until it is finalized. It copies no
// data.
func backupCollection() *collection {
	return &collection{
		kind: backups, add: startBackup, access: writesNeed("backup_disk"),
		actions: map[string]action{"finalize": {"stop", "backup_disk", finalizeBackup}},
	}
}

func checkNoBackup(vm *object) error {
	return conflictIf(len(having(vm.list(backups), "phase", "initializing", "ready", "finalizing")) > 0, lockedByBackup)
}

func startBackup(c *call, vm *object) (*object, error) {
	images := ownImages(vm)
	if listed := c.body.column("disks.disk", "id"); len(listed) > 0 {
		images = having(images, "id", listed...)
	}
	if err := cmp.Or(checkNoSnapshotWork(vm), checkVMStatus(vm, "up", "down", "paused")); err != nil {
		return nil, err
	}
	for _, disk := range images {
		disk.lock(lockedByBackup)
		disk.update(doc{"status": "locked"})
	}
	backup := vm.create(backups, build(doc{"phase": "initializing", "creation_date": now(), "disks.disk": refs(images)}))
	c.jobStep(c.taskTime(), func() {
		if backup.is("phase", "initializing") {
			backup.update(doc{"phase": "ready"})
		}
	})
	return backup, nil
}

func finalizeBackup(c *call, backup *object) error {
	if !backup.is("phase", "initializing", "ready") {
		return conflict("The backup has already ended.")
	}
	backup.update(doc{"phase": "finalizing"})
	c.jobStep(c.taskTime(), func() {
		for _, disk := range c.findAll(disks, backup.docs("disks.disk")) {
			disk.unlock()
			disk.update(doc{"status": "ok"})
		}
		backup.update(doc{"phase": "succeeded"})
	})
	return nil
}
