package ovirt

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/google/uuid"
)

// notInherited are the settings that a VM does not take from its template.
var notInherited = []string{
	"description", "comment", "lease", "custom_compatibility_version", "migration.policy",
	"usb", "memory_policy.ballooning", "storage_error_resume_behaviour",
}

// origin is what a new VM is made from: a template, another VM or a snapshot.
type origin struct {
	// template is the template that the VM reports as its own, and original is the one it was created from.
	template, original *object
	copies             []diskCopy
	nics, watchdogs    []*object
	thin               bool
}

// diskCopy is a disk that a new VM or template will get.
type diskCopy struct {
	source           *object
	disk, attachment doc
}

func (planned diskCopy) domain() *object {
	return first(planned.source.engine.findAll(storageDomains, planned.disk.docs("storage_domains.storage_domain")))
}

func addVM(c *call, _ *object) (*object, error) {
	switch {
	case c.body.has("initialization.configuration"):
		return nil, notModelled("importing a VM from an OVF")
	case !isBlank(c.body.get("snapshots")):
		return addVMFromSnapshot(c)
	}
	if err := c.require("name", "template.id|name", "cluster.id|name"); err != nil {
		return nil, err
	}
	cluster, err := c.resolve(clusters, c.body.sub("cluster"))
	if err != nil {
		return nil, err
	}
	template, err := c.resolveTemplate(c.body.sub("template"), cluster)
	if err != nil {
		return nil, err
	}
	if c.body.isTrue(useLatest) {
		template = latestVersion(template)
	}
	return c.createFromTemplate(template, cluster)
}

const useLatest = "use_latest_template_version"

func latestVersion(template *object) *object {
	versions := template.engine.where(templates, "version.base_template.id", template.str("version.base_template.id"))
	return versions[len(versions)-1]
}

// resolveTemplate finds the template that a reference names. A name resolves to the newest version.
func (c *call) resolveTemplate(reference doc, cluster *object) (*object, error) {
	if !reference.has("id") {
		for _, template := range slices.Backward(c.named(templates, reference.str("name"))) {
			if template.id == zeroID || template.dataCenter() == cluster.dataCenter() {
				return template, nil
			}
		}
	}
	return c.resolve(templates, reference)
}

func (c *call) createFromTemplate(template, cluster *object) (*object, error) {
	from := origin{
		template: template, original: template, thin: !c.boolParameter("clone", false), nics: template.list(nics),
		watchdogs: template.list(watchdogs),
	}
	if !from.thin {
		from.template = c.find(templates, zeroID)
	}
	err := cmp.Or(
		c.authorize("create_vm", template),
		template.checkCanShare(),
		conflictIf(template.is("status", "locked"), lockedTemplate),
		badRequestIf(template.id != zeroID && template.dataCenter() != cluster.dataCenter(),
			"The Template does not exist in the Data Center of the cluster."),
		checkNotLocked(disksOf(template)),
	)
	if err != nil {
		return nil, err
	}
	if from.copies, err = c.planTemplateCopies(template, from.thin); err != nil {
		return nil, err
	}
	settings := template.clone().copyFrom(blankSettings(), notInherited...).drop("version")
	if c.body.has("instance_type.id") || c.body.has("instance_type.name") {
		instanceType, err := c.resolve(instanceTypes, c.body.sub("instance_type"))
		if err != nil {
			return nil, err
		}
		settings.copyFrom(instanceType.doc, slices.Concat(deviceSettings, []string{"memory_policy.max"})...)
		from.nics = instanceType.list(nics)
	}
	return c.createVM(settings, cluster, from)
}

