package ovirt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
)

const (
	// blockExtent is the unit in which block storage allocates space.
	blockExtent = 128 * mib
	fileBlock   = 4 << 10
	blockLimit  = 8192 * gib
)

var (
	// imageSettings are the fields that a direct LUN does not have.
	imageSettings = []string{"format", "sparse", "wipe_after_delete", "provisioned_size"}
	// readOnlyDiskFields are parsed in a body but not stored as sent.
	readOnlyDiskFields = slices.Concat(attachmentSettings, []string{
		"name", "alias", "comment", "active", "logical_name", "image_id", "initial_size", "actual_size", "total_size",
		"qcow_version", "backup_mode", "storage_type", "lun_storage", "external_disk",
	})
)

func diskCollection() *collection {
	return &collection{
		kind:   disks,
		jobs:   true,
		remove: removeDisk,
		view:   viewDisk,
		add:    addFloatingDisk,
		update: func(c *call, disk *object) error { return c.updateDisk(disk, c.body, nil, nil) },
		access: access{update: "edit_disk_properties", remove: "delete_disk"},
		search: commonFields(searchFields{
			"alias":             valueAt("alias"),
			"format":            valueAt("format"),
			"disk_content_type": valueAt("content_type"),
			"disk_type":         valueAt("storage_type"),
			"shareable":         valueAt("shareable"),
			"provisioned_size":  valueAt("provisioned_size"),
			"vm_names":          func(disk *object) []string { return namesOf(vmsOf(disk)) },
			"number_of_vms":     func(disk *object) []string { return []string{strconv.Itoa(len(attachmentsOf(disk)))} },
			"storage.name":      func(disk *object) []string { return namesOf(domainsOf(disk)) },
		}),
		actions: map[string]action{
			"move": {"move", "configure_disk_storage", moveDisk},
			"copy": {"copy", "configure_disk_storage", copyDisk},
		},
		children: []*collection{permissionCollection()},
	}
}

func viewDisk(c *call, disk *object, d doc) {
	if attached := vmsOf(disk); len(attached) > 0 && c.allContent() && c.targets(disk) && !c.filtered {
		d.set("vms.vm", refs(attached))
	}
	if disk.is("storage_type", "lun") {
		return
	}
	allocated := disk.num("provisioned_size")
	if disk.isTrue("sparse") {
		allocated = min(allocated, max(disk.content.size(), 200<<10))
	}
	d.with(doc{"actual_size": allocated, "total_size": allocated})
	if disk.is("format", "cow") {
		d.set("qcow_version", "qcow2_v3")
	}
}

func attachmentsOf(disk *object) []*object { return disk.referrers(diskAttachments, "disk") }

func vmsOf(disk *object) []*object {
	return filter(parents(attachmentsOf(disk)), func(owner *object) bool { return owner.kind == vms })
}

func isTemplateDisk(disk *object) bool { return len(attachmentsOf(disk)) > len(vmsOf(disk)) }

// runningVMsUsing returns the running VMs that have the disk plugged.
func runningVMsUsing(disk *object) []*object {
	return filter(vmsOf(disk), func(vm *object) bool {
		return !vm.is("status", "down", "image_locked") && vm.child(diskAttachments, disk.id).isTrue("active")
	})
}

func domainsOf(disk *object) []*object {
	return disk.engine.findAll(storageDomains, disk.docs("storage_domains.storage_domain"))
}

// aliasOf reads the one field that a body may call alias or name.
func aliasOf(body doc) string { return cmp.Or(body.str("alias"), body.str("name")) }

func setAlias(disk doc, alias string) { disk.with(doc{"alias": alias, "name": alias}) }

// placeOn puts a disk on a domain, with one of that domain's profiles.
func placeOn(disk doc, domain *object) {
	profiles := domain.referrers(diskProfiles, "storage_domain")
	profile := cmp.Or(first(having(profiles, "id", disk.str("disk_profile.id"))), first(profiles))
	disk.with(doc{"storage_domains.storage_domain": []doc{domain.ref()}, "disk_profile": profile.ref()})
}

func checkNotLocked(list []*object) error {
	locked := having(list, "status", "locked")
	return conflictIf(len(locked) > 0, ": The following disks are locked: %s. Please try again in a few minutes.",
		listNames(locked))
}

// checkDiskAvailable refuses work on a disk that other work has locked.
func checkDiskAvailable(disk *object) error {
	return cmp.Or(disk.checkCanLock(), checkNotLocked([]*object{disk}))
}

func checkDomainsActive(list []*object) error {
	for _, disk := range list {
		if domain := first(domainsOf(disk)); domain != nil && !domain.is("status", "active") {
			return domainStatusError(domain)
		}
	}
	return nil
}

func addFloatingDisk(c *call, _ *object) (*object, error) {
	disk, err := c.addDisk(nil)
	if err == nil {
		c.createImage(disk, func() {})
	}
	return disk, err
}

