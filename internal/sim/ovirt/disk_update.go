package ovirt

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/sim/server"
)

// attachmentSettings are the fields of an attachment that can change only while the disk is not in use.
var attachmentSettings = []string{"interface", "bootable", "read_only", "pass_discard", "uses_scsi_reservation"}

// updateDisk changes a disk, and also the attachment unless that is nil. It is always asynchronous, so the
// response still has the old values.
func (c *call) updateDisk(disk *object, sent doc, attachment *object, desiredAttachment doc) error {
	inner := c.withBody(disks, sent)
	desired := disk.clone().merge(inner.settings(readOnlyDiskFields...).drop("format", "sparse", "content_type"))
	setAlias(desired, cmp.Or(aliasOf(sent), disk.name()))
	err := cmp.Or(
		inner.link(desired, "quota", quotas),
		errIf(sent.has("disk_profile.id"), inner.link(desired, "disk_profile", diskProfiles)),
	)
	if err != nil {
		return err
	}
	if !desired.has("disk_profile") {
		desired.copyFrom(disk.doc, "disk_profile")
	}
	needsStop := desired.differs(disk.doc, "shareable", "propagate_errors", "sgio", "quota") ||
		(attachment != nil && desiredAttachment.differs(attachment.doc, attachmentSettings...))
	err = cmp.Or(
		errIf(desired.differs(disk.doc, "alias"), checkName(desired.str("alias"), anyScriptName, 255)),
		checkDiskAvailable(disk),
		checkOwnersIdle(disk),
		conflictIf(needsStop && len(runningVMsUsing(disk)) > 0, "At least one of the VMs is not down."),
		c.checkImageUpdate(disk, desired),
	)
	if err != nil {
		return err
	}
	release := lockDisk(disk, lockedDisk)
	if attachment != nil {
		attachment.update(doc{"_becomes_bootable": desiredAttachment.get("bootable")})
	}
	c.background(UpdateDisk, disk, func(succeeded bool) {
		if succeeded {
			disk.replace(desired)
		}
		if attachment != nil {
			attachment.update(doc{"_becomes_bootable": nil})
			if succeeded {
				attachment.update(desiredAttachment.only(attachmentSettings...))
			}
		}
		release()
	})
	return nil
}

func (c *call) checkImageUpdate(disk *object, desired doc) error {
	domain := first(domainsOf(disk))
	if domain == nil {
		desired.drop("provisioned_size")
		return nil
	}
	growth := desired.num("provisioned_size") - disk.num("provisioned_size")
	err := cmp.Or(
		checkDomainsActive([]*object{disk}),
		c.checkDiskProfile(desired, domain),
		errIf(desired.differs(disk.doc, "backup"), checkAllocation(desired, domain)),
		conflictIf(desired.isTrue("shareable") && desired.is("format", "cow"),
			"The disk's format or storage does not support sharing."),
		conflictIf(desired.isFalse("shareable") && len(vmsOf(disk)) > 1, "The disk is shared between several VMs."),
		badRequestIf(growth < 0, "New disk size must be larger than the current disk size."),
	)
	if err != nil || growth == 0 {
		return err
	}
	for _, vm := range vmsOf(disk) {
		readOnly := vm.child(diskAttachments, disk.id).isTrue("read_only")
		err := cmp.Or(checkVMStatus(vm, "up", "down"), conflictIf(readOnly, "A read-only disk cannot be resized."))
		if err != nil {
			return err
		}
	}
	desired.set("provisioned_size", roundSize(desired, domain))
	tooLarge := isBlock(domain.doc) && desired.num("provisioned_size") > blockLimit
	return cmp.Or(
		conflictIf(isTemplateDisk(disk), "A Template's disk cannot be resized."),
		conflictIf(tooLarge, "The disk exceeds the maximum size for block storage (%d GiB).", blockLimit/gib),
		conflictIf(!disk.isTrue("sparse") && growth > freeSpace(domain), "Low disk space on Storage Domain %s.",
			domain.name()),
		c.checkStorageQuota(desired, domain, growth),
	)
}

// targetOf returns the domain that a move or a copy names, and the disk as it will be there.
func (c *call) targetOf(disk *object) (*object, doc, error) {
	if err := c.require("storage_domain.id|name"); err != nil {
		return nil, nil, err
	}
	domain, err := c.resolve(storageDomains, c.body.sub("storage_domain"))
	if err != nil {
		return nil, nil, err
	}
	if !disk.is("storage_type", "image") {
		return nil, nil, badRequest("Only an image can be moved or copied.")
	}
	relocated := disk.clone().merge(c.body.only("disk_profile"))
	placeOn(relocated, domain)
	convertFor(relocated, domain)
	return domain, relocated, cmp.Or(
		checkDiskAvailable(disk),
		checkOwnersIdle(disk),
		checkDomainsActive([]*object{disk}),
		c.checkNewImage(relocated, domain, disk.dataCenter()),
	)
}

// convertFor changes a raw sparse image to cow on block storage, which cannot hold raw sparse images.
func convertFor(disk doc, domain *object) {
	if isBlock(domain.doc) && disk.is("format", "raw") && disk.isTrue("sparse") {
		disk.set("format", "cow")
	}
}

func moveDisk(c *call, disk *object) error {
	domain, relocated, err := c.targetOf(disk)
	if err != nil {
		return err
	}
	err = cmp.Or(
		conflictIf(isTemplateDisk(disk), "A Template's disk cannot be moved."),
		badRequestIf(slices.Contains(domainsOf(disk), domain), "Source and target Storage Domain are the same."),
		checkHasBaseDisk(domain, disk.linked("_base", disks)),
		conflictIf(disk.isTrue("shareable") && len(runningVMsUsing(disk)) > 0, "At least one of the VMs is not down."),
	)
	for _, vm := range runningVMsUsing(disk) {
		err = cmp.Or(err, checkVMStatus(vm, "up", "paused"))
	}
	if err != nil {
		return err
	}
	release := lockDisk(disk, "Disk "+disk.name()+" is being moved or copied.")
	c.background(MoveDisk, disk, func(succeeded bool) {
		if succeeded {
			disk.replace(relocated)
			disk.recordEvent(server.Moved)
		}
		release()
	})
	return nil
}

// copyDisk copies a template's disk to another domain under the same id. A copy of any other disk is a new disk.
func copyDisk(c *call, disk *object) error {
	domain, relocated, err := c.targetOf(disk)
	if err != nil {
		return err
	}
	err = cmp.Or(
		conflictIf(isTemplateDisk(disk) && slices.Contains(domainsOf(disk), domain),
			"The image already exists on the Storage Domain."),
		conflictIf(len(runningVMsUsing(disk)) > 0, "At least one of the VMs is not down."),
	)
	if err != nil {
		return err
	}
	var copied *object
	if !isTemplateDisk(disk) {
		setAlias(relocated, cmp.Or(aliasOf(c.body.sub("disk")), disk.name()))
		copied = c.root.create(disks, relocated.drop("id", "_base").with(doc{
			"image_id": uuid.NewString(), "status": "locked",
		}))
		copied.content = disk.content.clone()
		c.grantToCreator(copied, "DiskOperator")
	}
	release := lockDisk(disk, "Disk "+disk.name()+" is being moved or copied.")
	c.background(MoveDisk, disk, func(succeeded bool) {
		release()
		switch {
		case copied == nil && succeeded:
			disk.update(doc{"storage_domains.storage_domain": refs(append(domainsOf(disk), domain))})
		case succeeded:
			copied.update(doc{"status": "ok"})
		case copied != nil:
			dropDisk(copied)
		}
	})
	return nil
}
