package ovirt

import (
	"cmp"
	"reflect"
	"slices"
)

var (
	// immediateSettings take effect on a running VM at once, even with next_run.
	immediateSettings = []string{
		"name", "description", "comment", "os.type", "delete_protected", "high_availability", "placement_policy",
		"initialization", "cpu_profile", "quota", "instance_type", "migration", "migration_downtime", "tunnel_migration",
		"display.disconnect_action", "display.disconnect_action_delay", "large_icon", "small_icon",
		"use_latest_template_version", "_cd",
	}
	// hotSettings can be changed on a running VM by a plain PUT.
	hotSettings = []string{"cpu.topology.sockets", "memory", "memory_policy.guaranteed", "lease"}
	// optionalTexts mean the same when empty as when absent.
	optionalTexts = []string{"custom_cpu_model", "custom_emulated_machine", "os.kernel", "os.initrd", "os.cmdline"}
)

func updateVM(c *call, vm *object) error {
	if err := cmp.Or(c.changeCluster(vm), c.checkSameTemplate(vm)); err != nil {
		return err
	}
	nextRun, desired := c.boolParameter("next_run", false), vm.clone()
	if nextRun {
		desired = nextRunView(vm)
	}
	if err := c.mergeSettings(desired); err != nil {
		return err
	}
	template := vm.linked("template", templates)
	if desired.isTrue(useLatest) && !vm.isTrue(useLatest) && !vm.has("vm_pool") && latestVersion(template) != template {
		return badRequest("The Template's version can be changed for pool VMs only.")
	}
	if err := c.reconfigure(vm, desired, nextRun); err != nil {
		return err
	}
	if c.body.has("numa_tune_mode") {
		for _, node := range vm.list(vmNumaNodes) {
			node.update(c.body.only("numa_tune_mode"))
		}
	}
	return nil
}

func (c *call) checkSameTemplate(vm *object) error {
	id := c.body.str("template.id")
	return badRequestIf(id != "" && id != vm.str("template.id"), "The Template of a VM cannot be changed.")
}

// changeCluster moves a VM to another cluster. It is a separate command that runs first and is not rolled back.
func (c *call) changeCluster(vm *object) error {
	moved := vm.clone()
	err := c.link(moved, "cluster", clusters)
	if err != nil || !moved.has("cluster") || !moved.differs(vm.doc, "cluster") {
		return err
	}
	cluster := c.find(clusters, moved.str("cluster.id"))
	err = cmp.Or(
		c.authorize("create_vm", cluster),
		vm.checkCanShare(),
		conflictIf(!vm.is("status", "down"), " in this status. Try stopping the VM first."),
		badRequestIf(cluster.dataCenter() != vm.dataCenter(), "A VM can only move to a cluster of the same Data Center."),
		badRequestIf(cluster.str("cpu.architecture") != vm.str("cpu.architecture"),
			"The cluster's architecture differs from the VM's."),
	)
	if err != nil {
		return err
	}
	vm.replace(moved.drop("placement_policy.hosts").with(doc{
		"cpu_profile": first(cluster.referrers(cpuProfiles, "cluster")).ref(),
	}))
	vm.removeFromLists(affinityGroups, "vms.vm")
	removeAll(vm.list(assignedLabels))
	for _, nic := range vm.list(nics) {
		if !profileInCluster(nic.linked("vnic_profile", vnicProfiles), cluster) {
			nic.update(doc{"vnic_profile": nil})
		}
	}
	return nil
}

// reconfigure validates a VM's complete new settings, and stores or queues them.
func (c *call) reconfigure(vm *object, desired doc, nextRun bool) error {
	cluster := vm.linked("cluster", clusters)
	completeSettings(desired, cluster)
	hasSCSIDisks := len(having(vm.list(diskAttachments), "interface", "virtio_scsi")) > 0
	err := cmp.Or(
		vm.checkCanShare(),
		conflictIf(vm.is("status", "image_locked"), lockedObject),
		checkNotInPreview(vm),
		c.checkVM(desired, cluster, vm),
		checkNumaNodes(desired, contents(vm.list(vmNumaNodes))),
		conflictIf(desired.isFalse("virtio_scsi.enabled") && hasSCSIDisks,
			"VirtIO-SCSI cannot be disabled while disks with that interface are plugged into the VM."),
	)
	switch {
	case err != nil:
		return err
	case vm.has("host"):
		err = c.reconfigureRunning(vm, desired, nextRun)
	case vm.is("status", "suspended") && needsNextRun(vm.doc, desired):
		vm.state.next = nextRunCopy(vm, desired)
		storeSettings(vm, desired)
	default:
		storeSettings(vm, desired)
	}
	if err == nil {
		c.logEvent(35, "normal", vm, "VM %s configuration was updated.", vm.name())
	}
	return err
}