// addDisk creates the disk that the body describes. vm is nil for a floating disk. An image stays locked until
// createImage has finished it.
func (c *call) addDisk(vm *object) (*object, error) {
	d := build(doc{
		"description": "", "shareable": false, "propagate_errors": false, "content_type": "data", "backup": "none",
	})
	d.merge(c.settings(slices.Concat(readOnlyDiskFields, imageSettings)...))
	alias := aliasOf(c.body)
	if vm != nil {
		alias = cmp.Or(alias, fmt.Sprintf("%s_Disk%d", vm.name(), len(vm.children[diskAttachments])+1))
	} else {
		d.copyFrom(c.body, "id")
	}
	setAlias(d, alias)
	err := cmp.Or(
		errIf(alias != "", checkName(alias, anyScriptName, 255)),
		errIf(d.has("id"), checkID(d.str("id"))),
		c.checkChosenIDs(d.str("id"), c.body.str("image_id")),
	)
	if err != nil {
		return nil, err
	}
	if c.body.has("lun_storage") {
		return c.addLUNDisk(d)
	}
	if err := c.describeImage(d, vm); err != nil {
		return nil, err
	}
	// An engine that does not check the id records a second image under the existing disk.
	if existing := c.find(disks, d.str("id")); existing != nil {
		existing.update(d.only("image_id", "status"))
		existing.content = nil
		return existing, nil
	}
	disk := c.root.create(disks, d)
	c.grantToCreator(disk, "DiskOperator")
	return disk, nil
}

func (c *call) checkChosenIDs(diskID, imageID string) error {
	if imageID != "" {
		repeated := len(c.where(disks, "image_id", imageID)) > 0
		err := cmp.Or(checkID(imageID), conflictIf(repeated, "One of the Template Images already exists."))
		if err != nil {
			return err
		}
	}
	if existing := c.find(disks, diskID); existing != nil && (c.atLeast(5, 2) || c.body.has("lun_storage")) {
		return conflict("The selected disk ID: %s is already used by the following existing disk: %s.",
			diskID, existing.name())
	}
	return nil
}

func (c *call) describeImage(d doc, vm *object) error {
	if err := c.require("provisioned_size", "format"); err != nil {
		return err
	}
	reference := c.body.sub("storage_domain")
	if listed := c.body.docs("storage_domains.storage_domain"); len(listed) > 0 {
		reference = listed[0]
	}
	if reference == nil {
		return badRequest("Storage Domain hasn't been specified.")
	}
	domain, err := c.resolve(storageDomains, reference)
	if err != nil {
		return err
	}
	d.with(doc{
		"storage_type": "image", "status": "locked", "image_id": uuid.NewString(), "sparse": true,
		"wipe_after_delete": domain.get("wipe_after_delete"),
	})
	d.merge(c.body.only(imageSettings...)).merge(c.body.only("image_id"))
	d.with(doc{"quota": defaultQuota(domain.dataCenter()).ref(), "_initial_size": c.body.get("initial_size")})
	dataCenter := domain.dataCenter()
	if vm != nil {
		dataCenter = vm.dataCenter()
	}
	err = cmp.Or(
		c.linkByID(d, "disk_profile", diskProfiles),
		c.link(d, "quota", quotas),
		c.checkDiskProfile(d, domain),
		c.checkNewImage(d, domain, dataCenter),
	)
	if err != nil {
		return err
	}
	placeOn(d, domain)
	d.set("provisioned_size", roundSize(d, domain))
	return nil
}

func (c *call) checkDiskProfile(d doc, domain *object) error {
	profile := c.find(diskProfiles, d.str("disk_profile.id"))
	return badRequestIf(profile != nil && !profile.is("storage_domain.id", domain.id),
		"The Disk Profile doesn't match the Storage Domain.")
}

// roundSize returns the disk's size as the host reports it, rounded up to the storage's unit.
func roundSize(disk doc, domain *object) int64 {
	unit := int64(fileBlock)
	if isBlock(domain.doc) && disk.is("format", "raw") {
		unit = blockExtent
	}
	return (disk.num("provisioned_size") + unit - 1) / unit * unit
}

// checkNewImage checks that an image can be put on a domain.
func (c *call) checkNewImage(d doc, domain, dataCenter *object) error {
	size := d.num("provisioned_size")
	sharingUnsupported := d.is("format", "cow") || domain.is("storage.type", "glusterfs")
	return cmp.Or(
		c.authorize("create_disk", domain),
		badRequestIf(size <= 0, "The disk size must be larger than 0."),
		badRequestIf(domain.dataCenter() != dataCenter || dataCenter == nil,
			"The Storage Domain is not attached to the Data Center."),
		errIf(!domain.is("status", "active"), domainStatusError(domain)),
		badRequestIf(!domain.is("type", "data"), "The Storage Domain's type does not hold disks."),
		checkAllocation(d, domain),
		conflictIf(isBlock(domain.doc) && size > blockLimit, "The disk exceeds the maximum size for block storage (%d GiB).",
			blockLimit/gib),
		conflictIf(!d.isTrue("sparse") && size > freeSpace(domain), "Low disk space on Storage Domain %s.", domain.name()),
		conflictIf(d.isTrue("shareable") && sharingUnsupported, "The disk's format or storage does not support sharing."),
		c.checkStorageQuota(d, domain, size),
	)
}

