package ovirt

import (
	"cmp"
	"slices"
)

func attachmentCollection() *collection {
	return &collection{
		kind: diskAttachments, add: addAttachment, update: updateAttachment, remove: removeAttachment,
		access: writesNeed("configure_vm_storage"),
	}
}

// attach stores an attachment, whose id is its disk's.
func attach(owner, disk *object, settings doc) *object {
	return owner.create(diskAttachments, settings.with(doc{"id": disk.id, "disk": disk.ref()}))
}

func addAttachment(c *call, vm *object) (*object, error) {
	if err := c.require("disk"); err != nil {
		return nil, err
	}
	settings := build(doc{
		"active": false, "bootable": false, "read_only": false, "pass_discard": false,
		"uses_scsi_reservation": false,
	})
	settings.merge(c.body.only(attachmentSettings...))
	err := cmp.Or(
		badRequestIf(!settings.has("interface"), "The disk interface must be specified."),
		checkNotImageLocked(vm),
		checkNotInPreview(vm),
		checkAttachment(vm, settings, nil),
	)
	if err != nil {
		return nil, err
	}
	if c.body.has("disk.id") {
		return c.attachExisting(vm, settings)
	}
	return c.attachNew(vm, settings)
}

func (c *call) attachExisting(vm *object, settings doc) (*object, error) {
	disk := c.find(disks, c.body.str("disk.id"))
	if disk == nil {
		return nil, cmp.Or(checkID(c.body.str("disk.id")), badRequest("The specified disk does not exist."))
	}
	settings.with(doc{"active": c.body.isTrue("active"), "_snapshot": c.body.get("disk.snapshot.id")})
	ofSnapshot := settings.has("_snapshot")
	err := cmp.Or(
		errIf(ofSnapshot, checkSnapshotOf(disk, settings.str("_snapshot"))),
		c.authorize("attach_disk", disk),
		checkDiskAvailable(disk),
		checkVMStatus(vm, "up", "paused", "down"),
		conflictIf(vm.child(diskAttachments, disk.id) != nil, "The disk is already attached to the VM."),
		conflictIf(len(attachmentsOf(disk)) > 0 && !disk.isTrue("shareable") && !ofSnapshot,
			"The disk is not shareable and is already attached to a VM."),
		badRequestIf(!disk.is("content_type", "data"), "A disk of this content type cannot be attached."),
		badRequestIf(disk.is("storage_type", "image") && disk.dataCenter() != vm.dataCenter(),
			"The disk and the VM are in different Data Centers."),
		checkDomainsActive([]*object{disk}),
		errIf(vm.has("host") && settings.isTrue("active"), checkHotPluggable(settings)),
	)
	if err != nil {
		return nil, err
	}
	return attach(vm, disk, settings), nil
}

// attachNew creates a disk and attaches it. A running VM gets the disk plugged only after its image is ready,
// and a failure to plug it is reported only in an event.
func (c *call) attachNew(vm *object, settings doc) (*object, error) {
	if err := vm.checkCanShare(); err != nil {
		return nil, err
	}
	disk, err := c.withBody(disks, c.body.sub("disk")).addDisk(vm)
	if err != nil {
		return nil, err
	}
	c.startJob("add " + disks.noun)
	running := vm.has("host")
	attachment := attach(vm, disk, settings.with(doc{"active": !running && !c.body.isFalse("active")}))
	c.createImage(disk, func() {
		switch {
		case !running || !c.body.isTrue("active"):
		case !vm.is("status", "up", "paused") || checkHotPluggable(settings) != nil:
			c.logFailure(HotPlugDisk, disk, "The VM cannot take the disk in its present state.")
		case c.attempt(HotPlugDisk, disk):
			attachment.update(doc{"active": true})
		}
	})
	return attachment, nil
}

// legacyDiskInterface returns "ide" or "sata", whichever the VM's chipset has.
func legacyDiskInterface(vm doc) string {
	if vm.is("bios.type", "i440fx_sea_bios") {
		return "ide"
	}
	return "sata"
}

