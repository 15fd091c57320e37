package ovirt

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/sim/server"
)

// keptByRestore are the settings that going back to a snapshot leaves as they are.
var keptByRestore = []string{"cluster", "cpu_profile", "template", "_cd", "large_icon", "small_icon", "initialization"}

func previewSnapshot(c *call, vm *object) error {
	if err := c.require("snapshot.id"); err != nil {
		return err
	}
	snapshot := vm.child(snapshots, c.body.str("snapshot.id"))
	if snapshot == nil {
		return errNoSnapshot
	}
	return c.preview(snapshot)
}

var errNoSnapshot = badRequest("Snapshot does not exist.")

func checkCanPreview(snapshot *object) error {
	vm := snapshot.parent
	illegal := having(ownImages(vm), "status", "illegal")
	return cmp.Or(
		badRequestIf(!snapshot.is("snapshot_type", "regular"), "This type of Snapshot cannot be previewed."),
		badRequestIf(!snapshot.has("_settings"), "The Snapshot has no configuration available."),
		checkNoSnapshotWork(vm),
		checkNotInPreview(vm),
		conflictIf(!vm.is("status", "down"), "At least one of the VMs is not down."),
		errIf(len(illegal) > 0, &fault{
			status: http.StatusInternalServerError, reason: operationFailed, refusal: true,
			detail: "The following attached disks are in ILLEGAL status: " + listNames(illegal) + ".",
		}),
	)
}

// preview shows a snapshot in place of the VM, and keeps what it replaces for an undo.
func (c *call) preview(snapshot *object) error {
	if err := checkCanPreview(snapshot); err != nil {
		return err
	}
	vm := snapshot.parent
	wanted := c.chosenDisks(snapshot)
	former := vm.create(snapshots, captureSnapshot(vm, ownImages(vm)).with(doc{
		"description": "Active VM before the preview", "snapshot_type": "preview",
	}))
	c.logEvent(46, "normal", vm, "A preview of a snapshot of VM %s was started.", vm.name())
	c.whileImageLocked(PreviewSnapshot, vm, func(succeeded bool) {
		if !succeeded {
			former.remove()
			return
		}
		former.update(doc{"snapshot_status": "ok"})
		snapshot.update(doc{"snapshot_status": "in_preview", "_previewed_disks": wanted})
		removeAll(having(vm.list(snapshots), "snapshot_type", "active"))
		vm.create(snapshots, activeSnapshot())
		revertTo(snapshot, wanted)
		if snapshot.isTrue("persist_memorystate") && !c.body.isFalse("restore_memory") && c.atLeast(5, 2) {
			vm.update(doc{"status": "suspended"})
		}
	})
	return nil
}

// chosenDisks returns the disks that a preview shows. If the request lists some, those are the only ones, and
// one that is listed with its current image stays as it is.
func (c *call) chosenDisks(snapshot *object) []doc {
	if !c.body.has("disks") {
		return snapshot.docs("_disks")
	}
	var chosen []doc
	for _, listed := range c.body.docs("disks.disk") {
		isListed := func(d doc) bool { return d.is("id", listed.str("id")) }
		if disk := c.find(disks, listed.str("id")); disk != nil && disk.is("image_id", listed.str("image_id")) {
			chosen = append(chosen, build(doc{"id": disk.id, "_current": true}))
		} else {
			chosen = append(chosen, filter(snapshot.docs("_disks"), isListed)...)
		}
	}
	return chosen
}

// whileImageLocked does storage work on all of a VM's images.
func (c *call) whileImageLocked(w Work, vm *object, end func(succeeded bool)) {
	status := vm.status()
	images := ownImages(vm)
	if len(images) == 0 {
		end(c.attempt(w, vm))
		return
	}
	c.storageTasks = true
	release := lockImages(vm, images, lockedBySnapshot)
	vm.update(doc{"status": "image_locked"})
	c.background(w, vm, func(succeeded bool) {
		release()
		vm.update(doc{"status": status})
		end(succeeded)
		c.jobEnded.Broadcast()
	})
}

// revertTo restores a VM's settings and NICs from a snapshot, and gives it these images and no others.
func revertTo(snapshot *object, images []doc) {
	vm := snapshot.parent
	vm.replace(snapshot.sub("_settings").clone().copyFrom(vm.doc, slices.Concat(runtimeFields, keptByRestore)...))
	revertNICs(vm, snapshot.docs("_nics"))
	for _, disk := range ownImages(vm) {
		if !slices.ContainsFunc(images, func(d doc) bool { return d.is("id", disk.id) }) {
			vm.child(diskAttachments, disk.id).remove()
		}
	}
	for _, saved := range images {
		if !saved.isTrue("_current") {
			revertDisk(vm, saved)
		}
	}
}