func checkAllocation(d doc, domain *object) error {
	incremental := d.is("backup", "incremental")
	supported := d.isTrue("sparse") || incremental
	if d.is("format", "raw") {
		supported = !incremental && (!d.isTrue("sparse") || !isBlock(domain.doc))
	}
	return conflictIf(!supported,
		"Disk configuration (format %s, sparse %s, backup %s) is incompatible with the storage domain type.",
		d.str("format"), d.str("sparse"), d.str("backup"))
}

func (c *call) addLUNDisk(d doc) (*object, error) {
	if err := c.require("lun_storage.type", "lun_storage.logical_units"); err != nil {
		return nil, err
	}
	unit := c.body.docs("lun_storage.logical_units.logical_unit")[0]
	err := cmp.Or(
		c.authorize("create_disk", c.root),
		checkLUN(unit, c.body.str("lun_storage.type")),
		c.checkLUNFree(unit.str("id")),
	)
	if err != nil {
		return nil, err
	}
	return c.root.create(disks, d.with(doc{
		"storage_type": "lun", "wipe_after_delete": false,
		"lun_storage": build(doc{"id": unit.str("id"), "logical_units.logical_unit": []doc{describeLUN(unit)}}),
	})), nil
}

// createImage finishes a new disk in the background. A disk that fails disappears.
func (c *call) createImage(disk *object, ready func()) {
	if disk.is("storage_type", "lun") {
		ready()
		return
	}
	if exceedsInitialSizeLimit(disk) {
		c.jobStep(c.taskTime(), func() {
			c.fail(AddDisk, disk, "Invalid parameter: 'initial_size="+disk.str("_initial_size")+"'")
			dropDisk(disk)
		})
		return
	}
	c.background(AddDisk, disk, func(succeeded bool) {
		if !succeeded {
			dropDisk(disk)
			return
		}
		disk.update(doc{"status": "ok"})
		ready()
	})
}

// exceedsInitialSizeLimit is the host's check of a block volume. The limit is 110% of the virtual size, rounded
// up to whole extents.
func exceedsInitialSizeLimit(disk *object) bool {
	limit := (disk.num("provisioned_size")*11/10 + blockExtent - 1) / blockExtent * blockExtent
	return isBlock(domainsOf(disk)[0].doc) && disk.num("_initial_size") > limit
}

func removeDisk(c *call, disk *object) error {
	insertedInVM := disk.is("content_type", "iso") && slices.ContainsFunc(c.root.list(vms), func(vm *object) bool {
		return vm.is("_cd", disk.id)
	})
	err := cmp.Or(
		checkDiskAvailable(disk),
		conflictIf(len(runningVMsUsing(disk)) > 0, "At least one of the VMs is not down."),
		conflictIf(disk.usedBy(disks, "_base"), "The disk is being used by VMs that are based on its Template."),
		conflictIf(insertedInVM,
			"The ISO disk is attached to a VM."),
		checkDomainsActive([]*object{disk}),
		checkOwnersIdle(disk),
	)
	if err == nil {
		c.destroyDisk(disk)
	}
	return err
}

// checkOwnersIdle refuses work on a disk while one of its VMs is locked or previewing a snapshot.
func checkOwnersIdle(disk *object) error {
	for _, vm := range vmsOf(disk) {
		if err := cmp.Or(vm.checkCanShare(), checkNotImageLocked(vm), checkNotInPreview(vm)); err != nil {
			return err
		}
	}
	return nil
}

// destroyDisk deletes a disk. An image stays locked until its removal ends.
func (c *call) destroyDisk(disk *object) {
	if disk.is("storage_type", "lun") {
		dropDisk(disk)
		return
	}
	noteDeletion(disk)
	release := lockDisk(disk, "Disk "+disk.name()+" is being removed.")
	c.background(RemoveDisk, disk, func(succeeded bool) {
		release()
		if succeeded {
			dropDisk(disk)
		}
		disk.deletedFrom = ""
	})
}

// lockDisk locks a disk, in memory and in its status, and shares the lock of its VMs.
func lockDisk(disk *object, holder string) (release func()) {
	held := releaser{disk.lock(holder)}
	for _, vm := range vmsOf(disk) {
		held = append(held, vm.share(holder))
	}
	if disk.has("status") {
		disk.update(doc{"status": "locked"})
		held = append(held, func() { disk.update(doc{"status": "ok"}) })
	}
	return held.release
}

func dropDisk(disk *object) {
	noteDeletion(disk)
	removeAll(attachmentsOf(disk))
	disk.remove()
}