// createVM merges the body over the inherited settings and creates the VM. Its disks are copied in the
// background.
func (c *call) createVM(settings doc, cluster *object, from origin) (*object, error) {
	if cluster.dataCenter() == nil {
		return nil, badRequest("The cluster is not attached to a Data Center.")
	}
	if settings.str("cluster.id") != cluster.id {
		settings.drop("cpu_profile", "placement_policy.hosts", "quota")
	}
	settings.drop(runtimeFields...).with(doc{
		"id":                c.body.get("id"),
		"cluster":           cluster.ref(),
		"template":          from.template.ref(),
		"original_template": from.original.ref(),
		"status":            "down",
		"creation_time":     now(),
		"stop_time":         now(),
	})
	if err := c.mergeSettings(settings); err != nil {
		return nil, err
	}
	deriveMemoryPolicy(settings, c.body, cluster.num("memory_policy.over_commit.percent"))
	completeSettings(settings, cluster)
	if err := c.checkNewVM(settings, cluster, from); err != nil {
		return nil, err
	}
	vm := c.root.create(vms, settings)
	vm.state = &vmState{history: &History{}}
	c.histories[vm.id] = vm.state.history
	vm.create(snapshots, activeSnapshot())
	copyDevices(vm, from)
	c.grantToCreator(vm, "UserVmManager")
	c.logEvent(34, "normal", vm, "VM %s was created.", vm.name())
	if len(from.copies) > 0 {
		c.copyDisksInto(vm, from)
	}
	return vm, nil
}

func (c *call) checkNewVM(settings doc, cluster *object, from origin) error {
	id := settings.str("id")
	return cmp.Or(
		errIf(settings.has("id"), checkID(id)),
		badRequestIf(c.find(vms, id) != nil, "A VM with the given Id already exists."),
		badRequestIf(cluster.is("cpu.architecture", "undefined"), "The cluster does not have a defined architecture."),
		conflictIf(!cluster.dataCenter().is("status", "up"), "Unknown Data Center status."),
		c.checkVM(settings, cluster, nil),
		c.checkCopies(from.copies, cluster.dataCenter()),
		checkAboveCriticalSpace(from.copies),
		checkFreeMACs(cluster, len(from.nics)),
	)
}

// checkAboveCriticalSpace refuses even a sparse copy on a domain that is as good as full.
func checkAboveCriticalSpace(copies []diskCopy) error {
	for _, planned := range copies {
		if domain := planned.domain(); freeSpace(domain) < domain.num("critical_space_action_blocker")*gib {
			return conflict("Low disk space on Storage Domain %s.", domain.name())
		}
	}
	return nil
}

// copyDevices copies the origin's NICs and watchdog to a new VM or template.
func copyDevices(owner *object, from origin) {
	cluster := owner.linked("cluster", clusters)
	for _, nic := range from.nics {
		d := nic.clone().drop("id", "mac")
		if !profileInCluster(nic.linked("vnic_profile", vnicProfiles), cluster) {
			d.drop("vnic_profile")
		}
		if owner.kind == vms {
			d.set("mac.address", allocateMAC(cluster))
		}
		owner.create(nics, d)
	}
	for _, watchdog := range from.watchdogs {
		owner.create(watchdogs, watchdog.clone().drop("id"))
	}
}

func (c *call) copyDisksInto(vm *object, from origin) {
	c.storageTasks = true
	vm.update(doc{"status": "image_locked"})
	var held releaser
	if from.original.id != zeroID {
		held = append(held, from.original.share("The Template is in use to create VM "+vm.name()+"."))
	}
	for _, planned := range from.copies {
		held = append(held, planned.source.share("The disk is in use to create VM "+vm.name()+"."))
	}
	made := c.makeCopies(vm, from.copies)
	for _, disk := range made {
		c.grantToCreator(disk, "DiskOperator")
	}
	c.background(CreateVM, vm, func(succeeded bool) {
		held.release()
		finishCopies(vm, made, "down", succeeded)
	})
}

func (c *call) makeCopies(owner *object, copies []diskCopy) []*object {
	var made []*object
	for _, planned := range copies {
		disk := c.root.create(disks, planned.disk.with(doc{"id": nil, "image_id": uuid.NewString(), "status": "locked"}))
		disk.content = planned.source.content.clone()
		attach(owner, disk, planned.attachment)
		made = append(made, disk)
	}
	return made
}

