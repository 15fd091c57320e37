package ovirt

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/sim/server"
)

// attachmentSettings are the members of an attachment that need the disk out of use.
var attachmentSettings = []string{"interface", "bootable", "read_only", "pass_discard", "uses_scsi_reservation"}

// updateDisk changes a disk, and with it one attachment if that is given. It is always
// asynchronous: the answer still has the old values.
func (c *call) updateDisk(disk *object, sent doc, attachment *object, wantAttachment doc) error {
	inner := c.as(disks, sent)
	want := disk.clone().merge(inner.settings(reportedOfDisks...).drop("format", "sparse", "content_type"))
	setAlias(want, cmp.Or(aliasOf(sent), disk.name()))
	if err := cmp.Or(inner.link(want, "quota", quotas), errIf(sent.has("disk_profile.id"), inner.link(want, "disk_profile", diskProfiles))); err != nil {
		return err
	}
	if !want.has("disk_profile") {
		want.take(disk.doc, "disk_profile")
	}
	needsStop := want.differs(disk.doc, "shareable", "propagate_errors", "sgio", "quota") ||
		(attachment != nil && wantAttachment.differs(attachment.doc, attachmentSettings...))
	err := cmp.Or(
		errIf(want.differs(disk.doc, "alias"), checkName(want.str("alias"), anyScriptName, 255)),
		available(disk),
		checkOwnersIdle(disk),
		conflictIf(needsStop && len(runningWith(disk)) > 0, "At least one of the VMs is not down."),
		c.checkImageUpdate(disk, want),
	)
	if err != nil {
		return err
	}
	release := holdDisk(disk, lockedDisk)
	if attachment != nil {
		attachment.update(doc{"_becomes_bootable": wantAttachment.get("bootable")})
	}
	c.background(UpdateDisk, disk, func(succeeded bool) {
		if succeeded {
			disk.replace(want)
		}
		if attachment != nil {
			if attachment.update(doc{"_becomes_bootable": nil}); succeeded {
				attachment.update(wantAttachment.only(attachmentSettings...))
			}
		}
		release()
	})
	return nil
}

func (c *call) checkImageUpdate(disk *object, want doc) error {
	domain := first(domainsOf(disk))
	if domain == nil {
		want.drop("provisioned_size")
		return nil
	}
	growth := want.num("provisioned_size") - disk.num("provisioned_size")
	err := cmp.Or(
		onActiveDomains([]*object{disk}),
		c.checkDiskProfile(want, domain),
		errIf(want.differs(disk.doc, "backup"), checkAllocation(want, domain)),
		conflictIf(want.flag("shareable") && want.is("format", "cow"), "The disk's format or storage does not support sharing."),
		conflictIf(want.off("shareable") && len(vmsOf(disk)) > 1, "The disk is shared between several VMs."),
		badIf(growth < 0, "New disk size must be larger than the current disk size."),
	)
	if err != nil || growth == 0 {
		return err
	}
	for _, vm := range vmsOf(disk) {
		err := cmp.Or(statusIllegal(vm, "up", "down"), conflictIf(vm.child(diskAttachments, disk.id).flag("read_only"), "A read-only disk cannot be resized."))
		if err != nil {
			return err
		}
	}
	want.set("provisioned_size", roundSize(want, domain))
	return cmp.Or(
		conflictIf(isTemplateDisk(disk), "A Template's disk cannot be resized."),
		conflictIf(isBlock(domain.doc) && want.num("provisioned_size") > blockLimit, "The disk exceeds the maximum size for block storage (%d GiB).", blockLimit/gib),
		conflictIf(!disk.flag("sparse") && growth > freeSpace(domain), "Low disk space on Storage Domain %s.", domain.name()),
		c.checkStorageQuota(want, domain, growth),
	)
}

// targetOf gives the domain that a move or a copy names, and the disk as it will be there.
func (c *call) targetOf(disk *object) (*object, doc, error) {
	if err := c.require("storage_domain.id|name"); err != nil {
		return nil, nil, err
	}
	domain, err := c.resolve(storageDomains, c.body.sub("storage_domain"))
	if err != nil {
		return nil, nil, err
	}
	if !disk.is("storage_type", "image") {
		return nil, nil, bad("Only an image can be moved or copied.")
	}
	there := disk.clone().merge(c.body.only("disk_profile"))
	placeOn(there, domain)
	convertFor(there, domain)
	return domain, there, cmp.Or(available(disk), checkOwnersIdle(disk), onActiveDomains([]*object{disk}), c.checkNewImage(there, domain, disk.dataCenter()))
}

// convertFor makes a raw sparse image cow, since block storage cannot hold it as it is.
func convertFor(disk doc, domain *object) {
	if isBlock(domain.doc) && disk.is("format", "raw") && disk.flag("sparse") {
		disk.set("format", "cow")
	}
}

func moveDisk(c *call, disk *object) error {
	domain, there, err := c.targetOf(disk)
	if err != nil {
		return err
	}
	err = cmp.Or(
		conflictIf(isTemplateDisk(disk), "A Template's disk cannot be moved."),
		badIf(slices.Contains(domainsOf(disk), domain), "Source and target Storage Domain are the same."),
		holdsBase(domain, disk.linked("_base", disks)),
		conflictIf(disk.flag("shareable") && len(runningWith(disk)) > 0, "At least one of the VMs is not down."),
	)
	for _, vm := range runningWith(disk) {
		err = cmp.Or(err, statusIllegal(vm, "up", "paused"))
	}
	if err != nil {
		return err
	}
	release := holdDisk(disk, "Disk "+disk.name()+" is being moved or copied.")
	c.background(MoveDisk, disk, func(succeeded bool) {
		if succeeded {
			disk.replace(there)
			disk.record(server.Moved)
		}
		release()
	})
	return nil
}

// copyDisk gives a template's disk another home, and makes a new disk of any other.
func copyDisk(c *call, disk *object) error {
	domain, there, err := c.targetOf(disk)
	if err != nil {
		return err
	}
	err = cmp.Or(
		conflictIf(isTemplateDisk(disk) && slices.Contains(domainsOf(disk), domain), "The image already exists on the Storage Domain."),
		conflictIf(len(runningWith(disk)) > 0, "At least one of the VMs is not down."),
	)
	if err != nil {
		return err
	}
	var copied *object
	if !isTemplateDisk(disk) {
		setAlias(there, cmp.Or(aliasOf(c.body.sub("disk")), disk.name()))
		copied = c.root.create(disks, there.drop("id", "_base").with(doc{"image_id": uuid.NewString(), "status": "locked"}))
		copied.content = disk.content.clone()
		c.own(copied, "DiskOperator")
	}
	release := holdDisk(disk, "Disk "+disk.name()+" is being moved or copied.")
	c.background(MoveDisk, disk, func(succeeded bool) {
		switch release(); {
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
