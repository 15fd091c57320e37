package ovirt

import (
	"cmp"
	"slices"
)

// checkSnapshotOf checks that a snapshot of a disk can be attached, as a backup appliance does with another VM's
// disk. The attachment has the id of that disk, and only the simulator's own field _snapshot distinguishes it
// from an ordinary one.
func checkSnapshotOf(disk *object, snapshotID string) error {
	snapshot := disk.engine.find(snapshots, snapshotID)
	if snapshot == nil || !slices.Contains(snapshot.column("_disks", "id"), disk.id) {
		return badRequest("The specified disk does not exist.")
	}
	return conflictIf(!snapshot.is("snapshot_status", "ok"), lockedBySnapshot)
}

func checkNoSnapshotAttached(vm *object) error {
	var err error
	for _, disk := range ownImages(vm) {
		appliances := parents(filter(attachmentsOf(disk), func(a *object) bool { return a.has("_snapshot") }))
		err = cmp.Or(
			err,
			conflictIf(len(appliances) > 0,
				"The following VM's disks snapshots are attached to other VMs: %s, %s", disk.name(), listNames(appliances)),
		)
	}
	return err
}