func contents(objects []*object) []doc {
	list := make([]doc, len(objects))
	for i, o := range objects {
		list[i] = o.doc
	}
	return list
}

// storeSettings replaces a stopped VM's settings, with the effects that has on its devices.
func storeSettings(vm *object, desired doc) {
	if desired.differs(vm.doc, "placement_policy.hosts") {
		removeAll(vm.list(vmHostDevices))
	}
	for _, attachment := range having(vm.list(diskAttachments), "interface", "ide", "sata") {
		attachment.update(doc{"interface": legacyDiskInterface(desired)})
	}
	vm.replace(desired.copyFrom(vm.doc, runtimeFields...))
}

func (c *call) reconfigureRunning(vm *object, desired doc, nextRun bool) error {
	pinned, pending := pinnedHosts(desired), vm.state.next
	pinnedElsewhere := desired.is("placement_policy.affinity", "pinned") && len(pinned) > 0 &&
		!slices.Contains(pinned, vm.str("host.id"))
	memoryPending := pending != nil && pending.differs(vm.doc, "memory")
	err := cmp.Or(
		conflictIf(pinnedElsewhere,
			"VM must be pinned to the host that it is running on."),
		badRequestIf(!nextRun && memoryPending && pending.differs(desired, "memory"),
			"Memory cannot be hot set: a memory next run configuration already exists."),
	)
	if err != nil {
		return err
	}
	current := vm.clone().copyFrom(desired, immediateSettings...)
	queue := pending != nil || needsNextRun(vm.doc, desired)
	if nextRun {
		queue = queue || desired.differs(vm.doc, hotSettings...)
	} else {
		left, err := c.hotPlug(vm, current, desired)
		if err != nil {
			return err
		}
		queue = queue || left
	}
	if queue {
		vm.state.next = nextRunCopy(vm, desired)
	}
	vm.replace(current)
	return nil
}

// needsNextRun reports whether the settings differ in something that takes a restart.
func needsNextRun(current, desired doc) bool {
	restartOnly := func(d doc) doc {
		d = d.clone().drop(slices.Concat(immediateSettings, hotSettings, runtimeFields)...)
		return d.drop(filter(optionalTexts, func(path string) bool { return d.str(path) == "" })...)
	}
	return !reflect.DeepEqual(restartOnly(current), restartOnly(desired))
}

// nextRunCopy returns what the engine keeps of desired for the next run. The engine stores an OVF, which cannot
// hold parts of the initialization or a password that was stored before.
func nextRunCopy(vm *object, desired doc) doc {
	next := desired.clone()
	next.sub("initialization").drop(lostInNextRun...)
	if vm.has("initialization.root_password") {
		next.drop("initialization.root_password")
	}
	return next
}

// pendingSettings returns the settings that the VM will have after its next-run copy is applied.
func pendingSettings(vm *object) doc {
	if vm.state.next == nil {
		return vm.clone()
	}
	return vm.state.next.clone().copyFrom(vm.doc, runtimeFields...).copyFrom(vm.doc, "cluster", "cpu_profile", "_cd")
}

// nextRunView returns the settings that next_run=true shows and merges into. Devices are always the current
// ones.
func nextRunView(vm *object) doc { return pendingSettings(vm).copyFrom(vm.doc, deviceSettings...) }

// applyNextRun runs once a VM is down. A copy that no longer validates is dropped.
func (c *call) applyNextRun(vm *object) {
	if vm.removed || vm.state.next == nil || !vm.is("status", "down") || vm.checkCanShare() != nil {
		return
	}
	desired := pendingSettings(vm)
	vm.state.next = nil
	if c.checkVM(desired, vm.linked("cluster", clusters), vm) == nil {
		storeSettings(vm, desired)
	}
}

// autoPin sizes and pins a VM to its host. From 4.5 on it cannot undo that.
func autoPin(c *call, vm *object) error {
	policy, optimize := "adjust", c.body.isTrue("optimize_cpu_settings")
	if !optimize {
		if c.newestLevel > 6 {
			return rejected(operationFailed, "`Pin` CPU Pinning policy is not supported.")
		}
		policy = "existing"
	}
	desired := vm.clone()
	mergeCPU(desired, doc{"auto_pinning_policy": policy})
	return c.reconfigure(vm, desired, false)
}
