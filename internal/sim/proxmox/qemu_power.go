package proxmox

import (
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() {
	const status = "POST " + vmPath + "/status/"
	register(routes{
		status + "start":    requestVMStart,
		status + "stop":     requestVMStop,
		status + "shutdown": requestVMShutdown,
		status + "reboot":   requestVMReboot,
		status + "reset":    onRunningVM("qmreset", resetVM),
		status + "suspend":  onRunningVM("qmpause", suspendVM),
		status + "resume":   onRunningVM("qmresume", resumeVM),
	})
}

func requestVMStart(r *request) (any, error) {
	if err := r.rootOnly("skiplock", "stateuri", "migratedfrom", "targetstorage", "force-cpu"); err != nil {
		return nil, err
	}
	if g := r.haGuest(qemu); g != nil {
		return r.forkHAStart(g), nil
	}
	return r.forkStart(qemu), nil
}

func startVM(t *task, g *guest) error {
	if g.config.flag("template") {
		return failf("you can't start a vm if it's a template")
	}
	if err := t.checkUnlocked(g); err != nil {
		return err
	}
	if g.running {
		return failf("VM %d already running", g.id)
	}
	applyVMPending(t.request, g)
	if err := firstError(t.rebuildCloudInit(g), t.checkHardware(g), checkSizing(g.config)); err != nil {
		return err
	}
	if reason := t.behaviourOf(g).StartError; reason != "" {
		return failf("%s", reason)
	}
	t.warnOfHardware(g.config)
	t.leaseAddresses(g)
	t.powerOn(g)
	return nil
}

func (t *task) warnOfHardware(config values) {
	if config["bios"] == "ovmf" && !config.has("efidisk0") {
		t.warnf("no efidisk configured! Using temporary efivars disk.")
	}
	for _, d := range drivesOf(config) {
		if baseKey(d.key) == "scsi" && d.flag("iothread") && config["scsihw"] != "virtio-scsi-single" {
			t.warnf("iothread is only valid with virtio disk or virtio-scsi-single controller, ignoring")
		}
	}
}

// checkHardware checks at start that the VM's volumes, hook script and bridges exist. A write does not ensure that.
func (c *cluster) checkHardware(g *guest) error {
	for _, d := range drivesOf(g.config) {
		if !d.hasVolume() {
			continue
		}
		if _, err := c.activeVolume(g.node, d.file()); err != nil {
			return err
		}
	}
	if script := g.config["hookscript"]; script != "" && c.volume(g.node, script) == nil {
		return failf("hookscript error for %d on pre-start: script '%s' does not exist", g.id, script)
	}
	return g.checkBridges(g.node)
}

func (g *guest) checkBridges(on *node) error {
	for _, key := range g.nicKeys() {
		if err := on.checkBridge(parseProperties(g.config[key], "")["bridge"]); err != nil {
			return err
		}
	}
	return nil
}

func (g *guest) nicKeys() []string {
	keys := slices.DeleteFunc(g.config.keys(), func(key string) bool { return baseKey(key) != "net" })
	slices.SortFunc(keys, func(a, b string) int { return keyIndex(a) - keyIndex(b) })
	return keys
}

// keyIndex returns the index of a key such as net3.
func keyIndex(key string) int { return atoi(key[len(baseKey(key)):]) }

func checkSizing(config values) error {
	switch {
	case maxCPUs(config) > nodeCPUs:
		return failf("MAX %d vcpus allowed per VM on this node", nodeCPUs)
	case config.number("vcpus") > maxCPUs(config):
		return failf("start failed: QEMU exited with code 1")
	case !strings.Contains(config["hotplug"], "memory"):
		return nil
	case !config.flag("numa"):
		return failf("NUMA needs to be enabled for memory hotplug")
	case memoryMB(config) < staticMemoryMB:
		return failf("minimum memory must be %dMB", staticMemoryMB)
	}
	return checkLiveMemory(memoryMB(config))
}

// localVM is like localGuest, but returns the error message of the calls that first check whether a VM is running.
func (r *request) localVM() (*guest, error) {
	g, err := r.localGuest(qemu)
	if err != nil {
		return nil, failf("unable to find configuration file for VM %s on node '%s'", r.params["vmid"], r.node.name)
	}
	return g, nil
}

func requestVMStop(r *request) (any, error) {
	if err := r.rootOnly("skiplock", "keepActive", "migratedfrom"); err != nil {
		return nil, err
	}
	if g := r.haGuest(qemu); g != nil {
		if r.params.flag("overrule-shutdown") {
			return nil, badParam("overrule-shutdown", "Not applicable for HA resources.")
		}
		return r.forkHAStop(g, 0), nil
	}
	g, err := r.localVM()
	if err != nil {
		return r.forkTask("qmstop", r.params["vmid"], func(*task) error { return err }), nil
	}
	if g.shutdown != nil && r.params.flag("overrule-shutdown") {
		g.shutdown.interrupt()
	}
	return r.forkGuestTask("qmstop", qemu, func(t *task, g *guest) error {
		if err := t.checkUnlocked(g); err != nil && g.running {
			return err
		}
		if g.running {
			defer t.scheduleCleanup(g)
		}
		t.powerOff(g, PowerStop)
		return nil
	}), nil
}

func requestVMShutdown(r *request) (any, error) {
	g, err := r.localVM()
	if err := firstError(r.rootOnly("skiplock", "keepActive"), err); err != nil {
		return nil, err
	}
	force := r.params.flag("forceStop")
	if g.paused && !force {
		return nil, failf("VM is paused - cannot shutdown")
	}
	if r.goesToHA(g) {
		return r.forkHAStop(g, r.params.numberOr("timeout", defaultShutdownSeconds)), nil
	}
	upid := r.forkGuestTask("qmshutdown", qemu, func(t *task, g *guest) error {
		if err := t.checkUnlocked(g); err != nil && g.running {
			return err
		}
		if g.running {
			defer t.scheduleCleanup(g)
		}
		if g.paused {
			t.powerOff(g, PowerStop)
		}
		return t.shutDownGuest(g, force)
	})
	g.shutdown = r.tasks.byUPID[upid]
	return upid, nil
}

// requestVMReboot starts a task that ends when the VM is down. A separate task, owned by root, starts it again.
func requestVMReboot(r *request) (any, error) {
	if g := r.guests[r.params.number("vmid")]; g != nil && g.paused {
		return nil, failf("VM is paused - cannot shutdown")
	}
	return onRunningVM("qmreboot", func(t *task, g *guest) error {
		err := t.shutDownGuest(g, false)
		if err == nil {
			t.asRoot(g).forkStart(qemu)
		}
		return err
	})(r)
}

func onRunningVM(taskType string, body func(t *task, g *guest) error) handler {
	return func(r *request) (any, error) {
		g, err := r.localVM()
		if err := firstError(r.rootOnly("skiplock"), err); err != nil {
			return nil, err
		}
		if !g.running {
			return nil, failf("VM %d not running", g.id)
		}
		return r.forkGuestTask(taskType, qemu, func(t *task, g *guest) error {
			if err := t.checkUnlocked(g); err != nil {
				return err
			}
			return body(t, g)
		}), nil
	}
}

// resetVM boots the guest again in the same process, so pending changes stay pending.
func resetVM(t *task, g *guest) error {
	t.recordPower(g, PowerStop)
	t.powerOn(g)
	return nil
}

func suspendVM(t *task, g *guest) error {
	if t.params.flag("todisk") {
		return notModelled("suspending to disk")
	}
	g.paused = true
	return nil
}

func resumeVM(t *task, g *guest) error {
	if g.paused {
		g.paused = false
		t.recordGuest(server.Started, g)
	}
	return nil
}
