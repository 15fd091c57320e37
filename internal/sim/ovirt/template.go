package ovirt

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
)

func templateCollection() *collection {
	return &collection{
		kind:   templates,
		view:   viewSettings,
		add:    addTemplate,
		update: updateTemplate,
		remove: removeTemplate,
		jobs:   true,
		access: access{update: "edit_template_properties", remove: "delete_template"},
		search: commonFields(searchFields{
			"cluster":        nameOfLinked("cluster", clusters),
			"datacenter":     dataCenterName,
			"os":             valueAt("os.type"),
			"tag":            tagNames,
			"version_name":   valueAt("version.version_name"),
			"version_number": valueAt("version.version_number"),
		}),
		children: []*collection{
			{kind: diskAttachments, list: templateAttachments, remove: dropTemplateCopy, access: writesNeed("delete_disk")},
			nicCollection("configure_template_network"), {kind: cdroms, list: cdromOf},
			consoleCollection("edit_template_properties"), watchdogCollection("edit_template_properties"),
			assignedTagCollection(), permissionCollection(),
		},
	}
}

// templateAttachments returns nothing for a filtered request, because the engine looks for the caller's
// permission among those on VMs.
func templateAttachments(c *call, template *object) []*object {
	if c.filtered {
		return nil
	}
	return template.list(diskAttachments)
}

func addTemplate(c *call, _ *object) (*object, error) {
	if err := c.require("name", "vm.id|name"); err != nil {
		return nil, err
	}
	vm, err := c.resolve(vms, c.body.sub("vm"))
	if err != nil {
		return nil, err
	}
	settings, copies, err := c.templateSource(vm)
	if err != nil {
		return nil, err
	}
	settings.drop(runtimeFields...).drop("template", "original_template", "instance_type", "lease")
	settings.with(doc{
		"id": uuid.NewString(), "description": "", "comment": "", "status": "locked", "creation_time": now(),
	})
	err = cmp.Or(c.mergeSettings(settings), c.link(settings, "cluster", clusters))
	if err != nil {
		return nil, err
	}
	deriveMemoryPolicy(settings, c.body, 100)
	err = cmp.Or(
		c.authorize("create_template", vm.dataCenter()),
		c.chooseTemplateVersion(settings, vm.dataCenter()),
		c.checkSettings(settings, levelOf(settings, vm.linked("cluster", clusters))),
		badRequestIf(c.boolParameter("seal", false) && isWindows(settings), "A Windows VM cannot be sealed."),
		c.checkCopies(copies, vm.dataCenter()),
		checkSpaceForCopies(copies),
	)
	if err != nil {
		return nil, err
	}
	template := c.root.create(templates, settings)
	copyDevices(template, origin{nics: vm.list(nics), watchdogs: vm.list(watchdogs)})
	grant(template, first(c.named(roles, "TemplateOwner")), c.user)
	c.copyIntoTemplate(template, vm, copies)
	return template, nil
}

// checkSpaceForCopies refuses a full copy of more data than its domain has room for.
func checkSpaceForCopies(copies []diskCopy) error {
	for _, planned := range copies {
		if domain := planned.domain(); domain != nil && planned.source.content.size() > freeSpace(domain) {
			return conflict("Low disk space on Storage Domain %s.", domain.name())
		}
	}
	return nil
}

// templateSource returns the settings and disks of the VM, or of the snapshot that the body names.
func (c *call) templateSource(vm *object) (doc, []diskCopy, error) {
	settings, fromSnapshot := vm.clone(), c.body.column("vm.snapshots.snapshot", "id")
	overrides := c.body.docs("vm.disk_attachments.disk_attachment")
	copies, err := planCopies(vm, overrides)
	if err != nil {
		return nil, nil, err
	}
	if len(fromSnapshot) > 0 {
		snapshot := vm.child(snapshots, fromSnapshot[0])
		if snapshot == nil || !snapshot.has("_settings") {
			return nil, nil, entityNotFound(fromSnapshot[0])
		}
		settings, copies = snapshot.sub("_settings").clone(), copiesIn(snapshot, copies)
	}
	for _, planned := range copies {
		i := slices.IndexFunc(overrides, func(override doc) bool { return override.is("disk.id", planned.source.id) })
		domain := c.find(storageDomains, c.body.str("storage_domain.id"))
		if domain != nil && i >= 0 && !overrides[i].has("disk.storage_domains") {
			placeOn(planned.disk, domain)
		}
		convertFor(planned.disk, planned.domain())
	}
	return settings, copies, cmp.Or(
		vm.checkCanShare(),
		conflictIf(len(fromSnapshot) == 0 && !vm.is("status", "down"), "The VM is locked or still running."),
		checkNotInPreview(vm),
		checkNotLocked(disksOf(vm)),
	)
}