// finishCopies unlocks new disks and sets their owner's status. After a failure it deletes the disks and the
// owner.
func finishCopies(owner *object, made []*object, status string, succeeded bool) {
	for _, disk := range made {
		disk.update(doc{"status": "ok"})
		if !succeeded {
			dropDisk(disk)
		}
	}
	owner.update(doc{"status": status})
	if !succeeded {
		owner.removeFromLists(affinityGroups, "vms.vm")
		owner.remove()
	}
}

// planCopies plans a full copy of each of an owner's images, with the overrides that
// the request lists for it.
func planCopies(owner *object, overrides []doc) ([]diskCopy, error) {
	var copies []diskCopy
	for _, source := range ownImages(owner) {
		disk := source.clone().drop("_base").with(doc{"storage_domains.storage_domain": refs(domainsOf(source)[:1])})
		attachment := owner.child(diskAttachments, source.id).clone().drop("logical_name")
		copies = append(copies, diskCopy{source: source, disk: disk, attachment: attachment})
	}
	for _, override := range overrides {
		i := slices.IndexFunc(copies, func(planned diskCopy) bool { return planned.source.id == override.str("disk.id") })
		if i < 0 {
			return nil, &fault{status: http.StatusNotFound}
		}
		sent, disk := override.sub("disk"), copies[i].disk
		disk.merge(sent.only("format", "sparse", "backup", "description", "quota", "disk_profile"))
		setAlias(disk, cmp.Or(aliasOf(sent), disk.str("alias")))
		if ids := sent.column("storage_domains.storage_domain", "id"); len(ids) > 0 && ids[0] != "" {
			domain := owner.engine.find(storageDomains, ids[0])
			if domain == nil {
				return nil, badRequest("Storage Domain doesn't exist.")
			}
			placeOn(disk, domain)
		}
	}
	return copies, nil
}

func (c *call) planTemplateCopies(template *object, thin bool) ([]diskCopy, error) {
	overrides := c.body.docs("disk_attachments.disk_attachment")
	copies, err := planCopies(template, overrides)
	if err != nil {
		return nil, err
	}
	if len(overrides) > 0 && len(overrides) < len(copies) {
		return nil, badRequest("The provided storage domains do not cover all disks of the Template.")
	}
	if !thin {
		return copies, nil
	}
	for _, planned := range copies {
		if domain := c.find(storageDomains, c.body.str("storage_domain.id")); domain != nil {
			placeOn(planned.disk, domain)
		}
		err := cmp.Or(
			badRequestIf(len(overrides) > 0 && planned.disk.is("format", "raw"),
				"Thin provisioned template disks can not be defined as Raw."),
			checkHasBaseDisk(planned.domain(), planned.source),
		)
		if err != nil {
			return nil, err
		}
		planned.disk.with(doc{"format": "cow", "sparse": true, "_base": planned.source.ref()})
	}
	return copies, nil
}

func checkHasBaseDisk(domain, base *object) error {
	return badRequestIf(base != nil && !slices.Contains(domainsOf(base), domain),
		"The selected Storage Domain does not contain the VM Template.")
}

func (c *call) checkCopies(copies []diskCopy, dataCenter *object) error {
	for _, planned := range copies {
		err := cmp.Or(
			checkName(planned.disk.str("alias"), anyScriptName, 255),
			c.checkNewImage(planned.disk, planned.domain(), dataCenter),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// cloneVM copies a stopped or running VM under the name in the request.
func cloneVM(c *call, vm *object) error {
	err := cmp.Or(c.require("vm.name"), vm.checkCanLock(), checkNotImageLocked(vm), checkNotLocked(disksOf(vm)))
	if err != nil {
		return err
	}
	copies, _ := planCopies(vm, nil) // only overrides can fail
	from := c.copyOf(vm, copies, vm.list(nics))
	_, err = c.withBody(vms, c.body.sub("vm")).createVM(vm.clone(), vm.linked("cluster", clusters), from)
	return err
}

// copyOf returns the origin of an independent copy of a VM.
func (c *call) copyOf(vm *object, copies []diskCopy, sourceNICs []*object) origin {
	blankTemplate := c.find(templates, zeroID)
	return origin{
		template: blankTemplate, original: blankTemplate, copies: copies, nics: sourceNICs,
		watchdogs: vm.list(watchdogs),
	}
}
