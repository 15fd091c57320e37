package ovirt

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
)

const snapshotPermit = "manipulate_vm_snapshots"

// snapshotCollection serves a VM's snapshots. A snapshot has the hidden fields _settings, _nics and _disks (each
// a disk with its _attachment).
func snapshotCollection() *collection {
	kept := func(k *kind, path string) func(*call, *object) []*object {
		return func(_ *call, snapshot *object) []*object {
			var list []*object
			for _, d := range snapshot.docs(path) {
				if k != disks || snapshot.engine.find(disks, d.str("id")) != nil {
					list = append(list, snapshot.transient(k, d.str("id"), d.clone()))
				}
			}
			return list
		}
	}
	return &collection{
		kind:     snapshots,
		add:      addSnapshot,
		remove:   removeSnapshot,
		jobs:     true,
		access:   writesNeed(snapshotPermit),
		actions:  map[string]action{"restore": {"revert to", snapshotPermit, restoreSnapshot}},
		children: []*collection{{kind: disks, list: kept(disks, "_disks")}, {kind: nics, list: kept(nics, "_nics")}},
		view: func(c *call, snapshot *object, d doc) {
			if settings := d.sub("_settings"); settings != nil {
				viewSettings(c, snapshot, settings)
				c.model.shapeOf(vms).dropUnsupported(settings)
				d["vm"] = settings.with(snapshot.parent.ref())
			}
		},
	}
}

func activeSnapshot() doc {
	return build(doc{
		"description": "Active VM", "date": now(), "persist_memorystate": false, "snapshot_status": "ok",
		"snapshot_type": "active",
	})
}

func takenSnapshots(vm *object) []*object {
	return having(vm.list(snapshots), "snapshot_type", "regular")
}

func checkNotInPreview(vm *object) error {
	return conflictIf(len(having(vm.list(snapshots), "snapshot_status", "in_preview")) > 0, "VM is previewing a Snapshot.")
}

func checkNoSnapshotWork(vm *object) error {
	return cmp.Or(
		vm.checkCanLock(),
		checkNotImageLocked(vm),
		checkNoBackup(vm),
		conflictIf(len(having(vm.list(snapshots), "snapshot_status", "locked")) > 0, lockedBySnapshot),
		checkNotLocked(disksOf(vm)),
		checkDomainsActive(disksOf(vm)),
	)
}

// captureSnapshot records a VM as it is now, with these of its disks.
func captureSnapshot(vm *object, images []*object) doc {
	saved := make([]doc, len(images))
	for i, disk := range images {
		saved[i] = disk.clone().with(doc{"_attachment": vm.child(diskAttachments, disk.id).doc})
	}
	return build(doc{
		"date": now(), "snapshot_type": "regular", "snapshot_status": "locked", "persist_memorystate": false,
		"_settings": vm.clone().drop(runtimeFields...), "_nics": contents(vm.list(nics)), "_disks": saved,
	})
}

func addSnapshot(c *call, vm *object) (*object, error) {
	images := ownImages(vm)
	if c.body.has("disk_attachments") {
		ids := c.body.column("disk_attachments.disk_attachment", "disk.id")
		images = having(images, "id", ids...)
		if len(images) < len(ids) {
			return nil, badRequest("A listed disk is not an image of the VM.")
		}
	}
	err := cmp.Or(
		c.require("description"),
		checkNoSnapshotWork(vm),
		checkNotInPreview(vm),
		checkVMStatus(vm, "up", "down", "paused", "powering_up"),
		conflictIf(vm.has("host") && vm.isTrue("stateless"), "The VM is running as stateless."),
		conflictIf(vm.isTrue("tpm_enabled") && !c.body.isFalse("persist_memorystate"), "VM has a TPM device attached."),
	)
	if err != nil {
		return nil, err
	}
	c.storageTasks = len(images) > 0
	snapshot := vm.create(snapshots, captureSnapshot(vm, images).with(doc{
		"description":         c.body.str("description"),
		"persist_memorystate": vm.has("host") && !c.body.isFalse("persist_memorystate"),
	}))
	release := lockImages(vm, images, "Snapshot is currently being created for VM "+vm.name()+".")
	c.background(CreateSnapshot, vm, func(succeeded bool) {
		release()
		snapshot.update(doc{"snapshot_status": "ok"})
		if !succeeded {
			snapshot.remove()
			return
		}
		for _, disk := range images {
			disk.update(doc{"format": "cow", "sparse": true, "image_id": uuid.NewString()})
		}
	})
	return snapshot, nil
}

