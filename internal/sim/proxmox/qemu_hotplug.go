package proxmox

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Memory can be hot-plugged in whole modules above a fixed part.
const (
	staticMemoryMB = 1024
	memoryModuleMB = 512
)

// liveKeys lists the keys, without their indexes, that take effect at once on a running VM.
var liveKeys = append(strings.Fields(`description hookscript lock migrate_downtime migrate_speed name onboot
	protection shares startup tags vmstatestorage cpulimit cpuunits ipconfig`), cloudInitKeys...)

// errStaysPending means that a change waits for the next boot. It is not reported as a failure.
var errStaysPending = errors.New("cannot be hot-plugged")

func hotplugIf(possible bool) error {
	if possible {
		return nil
	}
	return errStaysPending
}

// applyVMPending runs at a stop or a start, where the engine only logs what fails.
func applyVMPending(r *request, g *guest) { _ = r.applyColdChanges(g) }

// applyColdChanges applies every pending change of a stopped VM.
func (c *cluster) applyColdChanges(g *guest) error {
	problems := map[string]string{}
	for _, key := range g.pendingKeys() {
		if err := c.applyVMChange(g, key); err != nil {
			problems[key] = "unable to apply pending change " + key + " : " + err.Error()
		}
	}
	g.dropAttachedUnused()
	return badParams(problems)
}

// applyVMChange applies one pending change, and releases any volume or lease that is no longer used.
func (c *cluster) applyVMChange(g *guest, key string) error {
	old := parseDrive(key, g.config[key])
	if isDriveKey(key) && old.file() != parseDrive(key, g.pending[key]).file() {
		if err := c.detachDrive(g, old, g.deleting[key]); err != nil {
			return err
		}
	}
	g.commit(key)
	if baseKey(key) == "net" {
		c.leaseAddresses(g)
	}
	return nil
}

// hotplug applies the pending changes to the keys that a running VM can take without a reboot.
func (c *cluster) hotplug(g *guest, keys []string) error {
	features := g.config.list("hotplug")
	if cmp.Or(g.config["hotplug"], "1") == "1" {
		features = []string{"network", "disk", "usb"}
	}
	problems := map[string]string{}
	for _, key := range g.pendingKeys() {
		if !slices.Contains(keys, key) && !slices.Contains(liveKeys, baseKey(key)) {
			continue
		}
		err := c.checkHotplug(g, key, features)
		if err == nil {
			err = c.applyVMChange(g, key)
		}
		if err != nil && !errors.Is(err, errStaysPending) {
			problems[key] = "hotplug problem - " + err.Error() + "\n"
		}
	}
	if slices.Contains(features, "cloudinit") {
		g.cloudInitConfig = g.config.clone()
	}
	return badParams(problems)
}

// checkHotplug returns nil if a running VM can take the pending change, and errStaysPending
// if it must wait for a reboot.
func (c *cluster) checkHotplug(g *guest, key string, features []string) error {
	old, next := g.config[key], g.pending[key]
	if isDriveKey(key) {
		return c.checkDriveHotplug(g, parseDrive(key, old), parseDrive(key, next), slices.Contains(features, "disk"))
	}
	switch baseKey(key) {
	case "net":
		return c.checkNICHotplug(g, key, slices.Contains(features, "network"))
	case "hotplug":
		return hotplugIf(!strings.Contains(old+next, "memory") && !strings.Contains(old+next, "cpu"))
	case "tablet":
		return hotplugIf(slices.Contains(features, "usb"))
	case "usb":
		supportedOS := slices.Contains([]string{"l26", "win8", "win10", "win11"}, g.config["ostype"])
		return hotplugIf(slices.Contains(features, "usb") && supportedOS)
	case "balloon":
		return hotplugIf((old == "0") == (next == "0"))
	case "agent":
		settings := func(text string) values { return parseProperties(text, "enabled").without("fstrim_cloned_disks") }
		return hotplugIf(old != "" && next != "" && maps.Equal(settings(old), settings(next)))
	case "vcpus":
		return firstError(hotplugIf(slices.Contains(features, "cpu")), checkLiveCPUs(g))
	case "memory":
		return firstError(hotplugIf(slices.Contains(features, "memory")), checkLiveMemory(memoryMB(g.pending)))
	}
	return hotplugIf(slices.Contains(liveKeys, baseKey(key)))
}

func checkLiveCPUs(g *guest) error {
	if g.pending.number("vcpus") > maxCPUs(g.config) {
		return failf("you can't add more vcpus than maxcpus")
	}
	return nil
}

func checkLiveMemory(megabytes int) error {
	if megabytes < staticMemoryMB {
		return failf("memory can't be lower than %d MB", staticMemoryMB)
	}
	if megabytes%memoryModuleMB != 0 {
		return failf("memory size (%d) must be aligned to %d for hotplugging", megabytes, memoryModuleMB)
	}
	return nil
}

func differIn(a, b values, keys string) bool {
	return slices.ContainsFunc(strings.Fields(keys), func(key string) bool { return a[key] != b[key] })
}

func (c *cluster) checkNICHotplug(g *guest, key string, pluggable bool) error {
	old, next := parseNIC(g.config[key]), parseNIC(g.pending[key])
	if differIn(old, next, "model macaddr queues mtu") || !old.has("bridge") || !next.has("bridge") {
		if !pluggable {
			return errStaysPending
		}
		if g.config.has(key) {
			if err := c.unplug(g, key); err != nil {
				return err
			}
		}
	}
	return g.node.checkBridge(next["bridge"])
}

func (c *cluster) checkDriveHotplug(g *guest, old, next drive, pluggable bool) error {
	bus := baseKey(old.key)
	changed := old.file() != "" && next.file() != ""
	switch {
	case bus == "efidisk" || bus == "tpmstate":
		return errStaysPending
	case changed && old.isCDROM() != next.isCDROM():
		return failf("unable to change media type")
	case changed && old.isCDROM():
		return nil
	case changed && old.file() == next.file():
		return hotplugIf(!differIn(old.values, next.values, "aio cache discard iothread queues ssd ro product vendor"))
	case !pluggable || bus == "ide" || bus == "sata":
		return errStaysPending
	case old.file() != "" && slices.Contains(bootOrder(g.config), old.key):
		return failf("can't unplug bootdisk '%s'", old.key)
	case old.file() != "" && bus == "virtio":
		return c.unplug(g, old.key)
	}
	return nil
}

// unplug removes a PCI device. Unlike a SCSI disk, it can be removed only if the guest cooperates.
func (c *cluster) unplug(g *guest, key string) error {
	if c.behaviourOf(g).KeepsDevices {
		return failf("error on hot-unplugging device '%s' - still busy in guest?", key)
	}
	return nil
}