func revertNICs(vm *object, saved []doc) {
	removeAll(filter(vm.list(nics), func(nic *object) bool {
		return !slices.ContainsFunc(saved, func(d doc) bool { return d.is("id", nic.id) })
	}))
	for _, nic := range saved {
		nic = nic.clone()
		if vm.engine.find(vnicProfiles, nic.str("vnic_profile.id")) == nil {
			nic.drop("vnic_profile")
		}
		isAnothers := func(other *object) bool { return other.parent != vm }
		if slices.ContainsFunc(vm.engine.where(nics, "mac.address", nic.str("mac.address")), isAnothers) {
			nic.set("mac.address", allocateMAC(vm.linked("cluster", clusters)))
		}
		if existing := vm.child(nics, nic.str("id")); existing != nil {
			existing.replace(nic)
		} else {
			vm.create(nics, nic)
		}
	}
}

// revertDisk puts one disk back. Deleting a disk also takes it out of the snapshots, so it does not come back.
func revertDisk(vm *object, saved doc) {
	settings := saved.sub("_attachment").clone()
	disk := vm.engine.find(disks, saved.str("id"))
	if disk == nil {
		return
	}
	disk.replace(disk.copyFrom(saved, "provisioned_size", "name", "alias", "description").
		with(doc{"image_id": uuid.NewString()}))
	attachment := vm.child(diskAttachments, disk.id)
	removeAll(filter(attachmentsOf(disk), func(other *object) bool {
		return other != attachment && !other.has("_snapshot")
	}))
	if attachment != nil {
		attachment.replace(settings)
	} else {
		attach(vm, disk, settings)
	}
}

// findPreview finds the previewed snapshot and the state that it replaced.
func (c *call) findPreview(vm *object) (previewed, former *object, err error) {
	previewed = first(having(vm.list(snapshots), "snapshot_status", "in_preview"))
	former = first(having(vm.list(snapshots), "snapshot_type", "preview"))
	isDown := vm.is("status", "down") || vm.is("status", "suspended") && c.atLeast(5, 2)
	return previewed, former, cmp.Or(
		vm.checkCanLock(),
		errIf(previewed == nil, errNoSnapshot),
		errIf(!isDown, checkVMStatus(vm)),
	)
}

func undoSnapshot(c *call, vm *object) error {
	previewed, former, err := c.findPreview(vm)
	if err != nil {
		return err
	}
	c.logEvent(650, "normal", vm, "The undo of a preview of VM %s was started.", vm.name())
	vm.update(doc{"status": "down"})
	revertTo(former, former.docs("_disks"))
	former.remove()
	previewed.update(doc{"snapshot_status": "ok", "_previewed_disks": nil})
	c.whileImageLocked(UndoSnapshot, vm, func(bool) {})
	return nil
}

func isFloating(disk *object) bool { return len(attachmentsOf(disk)) == 0 }

// commitSnapshot destroys the state from before the preview: the later snapshots, and the disks that the
// preview does not show. The engine reports that as done even if its storage work fails.
func commitSnapshot(c *call, vm *object) error {
	previewed, former, err := c.findPreview(vm)
	if err = cmp.Or(err, checkNoSnapshotAttached(vm)); err != nil {
		return err
	}
	c.logEvent(94, "normal", vm, "The commit of a previewed snapshot of VM %s was started.", vm.name())
	vm.recordEvent(server.Overwritten)
	var keptAsTheyAre []string
	for _, shown := range previewed.docs("_previewed_disks") {
		if shown.isTrue("_current") {
			keptAsTheyAre = append(keptAsTheyAre, shown.str("id"))
		} else if disk := c.find(disks, shown.str("id")); disk != nil {
			disk.recordEvent(server.Overwritten)
		}
	}
	for _, disk := range filter(c.findAll(disks, former.docs("_disks")), isFloating) {
		disk.deletedFrom = vm.id
		disk.remove()
	}
	former.remove()
	for _, later := range filter(takenSnapshots(vm), func(other *object) bool { return other.serial > previewed.serial }) {
		used := filter(later.docs("_disks"), func(d doc) bool { return d.is("id", keptAsTheyAre...) })
		if len(used) == 0 {
			later.remove()
		} else {
			later.update(doc{"_settings": nil, "_disks": used})
		}
	}
	previewed.update(doc{"snapshot_status": "ok", "_previewed_disks": nil})
	c.whileImageLocked(CommitSnapshot, vm, func(succeeded bool) {
		if !succeeded {
			c.logEvent(CommitSnapshot.done, "normal", vm, "The commit of a snapshot of VM %s has completed.", vm.name())
		}
	})
	return nil
}

// restoreSnapshot is a preview and a commit, and waits for both. If the commit is refused, the VM stays in preview.
func restoreSnapshot(c *call, snapshot *object) error {
	vm := snapshot.parent
	awaitUnlocked := func() {
		for vm.is("status", "image_locked") && !vm.removed && !c.closed {
			c.jobEnded.Wait()
		}
		c.storageTasks = false
	}
	if err := c.preview(snapshot); err != nil {
		return err
	}
	awaitUnlocked()
	defer awaitUnlocked()
	return commitSnapshot(c, vm)
}
