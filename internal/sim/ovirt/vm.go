package ovirt

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/sim/server"
)

// vmState is what the engine knows about a VM but does not show in the API.
type vmState struct {
	// next is the next-run copy of the settings, or nil.
	next doc
	// transition numbers the power changes, so that a later one cancels an earlier one's steps.
	transition int
	// hasRun is set once the VM has been up, after which a plain start does not initialize it.
	hasRun bool
	// modules are the sizes of the memory hot-plugged in this run.
	modules []int64
	// run holds the settings that this run started with.
	run doc
	// delivered is the last initialization that the guest received.
	delivered  doc
	insertedCD string
	history    *History
}

func vmCollection() *collection {
	return &collection{
		kind:   vms,
		view:   viewVM,
		add:    addVM,
		update: updateVM,
		remove: removeVM,
		jobs:   true,
		access: access{add: "create_vm", update: "edit_vm_properties", remove: "delete_vm"},
		search: commonFields(searchFields{
			"cluster":                nameOfLinked("cluster", clusters),
			"cluster.name":           nameOfLinked("cluster", clusters),
			"host":                   nameOfLinked("host", hosts),
			"host.name":              nameOfLinked("host", hosts),
			"hosts.name":             nameOfLinked("host", hosts),
			"template.name":          nameOfLinked("template", templates),
			"pool":                   nameOfLinked("vm_pool", vmPools),
			"datacenter":             dataCenterName,
			"tag":                    tagNames,
			"ip":                     guestAddresses,
			"fqdn":                   valueAt("fqdn"),
			"os":                     valueAt("os.type"),
			"type":                   valueAt("type"),
			"next_run_config_exists": func(vm *object) []string { return []string{strconv.FormatBool(vm.state.next != nil)} },
		}),
		actions: map[string]action{
			"start":                  {"run", "run_vm", startVM},
			"stop":                   {"stop", "stop_vm", stopVM},
			"shutdown":               {"shutdown", "shut_down_vm", shutDownVM},
			"reboot":                 {"reboot", "reboot_vm", rebootVM},
			"reset":                  {"reset", "reset_vm", resetVM},
			"suspend":                {"hibernate", "hibernate_vm", suspendVM},
			"migrate":                {"migrate", "migrate_vm", migrateVM},
			"clone":                  {"clone", "create_vm", cloneVM},
			"detach":                 {"detach", "edit_vm_pool_configuration", detachFromPool},
			"previewsnapshot":        {"preview a Snapshot of", snapshotPermit, previewSnapshot},
			"commitsnapshot":         {"revert to a Snapshot of", snapshotPermit, commitSnapshot},
			"undosnapshot":           {"revert to a Snapshot of", snapshotPermit, undoSnapshot},
			"autopincpuandnumanodes": {"edit", "edit_vm_properties", autoPin},
		},
		children: []*collection{
			attachmentCollection(), nicCollection("configure_vm_network"), cdromCollection(),
			consoleCollection("edit_vm_properties"),
			watchdogCollection("edit_vm_properties"), numaNodeCollection(), vmHostDeviceCollection(), {kind: reportedDevices},
			snapshotCollection(), backupCollection(), assignedTagCollection(), assignedLabelCollection(), permissionCollection(),
		},
	}
}

func viewVM(c *call, vm *object, d doc) {
	// A listing ignores next_run.
	if c.boolParameter("next_run", false) && c.targets(vm) {
		clear(d)
		maps.Copy(d, nextRunView(vm))
	} else if vm.has("host") {
		d.copyFrom(vm.state.run, "os.boot")
	}
	d.set("next_run_configuration_exists", vm.state.next != nil)
	d.set("numa_tune_mode", commonTuneMode(vm))
	viewSettings(c, vm, d)
	if c.allContent() {
		d.with(doc{"initialization.configuration": doc{"type": "ovf", "data": ovfOf(d)}})
	}
	if c.filtered {
		d.drop("host", "placement_policy")
	}
}

// ovfOf returns a stand-in for the VM's OVF, which is a large XML text about its settings.
func ovfOf(settings doc) string {
	var out bytes.Buffer
	writeXML(&out, "ovf:Envelope", doc{"Content": settings}, "")
	return out.String()
}

// checkVMStatus refuses an action unless the VM's status is one of those given.
func checkVMStatus(vm *object, allowed ...string) error {
	return conflictIf(!vm.is("status", allowed...), " because the VM is in %s status.", pascal(vm.status()))
}

func checkNotImageLocked(vm *object) error {
	return conflictIf(vm.is("status", "image_locked"), lockedVM)
}

func removeVM(c *call, vm *object) error {
	keepDisks, force := c.boolParameter("detach_only", false), c.boolParameter("force", false)
	err := cmp.Or(
		vm.checkCanLock(),
		conflictIf(vm.isTrue("delete_protected"), "Delete protection is enabled. To delete the VM, disable it first."),
		conflictIf(vm.has("host"), "VM is running."),
		conflictIf(vm.is("status", "suspended"), " when the VM status is not Down."),
		conflictIf(vm.has("vm_pool"), "VM is attached to a VM-Pool."),
		checkNoBackup(vm),
		checkNoSnapshotAttached(vm),
		errIf(!force, cmp.Or(checkNotImageLocked(vm), checkNotLocked(disksOf(vm)))),
		checkDomainsActive(disksOf(vm)),
		conflictIf(keepDisks && vm.str("template.id") != zeroID,
			" and keep its disks, because the VM is based from template."),
		conflictIf(keepDisks && len(takenSnapshots(vm)) > 0, " and keep its disks while snapshots exist."),
	)
	if err != nil {
		return err
	}
	if keepDisks {
		removeAll(vm.list(diskAttachments))
	}
	c.destroyVM(vm)
	return nil
}

// destroyVM removes a VM at once, and in the background every disk that is not shareable.
func (c *call) destroyVM(vm *object) {
	if vm.has("host") {
		vm.recordEvent(server.PoweredOff)
	}
	for _, disk := range ownDisks(vm) {
		c.destroyDisk(disk)
	}
	c.logEvent(113, "normal", vm, "VM %s was removed.", vm.name())
	vm.removeFromLists(affinityGroups, "vms.vm")
	vm.remove()
}

func disksOf(owner *object) []*object {
	var found []*object
	for _, attachment := range owner.list(diskAttachments) {
		found = append(found, attachment.linked("disk", disks))
	}
	return found
}

func ownDisks(owner *object) []*object {
	return slices.DeleteFunc(disksOf(owner), func(disk *object) bool {
		return disk.isTrue("shareable") || owner.child(diskAttachments, disk.id).has("_snapshot")
	})
}

// ownImages returns the disks that a snapshot, a clone or a template copies.
func ownImages(owner *object) []*object { return having(ownDisks(owner), "storage_type", "image") }
