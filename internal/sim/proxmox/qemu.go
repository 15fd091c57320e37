package proxmox

import (
	"cmp"
	"maps"
	"strings"

	"github.com/virtform/virtform/spec"
)

const (
	vmPath          = "/nodes/{node}/qemu/{vmid}"
	defaultMemoryMB = 512
	hiddenPassword  = "**********"
)

// qemu is the kind of VMs. Its functions are set in init to avoid an initialization cycle.
var qemu = &guestKind{
	name: "qemu", label: "VM", configDir: "qemu-server", lockFile: "/var/lock/qemu-server/lock-%d.conf",
	haType: "vm", taskPrefix: "qm", content: "images",
}

func init() {
	qemu.volumeIn = vmVolumeIn
	qemu.status = vmStatus
	qemu.start = startVM
	qemu.applyPending = applyVMPending
	register(routes{
		"GET /nodes/{node}/qemu": listGuests(qemu),
		"GET " + vmPath: index("subdir", strings.Fields(`config cloudinit pending status unlink vncproxy termproxy migrate
			resize move rrd rrddata monitor agent snapshot spiceproxy sendkey firewall mtunnel remote_migrate`)...),
		"GET " + vmPath + "/config":         onGuest(qemu, readVMConfig),
		"GET " + vmPath + "/pending":        onGuest(qemu, readVMPending),
		"GET " + vmPath + "/status/current": onGuest(qemu, readVMStatus),
		"DELETE " + vmPath:                  onGuest(qemu, destroyVM),
	})
}

// vmOptions returns the schema of a VM's configuration.
func (c *cluster) vmOptions() *spec.Schema {
	return c.api.Operation("PUT " + vmPath + "/config").Params
}

func (c *cluster) renderVM(config values) object {
	rendered := config.typed(c.vmOptions())
	if config.has("cipassword") {
		rendered["cipassword"] = hiddenPassword
	}
	if config.has("snaptime") {
		rendered["snaptime"] = config.number("snaptime")
	}
	return rendered
}

func readVMConfig(r *request, g *guest) (any, error) {
	config, err := r.selectedConfig(g)
	if err != nil {
		return nil, err
	}
	response := r.renderVM(config)
	response["digest"] = g.digest()
	return response, nil
}

func readVMPending(r *request, g *guest) (any, error) { return g.pendingRows(r.renderVM), nil }

// selectedConfig returns the configuration that the current and snapshot parameters select.
func (r *request) selectedConfig(g *guest) (values, error) {
	switch {
	case r.params.has("snapshot"):
		return g.snapshotNamed(r.params["snapshot"])
	case r.params.flag("current"):
		return g.config, nil
	}
	return g.nextBoot(), nil
}

func memoryMB(config values) int {
	return parseProperties(config["memory"], "current").numberOr("current", defaultMemoryMB)
}

func maxCPUs(config values) int { return config.numberOr("sockets", 1) * config.numberOr("cores", 1) }

func hasAgent(config values) bool { return parseProperties(config["agent"], "enabled").flag("enabled") }

func isWindows(config values) bool { return strings.HasPrefix(config["ostype"], "w") }

func bootOrder(config values) []string {
	return parseProperties(config["boot"], "legacy").list("order")
}

// printBootOrder formats a boot order. Without devices it returns a space, which is how an empty value reads back.
func printBootOrder(devices []string) string {
	if len(devices) == 0 {
		return " "
	}
	return "order=" + strings.Join(devices, ";")
}

func bootDiskSize(config values) int64 {
	for _, key := range append(bootOrder(config), config["bootdisk"]) {
		if d := parseDrive(key, config[key]); isDriveKey(key) && config.has(key) && !d.isCDROM() {
			return parseSize(d.values["size"], 1)
		}
	}
	return 0
}

func vmStatus(g *guest) object {
	config, row := g.config, g.status()
	maps.Copy(row, object{
		"name": cmp.Or(config["name"], "VM "+g.vmid()), "cpus": config.numberOr("vcpus", min(maxCPUs(config), nodeCPUs)),
		"maxmem": int64(memoryMB(config)) * mib, "memhost": 0, "maxdisk": bootDiskSize(config),
	})
	if balloon := config.number("balloon"); balloon > 0 {
		row["balloon_min"] = int64(balloon) * mib
		row["shares"] = config.numberOr("shares", 1000)
	}
	if config.has("serial0") || config.has("serial1") || config.has("serial2") || config.has("serial3") {
		row["serial"] = 1
	}
	return row
}

func (g *guest) monitorStatus() string {
	switch {
	case g.paused:
		return "paused"
	case g.running:
		return "running"
	}
	return "stopped"
}

func readVMStatus(r *request, g *guest) (any, error) {
	row := vmStatus(g)
	row["qmpstatus"] = g.monitorStatus()
	row["ha"] = r.haStatus(g)
	if hasAgent(g.config) {
		row["agent"] = 1
	}
	if g.config.has("vga") {
		vga := parseProperties(g.config["vga"], "type")
		row["clipboard"] = nil
		if vga.has("clipboard") {
			row["clipboard"] = vga["clipboard"]
		}
		if strings.HasPrefix(vga["type"], "qxl") {
			row["spice"] = 1
		}
	}
	return row, nil
}

func destroyVM(r *request, g *guest) (any, error) {
	check := func(g *guest) error {
		if err := r.checkDestroyable(g); err != nil || !g.running {
			return err
		}
		return failf("VM %d is running - destroy failed", g.id)
	}
	if err := check(g); err != nil {
		return nil, err
	}
	return r.forkGuestTask("qmdestroy", qemu, func(t *task, g *guest) error {
		if err := check(g); err != nil {
			return err
		}
		return t.destroyGuest(g)
	}), nil
}
