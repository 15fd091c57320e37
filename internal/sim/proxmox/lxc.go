package proxmox

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/virtform/virtform/spec"
)

const (
	ctPath        = "/nodes/{node}/lxc/{vmid}"
	defaultSwapMB = 512
	// rawKey holds a container's low-level lines, such as "lxc.idmap: u 0 100000 65536".
	rawKey = "lxc"
)

// lxc is the kind of containers. Its functions are set in init to avoid an initialization cycle.
var lxc = &guestKind{
	name: "lxc", label: "CT", configDir: "lxc", lockFile: "/run/lock/lxc/pve-config-%d.lock",
	haType: "ct", taskPrefix: "vz", content: "rootdir",
}

func init() {
	lxc.volumeIn = ctVolumeIn
	lxc.status = ctStatus
	lxc.start = startCT
	lxc.applyPending = applyCTPending
	register(snapshotRoutes(lxc))
	register(routes{
		"GET /nodes/{node}/lxc": listGuests(lxc),
		"GET " + ctPath: index("subdir", strings.Fields(`config pending status vncproxy termproxy vncwebsocket
			spiceproxy migrate clone rrd rrddata firewall snapshot resize interfaces`)...),
		"GET " + ctPath + "/config":         onGuest(lxc, readCTConfig),
		"GET " + ctPath + "/pending":        onGuest(lxc, readCTPending),
		"GET " + ctPath + "/status/current": onGuest(lxc, readCTStatus),
		"DELETE " + ctPath:                  onGuest(lxc, destroyCT),
	})
}

// ctOptions returns the schema of a container's configuration.
func (c *cluster) ctOptions() *spec.Schema {
	return c.api.Operation("PUT " + ctPath + "/config").Params
}

// ctOptionsIn picks the keys of a container's configuration from a request's parameters.
func (r *request) ctOptionsIn() values {
	options := r.params.without("node", "vmid", "delete", "revert", "digest")
	maps.DeleteFunc(options, func(key, _ string) bool { return r.ctOptions().Member(key) == nil })
	return options
}

// hiddenKeys lists the configuration keys that the caller may not read.
func (r *request) hiddenKeys(g *guest) []string {
	if r.hasPrivilege(g.aclPath(), "VM.Config.Options") {
		return nil
	}
	return []string{"env"}
}

func readCTConfig(r *request, g *guest) (any, error) {
	config, err := r.selectedConfig(g)
	if err != nil {
		return nil, err
	}
	response := config.without(r.hiddenKeys(g)...).typed(r.ctOptions())
	response["digest"] = g.digest()
	if config.has(rawKey) {
		var pairs [][]string
		for line := range strings.SplitSeq(config[rawKey], "\n") {
			pairs = append(pairs, strings.SplitN(line, ": ", 2))
		}
		response[rawKey] = pairs
	}
	return response, nil
}

// readCTPending omits the low-level lines, because the engine omits every value that is not plain text.
func readCTPending(r *request, g *guest) (any, error) {
	hidden := append(r.hiddenKeys(g), rawKey)
	rows := g.pendingRows(func(config values) object { return config.typed(r.ctOptions()) })
	return slices.DeleteFunc(rows, func(row object) bool {
		return slices.ContainsFunc(hidden, func(key string) bool { return row["key"] == key })
	}), nil
}

func ctStatus(g *guest) object {
	config, row := g.config, g.status()
	maps.Copy(row, object{
		"type": lxc.name, "name": cmp.Or(config["hostname"], "CT"+g.vmid()), "cpus": config.numberOr("cores", nodeCPUs),
		"maxmem": int64(config.numberOr("memory", defaultMemoryMB)) * mib,
		"swap":   0, "maxswap": int64(config.number("swap")) * mib,
		"maxdisk": parseSize(parseMount(config["rootfs"]).values["size"], 1), "diskread": 0, "diskwrite": 0,
	})
	return row
}

func readCTStatus(r *request, g *guest) (any, error) {
	row := ctStatus(g)
	row["ha"] = r.haStatus(g)
	return row, nil
}

func destroyCT(r *request, g *guest) (any, error) {
	check := func(g *guest) error {
		if err := firstError(r.checkDestroyable(g), r.checkUnlocked(g)); err != nil {
			return err
		}
		if !g.running || r.params.flag("force") {
			return nil
		}
		return failf("unable to destroy CT %d - container is running", g.id)
	}
	if err := check(g); err != nil {
		return nil, err
	}
	return r.forkGuestTask("vzdestroy", lxc, func(t *task, g *guest) error {
		if err := check(g); err != nil {
			return err
		}
		t.powerOff(g, PowerStop)
		return t.destroyGuest(g)
	}), nil
}
