package ovirt

import (
	"cmp"
	"slices"
	"strconv"
)

func cdromCollection() *collection {
	return &collection{
		kind: cdroms, list: cdromOf, update: changeCD, jobs: true, access: writesNeed("change_vm_cd"), view: viewCDROM,
	}
}

func viewCDROM(c *call, cdrom *object, d doc) {
	if vm := cdrom.parent; c.boolParameter("current", false) && c.targets(cdrom) && vm.has("host") {
		d.set("file", fileRef(vm.state.insertedCD))
	}
}

func fileRef(id string) doc {
	if id == "" {
		return nil
	}
	return doc{"id": id}
}

func cdromOf(_ *call, owner *object) []*object {
	return []*object{owner.transient(cdroms, zeroID, build(doc{"file": fileRef(owner.str("_cd"))}))}
}

func (e *engine) isISO(id string) bool {
	disk := e.find(disks, id)
	return disk != nil && disk.is("content_type", "iso")
}

// changeCD swaps the inserted CD if current=true. Otherwise it is an ordinary update of the VM.
func changeCD(c *call, cdrom *object) error {
	if !c.body.has("file") {
		return c.require("file")
	}
	vm, id := cdrom.parent, c.body.str("file.id")
	if c.boolParameter("current", false) {
		err := cmp.Or(
			checkVMStatus(vm, "up", "powering_up", "paused"),
			badRequestIf(id != "" && !c.isISO(id), "Invalid ISO image path."),
		)
		if err == nil {
			vm.state.insertedCD = id
		}
		return err
	}
	desired := vm.clone().drop("_cd")
	if id != "" {
		desired.set("_cd", id)
	}
	return c.reconfigure(vm, desired, false)
}

// consoleCollection lists the consoles of the next run, unless current=true.
func consoleCollection(permit string) *collection {
	return &collection{
		kind: consoles, list: consolesOf, add: addConsole, remove: removeConsole, access: writesNeed(permit),
	}
}

func removeConsole(c *call, console *object) error {
	isOther := func(protocol string) bool { return !console.is("protocol", protocol) }
	return c.setGraphics(console.parent, filter(graphicsOf(console.parent), isOther))
}

func graphicsOf(owner *object) []string {
	if owner.kind == vms && owner.state.next != nil {
		return owner.state.next.strs("_graphics")
	}
	return owner.strs("_graphics")
}

func consolesOf(c *call, owner *object) []*object {
	protocols := graphicsOf(owner)
	if c.boolParameter("current", false) && owner.has("host") {
		protocols = owner.strs("_graphics")
	}
	var list []*object
	for _, protocol := range protocols {
		list = append(list, console(owner, protocol))
	}
	return list
}

func console(owner *object, protocol string) *object {
	return owner.transient(consoles, hexID(protocol), doc{"protocol": protocol})
}

func addConsole(c *call, owner *object) (*object, error) {
	protocol, have := c.body.str("protocol"), graphicsOf(owner)
	err := cmp.Or(
		c.require("protocol"),
		conflictIf(slices.Contains(have, protocol), "Only one device with this graphics type is allowed."),
	)
	if err != nil {
		return nil, err
	}
	protocols := slices.Concat(have, []string{protocol})
	slices.Sort(protocols)
	return console(owner, protocol), c.setGraphics(owner, protocols)
}

func (c *call) setGraphics(owner *object, protocols []string) error {
	if owner.kind == vms {
		desired := pendingSettings(owner).copyFrom(owner.doc, "initialization").with(doc{"_graphics": protocols})
		return c.reconfigure(owner, desired, true)
	}
	owner.update(doc{"_graphics": protocols})
	return nil
}

func watchdogCollection(permit string) *collection {
	return rules{
		required: []string{"action", "model"},
		defaults: doc{"id": zeroID},
		check: func(_ *call, ch change) error {
			return cmp.Or(
				conflictIf(ch.isNew() && len(ch.parent.children[watchdogs]) > 0, "A watchdog already exists."),
				badRequestIf(!ch.is("model", "i6300esb"), "The watchdog model is not supported by the operating system."),
			)
		},
	}.apply(&collection{kind: watchdogs, access: writesNeed(permit)})
}