// chooseTemplateVersion makes a template a base, or a version that takes its base's name.
func (c *call) chooseTemplateVersion(settings doc, dataCenter *object) error {
	if !c.body.has("version.base_template.id") {
		settings.set("version", doc{
			"version_number": 1, "version_name": cmp.Or(c.body.str("version.version_name"), "base version"),
			"base_template": doc{"id": settings.str("id"), "href": apiPath + "/templates/" + settings.str("id")},
		})
		return c.checkTemplateName(settings, dataCenter)
	}
	base, err := c.resolve(templates, c.body.sub("version.base_template"))
	if err != nil {
		return err
	}
	number := base.num("version.version_number")
	for _, version := range versionsOf(base) {
		number = max(number, version.num("version.version_number"))
	}
	settings.with(doc{
		"name": base.name(),
		"version": doc{
			"version_number": number + 1, "version_name": c.body.str("version.version_name"),
			"base_template": base.ref(),
		},
	})
	return cmp.Or(
		base.checkCanShare(),
		badRequestIf(base.id == zeroID, "The Blank Template cannot have versions."),
		badRequestIf(!isBaseTemplate(base), "A Template version cannot be a base Template."),
	)
}

func (c *call) checkTemplateName(settings doc, dataCenter *object) error {
	taken := slices.ContainsFunc(c.named(templates, settings.str("name")), func(other *object) bool {
		return !other.is("version.base_template.id", settings.str("id")) &&
			(other.id == zeroID || other.dataCenter() == dataCenter)
	})
	return cmp.Or(checkName(settings.str("name"), anyScriptName, 255), nameInUse(taken, templates))
}

func isBaseTemplate(template *object) bool {
	return template.is("version.base_template.id", template.id)
}

func versionsOf(base *object) []*object {
	return except(base.referrers(templates, "version.base_template"), base)
}

func (c *call) copyIntoTemplate(template, vm *object, copies []diskCopy) {
	c.storageTasks = len(copies) > 0
	holder := "Template " + template.name() + " is being created."
	held := releaser{template.lock(holder), vm.share(holder)}
	if base := template.linked("version.base_template", templates); base != template {
		held = append(held, base.share("Version of Template "+base.name()+" is being created."))
	}
	if vm.is("status", "down") {
		vm.update(doc{"status": "image_locked"})
		held = append(held, func() { vm.update(doc{"status": "down"}) })
	}
	made := c.makeCopies(template, copies)
	c.background(CreateTemplate, template, func(succeeded bool) {
		held.release()
		finishCopies(template, made, "ok", succeeded)
	})
}

func updateTemplate(c *call, template *object) error {
	desired := template.clone()
	if err := cmp.Or(c.mergeSettings(desired), c.link(desired, "cluster", clusters)); err != nil {
		return err
	}
	if c.body.has("version.version_name") {
		desired.copyFrom(c.body, "version.version_name")
	}
	renamed := desired.differs(template.doc, "name")
	err := cmp.Or(
		template.checkCanLock(),
		badRequestIf(renamed && !isBaseTemplate(template), "The name of a Template version cannot be changed."),
		errIf(renamed, c.checkTemplateName(desired, template.dataCenter())),
		c.checkSettings(desired, c.newestLevel),
	)
	if err != nil {
		return err
	}
	template.replace(desired)
	for _, version := range versionsOf(template) {
		version.update(desired.only("name"))
	}
	return nil
}