// lockImages locks a VM and some of its disks.
func lockImages(vm *object, images []*object, holder string) (release func()) {
	held := releaser{vm.lock(holder)}
	for _, disk := range images {
		held = append(held, lockDisk(disk, holder))
	}
	return held.release
}

func removeSnapshot(c *call, snapshot *object) error {
	vm := snapshot.parent
	err := cmp.Or(
		badRequestIf(!snapshot.is("snapshot_type", "regular"), "This type of Snapshot cannot be removed."),
		checkNoSnapshotWork(vm),
		checkNotInPreview(vm),
		checkNoSnapshotAttached(vm),
		conflictIf(!vm.is("status", "down", "up", "paused"), "The VM must be Down, Up or Paused."),
	)
	if err != nil {
		return err
	}
	snapshot.update(doc{"snapshot_status": "locked"})
	var held releaser
	for _, disk := range c.findAll(disks, snapshot.docs("_disks")) {
		held = append(held, lockDisk(disk, lockedBySnapshot))
	}
	c.background(RemoveSnapshot, vm, func(succeeded bool) {
		held.release()
		snapshot.update(doc{"snapshot_status": "ok"})
		if succeeded {
			mergeSnapshot(snapshot)
		}
	})
	return nil
}

// mergeSnapshot removes a snapshot. A disk's layers merge into the lower one, whose format stays.
func mergeSnapshot(snapshot *object) {
	later := filter(takenSnapshots(snapshot.parent), func(other *object) bool { return other.serial > snapshot.serial })
	for _, saved := range snapshot.docs("_disks") {
		layers := []doc{}
		for _, other := range later {
			isSameDisk := func(d doc) bool { return d.is("id", saved.str("id")) }
			layers = append(layers, filter(other.docs("_disks"), isSameDisk)...)
		}
		if disk := snapshot.engine.find(disks, saved.str("id")); disk != nil {
			append(layers, disk.doc)[0].copyFrom(saved, "format", "sparse", "image_id")
			convertFor(disk.doc, domainsOf(disk)[0])
		}
	}
	snapshot.remove()
}

// copiesIn keeps the planned copies whose disks a snapshot has, at the size they had then.
func copiesIn(snapshot *object, copies []diskCopy) []diskCopy {
	return filter(copies, func(planned diskCopy) bool {
		i := slices.Index(snapshot.column("_disks", "id"), planned.source.id)
		if i >= 0 {
			planned.disk.copyFrom(snapshot.docs("_disks")[i], "provisioned_size")
		}
		return i >= 0
	})
}

func addVMFromSnapshot(c *call) (*object, error) {
	if err := c.require("name"); err != nil {
		return nil, err
	}
	id := c.body.column("snapshots.snapshot", "id")[0]
	snapshot := c.find(snapshots, id)
	if snapshot == nil || !snapshot.has("_settings") {
		return nil, entityNotFound(id)
	}
	vm, target := snapshot.parent, snapshot.parent.only("cluster")
	copies, err := planCopies(vm, c.body.docs("disk_attachments.disk_attachment"))
	err = cmp.Or(err, c.authorize("create_vm", vm), c.link(target, "cluster", clusters), checkNoSnapshotWork(vm))
	if err != nil {
		return nil, err
	}
	cluster := cmp.Or(c.find(clusters, target.str("cluster.id")), vm.linked("cluster", clusters))
	return c.createVM(snapshot.sub("_settings").clone(), cluster, c.copyOf(vm, copiesIn(snapshot, copies), vm.list(nics)))
}
