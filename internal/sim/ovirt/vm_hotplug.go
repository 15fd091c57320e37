package ovirt

import (
	"cmp"
	"slices"
)

const (
	memoryStep  = 128 * mib
	memorySlots = 16
)

// hotPlug applies to current the changes in desired that can be hot plugged, and reports whether any are left
// for the next run. A failed hot plug is not an error: the old value stays, nothing is queued, and only an event
// reports it.
func (c *call) hotPlug(vm *object, current, desired doc) (left bool, err error) {
	if vm.has("lease") && desired.has("lease") && desired.differs(vm.doc, "lease") {
		return false, conflict("Hot swapping VM leases is not supported.")
	}
	current.copyFrom(desired, "lease", "memory_policy.guaranteed")
	if !vm.is("status", "up") {
		current.set("memory_policy.guaranteed", min(desired.num("memory_policy.guaranteed"), vm.num("memory")))
		return desired.differs(vm.doc, "cpu.topology.sockets", "memory"), nil
	}
	if err := cmp.Or(checkCPUPlug(vm, desired), checkMemoryPlug(vm, desired)); err != nil {
		return false, err
	}
	c.plugCPUs(vm, current, desired)
	switch step := desired.num("memory") - vm.num("memory"); {
	case step > 0:
		c.plugMemory(vm, current, step)
	case step < 0:
		left = c.unplugMemory(vm, current, -step)
	}
	return left, nil
}

func changesCoresOrThreads(vm *object, desired doc) bool {
	return desired.differs(vm.doc, "cpu.topology.cores", "cpu.topology.threads")
}

func checkCPUPlug(vm *object, desired doc) error {
	host := vm.linked("host", hosts)
	plugs := desired.differs(vm.doc, "cpu.topology.sockets") && !changesCoresOrThreads(vm, desired)
	return badRequestIf(plugs && coresOf(desired) > coresOf(host.doc),
		"The requested number of vCPUs is not available on the host the VM is running on.")
}

func coresOf(d doc) int64 { return d.num("cpu.topology.sockets") * d.num("cpu.topology.cores") }

func checkMemoryPlug(vm *object, desired doc) error {
	step, maximum := desired.num("memory")-vm.num("memory"), vm.num("memory_policy.max")
	return cmp.Or(
		conflictIf(step != 0 && customProperty(vm.doc, "hugepages") != "",
			"Memory hot set is not supported for a VM with huge pages."),
		badRequestIf(step > 0 && step%memoryStep != 0, "The hot plugged memory (%dMiB) is not dividable by %dMiB.", step/mib,
			memoryStep/mib),
		conflictIf(step > 0 && desired.num("memory") > maximum,
			"Memory size (%dMB) cannot exceed maximum memory size (%dMB).", desired.num("memory")/mib, maximum/mib),
	)
}

func (c *call) plugCPUs(vm *object, current, desired doc) {
	const sockets = "cpu.topology.sockets"
	switch {
	case !desired.differs(vm.doc, sockets):
	case changesCoresOrThreads(vm, desired):
		// Nothing is plugged, yet the engine shows the new count.
		current.copyFrom(desired, sockets)
	case desired.num(sockets) < vm.num(sockets) && (vm.is("os.type", "other") || isWindows(vm.doc)):
		c.logFailure(HotPlugCPU, vm, "The guest's operating system does not support CPU hot unplug.")
	case c.attempt(HotPlugCPU, vm):
		current.copyFrom(desired, sockets)
	}
}

func (c *call) plugMemory(vm *object, current doc, step int64) {
	if len(vm.state.modules) >= memorySlots {
		c.logFailure(HotPlugMemory, vm, "No memory slot is free.")
	} else if c.attempt(HotPlugMemory, vm) {
		vm.state.modules = append(vm.state.modules, step)
		current.set("memory", vm.num("memory")+step)
		return
	}
	current.copyFrom(vm.doc, "memory_policy.guaranteed")
}

// unplugMemory removes the hot-plugged modules that fit into excess, largest first.
func (c *call) unplugMemory(vm *object, current doc, excess int64) (left bool) {
	var freed int64
	slices.SortFunc(vm.state.modules, func(a, b int64) int { return cmp.Compare(b, a) })
	vm.state.modules = slices.DeleteFunc(vm.state.modules, func(size int64) bool {
		fits := freed+size <= excess
		if fits {
			freed += size
		}
		return fits
	})
	current.set("memory", vm.num("memory")-freed)
	if freed == 0 {
		current.copyFrom(vm.doc, "memory_policy.guaranteed")
		c.logEvent(2050, "warning", vm, "No memory device of VM %s can be hot unplugged.", vm.name())
	}
	return excess%memoryStep != 0
}
