package ovirt

import (
	"cmp"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

// powerStep runs part of a power change after d, unless another change has begun by then.
func (c *call) powerStep(vm *object, d time.Duration, run func()) {
	transition := vm.state.transition
	c.jobStep(d, func() {
		if vm.state.transition == transition && !vm.removed {
			run()
		}
	})
}

// beginTransition starts a power change, cancelling the steps of any earlier one.
func beginTransition(vm *object, status string) {
	vm.state.transition++
	vm.update(doc{"status": status})
}

func startVM(c *call, vm *object) error {
	err := cmp.Or(vm.checkCanLock(), checkNotImageLocked(vm), checkVMStatus(vm, "down", "paused", "suspended"))
	if err != nil {
		return err
	}
	if vm.is("status", "paused") {
		beginTransition(vm, "up")
		vm.recordEvent(server.Started)
		c.reportAddressesLater(vm)
		return nil
	}
	run := vm.clone()
	if once := c.body.sub("vm"); once != nil {
		if err := c.withBody(vms, once).mergeSettings(run); err != nil {
			return err
		}
		if cd := once.column("cdroms.cdrom", "file.id"); len(cd) > 0 {
			run.set("_cd", cd[0])
		}
	}
	method, err := initializationMethod(c.body, run, vm.state.hasRun)
	if err != nil {
		return err
	}
	plugged := pluggedDisks(vm)
	err = cmp.Or(checkNotLocked(plugged), checkDomainsActive(plugged), checkBootable(vm, run), checkClusterQuota(vm))
	if err != nil {
		return err
	}
	host, err := c.schedule(vm, run, vm.linked("cluster", clusters).referrers(hosts, "cluster"))
	if err != nil {
		return err
	}
	if vm.is("status", "suspended") {
		c.resume(vm, host)
		return nil
	}
	c.launch(vm, host, run.with(doc{
		"_method": method, "run_once": c.body.has("vm"),
		"start_paused": run.isTrue("start_paused") || c.body.isTrue("pause"),
	}))
	return nil
}

func pluggedDisks(vm *object) []*object {
	return filter(disksOf(vm), func(disk *object) bool { return vm.child(diskAttachments, disk.id).isTrue("active") })
}

func checkBootable(vm *object, run doc) error {
	onlyDisk := slices.Equal(run.strs("os.boot.devices.device"), []string{"hd"})
	return conflictIf(onlyDisk && len(pluggedDisks(vm)) == 0,
		" without at least one bootable disk. Attach one, or choose another boot device.")
}

func (c *call) launch(vm, host *object, run doc) {
	vm.state.run = run
	vm.state.insertedCD = run.str("_cd")
	vm.state.modules = nil
	vm.update(doc{"host": host.ref(), "start_time": now(), "run_once": run.isTrue("run_once"), "stop_reason": nil})
	beginTransition(vm, "wait_for_launch")
	c.powerStep(vm, c.taskTime()/2, func() {
		if !c.attempt(StartVM, vm) {
			c.powerOff(vm)
			return
		}
		bootGuest(vm)
		if run.isTrue("start_paused") {
			beginTransition(vm, "paused")
			return
		}
		c.comeUp(vm, "powering_up")
	})
}

// comeUp sets a transient status, and later sets the VM up.
func (c *call) comeUp(vm *object, status string) {
	beginTransition(vm, status)
	c.powerStep(vm, c.taskTime()/2, func() {
		vm.state.hasRun = true
		beginTransition(vm, "up")
		c.reportAddressesLater(vm)
	})
}

func (c *call) resume(vm, host *object) {
	vm.update(doc{"host": host.ref(), "run_once": false})
	vm.recordEvent(server.Started)
	c.comeUp(vm, "restoring_state")
}

// powerOff ends a run. The next-run copy is applied a moment after the VM's status becomes down.
func (c *call) powerOff(vm *object) {
	vm.update(doc{"host": nil, "fqdn": nil, "start_time": nil, "run_once": nil, "stop_time": now()})
	beginTransition(vm, "down")
	if vm.state.next != nil {
		c.after(c.taskTime()/4, func() { c.applyNextRun(vm) })
	}
}

func checkStoppable(c *call, vm *object) error {
	return cmp.Or(
		conflictIf(vm.is("status", "saving_state", "restoring_state"), "The VM is saving/restoring its state."),
		conflictIf(vm.is("status", "image_locked"), "VM is not running."),
		errIf(vm.is("status", "unknown"), checkVMStatus(vm)),
		errIf(!c.body.isTrue("force"), checkNoBackup(vm)),
	)
}

func stopVM(c *call, vm *object) error {
	if vm.is("status", "down") {
		return nil
	}
	if err := checkStoppable(c, vm); err != nil {
		return err
	}
	vm.state.history.PowerOffs++
	vm.recordEvent(server.PoweredOff)
	vm.update(doc{"stop_reason": c.body.str("reason")})
	c.logEvent(33, "normal", vm, "VM %s was powered off.", vm.name())
	if vm.is("status", "suspended") {
		c.powerOff(vm)
		return nil
	}
	beginTransition(vm, "powering_down")
	c.powerStep(vm, c.taskTime()/4, func() { c.powerOff(vm) })
	return nil
}

// acpiTimeout is how many task times a guest that ignores a shutdown stays in powering_down.
const acpiTimeout = 5

// shutDownVM is graceful only from up; in any other status it cuts the power.
func shutDownVM(c *call, vm *object) error {
	if vm.is("status", "powering_down") {
		return nil
	}
	if !vm.is("status", "up", "migrating") {
		return stopVM(c, vm)
	}
	if err := checkStoppable(c, vm); err != nil {
		return err
	}
	vm.update(doc{"stop_reason": c.body.str("reason")})
	c.askGuestToStop(vm, "powering_down", func() { c.powerOff(vm) })
	return nil
}

// askGuestToStop asks the guest to shut down. It never cuts the power, so a guest that ignores the request
// returns to up.
func (c *call) askGuestToStop(vm *object, status string, stopped func()) {
	beginTransition(vm, status)
	if c.guestOf(vm).IgnoresACPI || !c.attempt(ShutDownVM, vm) {
		c.powerStep(vm, acpiTimeout*c.taskTime(), func() { beginTransition(vm, "up") })
		return
	}
	c.powerStep(vm, c.taskTime(), func() {
		vm.state.history.CleanShutdowns++
		vm.recordEvent(server.Stopped)
		stopped()
	})
}

// rebootVM reboots a VM. If a next-run copy is pending, the reboot is cold and passes through down.
func rebootVM(c *call, vm *object) error {
	err := cmp.Or(checkVMStatus(vm, "up", "powering_up"), errIf(!c.body.isTrue("force"), checkNoBackup(vm)))
	if err != nil {
		return err
	}
	c.askGuestToStop(vm, "reboot_in_progress", func() {
		if vm.state.next == nil {
			c.rebootGuest(vm)
			return
		}
		host := vm.linked("host", hosts)
		c.powerOff(vm)
		c.powerStep(vm, c.taskTime()/2, func() {
			c.applyNextRun(vm)
			c.launch(vm, host, vm.clone())
		})
	})
	return nil
}

func (c *call) rebootGuest(vm *object) {
	vm.state.run.drop("_method")
	bootGuest(vm)
	c.comeUp(vm, "reboot_in_progress")
}

func resetVM(c *call, vm *object) error {
	err := cmp.Or(
		badRequestIf(levelOf(vm.doc, vm.linked("cluster", clusters)) < 6,
			"Reset is not supported at this compatibility level."),
		checkVMStatus(vm, "up", "powering_up", "powering_down", "reboot_in_progress", "paused"),
	)
	if err == nil {
		vm.state.history.PowerOffs++
		vm.recordEvent(server.PoweredOff)
		c.rebootGuest(vm)
	}
	return err
}

func suspendVM(c *call, vm *object) error {
	err := cmp.Or(
		vm.checkCanLock(),
		conflictIf(!vm.is("status", "up"), "VM is not up."),
		conflictIf(vm.isTrue("stateless") || vm.has("vm_pool"), "A stateless VM or a member of a pool cannot be suspended."),
	)
	if err != nil {
		return err
	}
	release := vm.lock("The VM is hibernating.")
	beginTransition(vm, "saving_state")
	c.background(SuspendVM, vm, func(succeeded bool) {
		release()
		beginTransition(vm, "up")
		if succeeded {
			vm.update(doc{"status": "suspended", "host": nil, "fqdn": nil, "run_once": nil})
			vm.recordEvent(server.Stopped)
		}
	})
	return nil
}