func removeTemplate(c *call, template *object) error {
	derived := template.referrers(vms, "template")
	err := cmp.Or(
		conflictIf(template.id == zeroID, "The Blank Template cannot be removed."),
		template.checkCanLock(),
		conflictIf(template.isTrue("delete_protected"),
			"Delete protection is enabled. To delete the Template, disable it first."),
		conflictIf(len(derived) > 0, "Template is being used by the following VMs: %s.", listNames(derived)),
		checkNotLocked(disksOf(template)),
		checkDomainsActive(disksOf(template)),
	)
	if err != nil {
		return err
	}
	release := template.lock(lockedTemplate)
	template.update(doc{"status": "locked"})
	c.background(RemoveTemplate, template, func(succeeded bool) {
		release()
		template.update(doc{"status": "ok"})
		if succeeded {
			dropTemplate(template)
		}
	})
	return nil
}

// dropTemplate removes a template and its disks. Its oldest version becomes the base.
func dropTemplate(template *object) {
	versions := versionsOf(template)
	for _, version := range versions {
		version.update(doc{"version.base_template": versions[0].ref()})
	}
	for _, disk := range disksOf(template) {
		dropDisk(disk)
	}
	template.remove()
}

// dropTemplateCopy removes a template disk's copy from one storage domain.
func dropTemplateCopy(c *call, attachment *object) error {
	disk, domainID := attachment.linked("disk", disks), c.query.Get("storage_domain")
	left := without(disk.docs("storage_domains.storage_domain"), domainID)
	hasThinDisks := slices.ContainsFunc(disk.referrers(disks, "_base"), func(thin *object) bool {
		return domainsOf(thin)[0].id == domainID
	})
	err := cmp.Or(
		checkDiskAvailable(disk),
		badRequestIf(len(left) == len(domainsOf(disk)), "The disk has no copy on the given Storage Domain."),
		conflictIf(len(left) == 0, "The Template's disk cannot be removed from its last Storage Domain."),
		conflictIf(hasThinDisks,
			"The copy is being used by VMs that are based on the Template."),
	)
	if err == nil {
		disk.update(doc{"storage_domains.storage_domain": left})
	}
	return err
}

// instanceTypeFields are the settings that an instance type has.
var instanceTypeFields = slices.Concat(instanceTypeSettings, deviceSettings, []string{
	"id", "name", "description", "status", "creation_time", "memory_policy", "migration", "placement_policy",
	"os.boot", "usb", "_graphics",
	"display.monitors", "display.smartcard_enabled", "custom_cpu_model", "custom_emulated_machine",
})

func instanceTypeCollection() *collection {
	return rules{
		required:    []string{"name"},
		defaults:    doc{"status": "ok"},
		check:       checkInstanceType,
		afterRemove: func(_ *call, instanceType *object) { instanceType.unlink(vms, "instance_type") },
	}.apply(&collection{
		kind: instanceTypes, view: viewSettings, search: commonFields(searchFields{}),
		access: access{add: "create_template", update: "edit_template_properties", remove: "delete_template"}.forEveryone(),
		children: []*collection{
			nicCollection("edit_template_properties"), consoleCollection("edit_template_properties"),
			watchdogCollection("edit_template_properties"),
		},
	})
}

func checkInstanceType(c *call, ch change) error {
	settings := blankSettings().with(doc{"status": "ok", "creation_time": now()}).merge(ch.before)
	if err := c.mergeSettings(settings); err != nil {
		return err
	}
	if ch.isNew() {
		deriveMemoryPolicy(settings, c.body, 100)
		settings.copyFrom(blankSettings(), "usb") // only an update reads it
	}
	clear(ch.doc)
	ch.copyFrom(settings, instanceTypeFields...)
	return cmp.Or(
		checkName(ch.str("name"), anyScriptName, 255),
		nameInUse(ch.nameTaken(instanceTypes), instanceTypes),
		c.checkSettings(settings, c.newestLevel),
	)
}