func numaNodeCollection() *collection {
	return rules{
		required: []string{"index", "memory", "cpu.cores"},
		defaults: doc{"numa_tune_mode": "interleave"},
		check: func(_ *call, ch change) error {
			ch.clearBlank(ch.doc, "numa_node_pins")
			others := contents(except(ch.parent.list(vmNumaNodes), ch.self))
			return checkNumaNodes(ch.parent.doc, append(others, ch.doc))
		},
	}.apply(&collection{kind: vmNumaNodes, access: writesNeed("edit_vm_properties")})
}

// hostNumaNodeCount is how many NUMA nodes every simulated host has.
const hostNumaNodeCount = 2

// checkNumaNodes validates a VM's nodes as a whole. Their memory is in MiB.
func checkNumaNodes(vm doc, nodes []doc) error {
	var indexes, cpus []string
	var memory int64
	for _, node := range nodes {
		pins := node.column("numa_node_pins.numa_node_pin", "index")
		err := cmp.Or(
			badRequestIf(slices.Contains(indexes, node.str("index")), "The NUMA node index %s is used twice.",
				node.str("index")),
			badRequestIf(node.num("index") < 0 || node.num("index") >= int64(len(nodes)),
				"NUMA node indices must be continuous and start at 0."),
			badRequestIf(len(pins) > 0 && len(pinnedHosts(vm)) == 0,
				"VM must be pinned to at least one host to pin a NUMA node."),
			badRequestIf(!allBelow(pins, hostNumaNodeCount), "A NUMA node is pinned to a node that the host does not have."),
			badRequestIf(node.is("numa_tune_mode", "preferred") && len(pins) > 1,
				"A preferred NUMA node must be pinned to a single host node."),
		)
		if err != nil {
			return err
		}
		indexes = append(indexes, node.str("index"))
		cpus = append(cpus, node.column("cpu.cores.core", "index")...)
		memory += node.num("memory") * mib
	}
	return cmp.Or(
		badRequestIf(int64(len(nodes)) > vcpus(vm), "The VM has more NUMA nodes than CPUs."),
		badRequestIf(!allBelow(cpus, vcpus(vm)), "A NUMA node names a CPU that the VM does not have."),
		badRequestIf(hasDuplicates(cpus), "A CPU is assigned to more than one NUMA node."),
		badRequestIf(memory > vm.num("memory"), "The NUMA nodes have more memory than the VM."),
	)
}

func allBelow(numbers []string, limit int64) bool {
	return !slices.ContainsFunc(numbers, func(text string) bool {
		n, err := strconv.ParseInt(text, 10, 64)
		return err != nil || n < 0 || n >= limit
	})
}

func hasDuplicates(values []string) bool { return len(distinct(values)) != len(values) }

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// commonTuneMode returns a VM's numa_tune_mode, which is the mode that all its nodes share, or nil.
func commonTuneMode(vm *object) any {
	nodes := vm.list(vmNumaNodes)
	if len(nodes) == 0 || len(having(nodes, "numa_tune_mode", nodes[0].str("numa_tune_mode"))) < len(nodes) {
		return nil
	}
	return nodes[0].get("numa_tune_mode")
}

func vmHostDeviceCollection() *collection {
	return &collection{
		kind: vmHostDevices, add: addHostDevice, remove: rules{}.remove,
		access: writesNeed("edit_admin_vm_properties").forAdmins(),
	}
}

func addHostDevice(c *call, vm *object) (*object, error) {
	pinned := pinnedHosts(vm.doc)
	err := cmp.Or(
		c.require("id|name"),
		conflictIf(len(pinned) == 0, "VM must be pinned to a host."),
		conflictIf(len(pinned) > 1, "VM must be pinned to a single host."),
	)
	if err != nil {
		return nil, err
	}
	host := c.find(hosts, pinned[0])
	device := host.child(hostDevices, cmp.Or(c.body.str("id"), hexID(c.body.str("name"))))
	if device == nil {
		return nil, badRequest("One or more of the specified host devices were not found.")
	}
	if assigned := vm.child(vmHostDevices, device.id); assigned != nil {
		return assigned, nil
	}
	return vm.create(vmHostDevices, device.clone().with(doc{"host": host.ref(), "placeholder": false})), nil
}