func checkAttachment(vm *object, settings doc, self *object) error {
	others, bus := except(vm.list(diskAttachments), self), settings.str("interface")
	boot := first(having(others, "bootable", "true"))
	legacy := bus == "ide" || bus == "sata"
	if settings.isTrue("bootable") && boot != nil {
		return conflict("Disk %s in VM %s is already marked as boot.", boot.linked("disk", disks).name(), vm.name())
	}
	maxLegacyDisks := map[string]int{"ide": 3, "sata": 5}
	unsupported := bus == "spapr_vscsi" || (legacy && bus != legacyDiskInterface(vm.doc))
	busFull := legacy && len(having(others, "interface", bus)) >= maxLegacyDisks[bus]
	return cmp.Or(
		conflictIf(settings.isTrue("bootable") && len(having(others, "_becomes_bootable", "true")) > 0, lockedObject),
		badRequestIf(unsupported, "The disk interface %s is not supported by the VM.", bus),
		conflictIf(busFull, "Maximum number of %s disks exceeded.", bus),
		badRequestIf(legacy && settings.isTrue("read_only"), "A disk with the %s interface cannot be read-only.", bus),
		conflictIf(bus == "virtio_scsi" && vm.isFalse("virtio_scsi.enabled"), "VirtIO-SCSI is disabled for the VM."),
	)
}

func checkHotPluggable(attachment doc) error {
	return badRequestIf(!attachment.is("interface", "virtio", "virtio_scsi"),
		"Hot plug is not supported for the %s interface.", attachment.str("interface"))
}

// updateAttachment first plugs or unplugs the disk as a separate command, so it can partly succeed. It always
// updates the disk too, so the disk is locked for a while.
func updateAttachment(c *call, attachment *object) error {
	vm, disk := attachment.parent, attachment.linked("disk", disks)
	if c.body.has("active") && c.body.differs(attachment.doc, "active") {
		if err := c.plugDisk(attachment, c.body.isTrue("active")); err != nil {
			return withOperation("hot plug or unplug "+disks.noun, err)
		}
	}
	desired := attachment.clone().merge(c.body.only(attachmentSettings...))
	changed := desired.differs(attachment.doc, attachmentSettings...)
	if err := errIf(changed, checkAttachment(vm, desired, attachment)); err != nil {
		return err
	}
	c.startJob("edit " + disks.noun)
	return c.updateDisk(disk, c.body.sub("disk"), attachment, desired)
}

func (c *call) plugDisk(attachment *object, active bool) error {
	vm, disk := attachment.parent, attachment.linked("disk", disks)
	err := cmp.Or(
		checkDiskAvailable(disk),
		checkOwnersIdle(disk),
		checkVMStatus(vm, "up", "paused", "down"),
		errIf(vm.has("host"), checkHotPluggable(attachment.doc)),
	)
	if err != nil {
		return err
	}
	if vm.has("host") && !c.attempt(HotPlugDisk, disk) {
		return badRequest("Failed to hot-plug disk.")
	}
	attachment.update(doc{"active": active})
	return nil
}

// removeAttachment only detaches, unless detach_only=false.
func removeAttachment(c *call, attachment *object) error {
	vm, disk := attachment.parent, attachment.linked("disk", disks)
	if !c.boolParameter("detach_only", true) {
		if err := c.authorize("delete_disk", disk); err != nil {
			return err
		}
		c.startJob("remove " + disks.noun)
		return removeDisk(c, disk)
	}
	inSnapshot := slices.ContainsFunc(takenSnapshots(vm), func(snapshot *object) bool {
		return slices.Contains(snapshot.column("_disks", "id"), disk.id)
	})
	err := cmp.Or(
		checkVMStatus(vm, "up", "down"),
		checkNoBackup(vm),
		checkNotLocked([]*object{disk}),
		conflictIf(inSnapshot, "The disk is already configured in a snapshot. Remove the snapshot first."),
		errIf(vm.has("host") && attachment.isTrue("active"), checkHotPluggable(attachment.doc)),
	)
	if err == nil {
		attachment.remove()
	}
	return withOperation("detach "+disks.noun, err)
}
