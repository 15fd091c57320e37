package proxmox

import (
	"maps"
	"slices"
	"strings"
)

func init() {
	register(routes{"PUT " + ctPath + "/config": noData(func(r *request) error {
		return r.withGuestLock(lxc, r.params.number("vmid"), lockTimeout, r.updateCT)
	})})
}

// updateCT stages every key as pending, and then applies what it can. Unlike a VM's update, it stores nothing
// if a change fails to apply.
func (r *request) updateCT() error {
	set, drop, revert := r.ctOptionsIn(), r.params.list("delete"), r.params.list("revert")
	if len(set)+len(drop)+len(revert) == 0 {
		return failf("no options specified")
	}
	g, err := r.localGuest(lxc)
	if err != nil {
		return err
	}
	err = firstError(
		r.checkUnlocked(g), checkDigest(r.params["digest"], g.digest()),
		r.authorizeCT(g.config, set, slices.Concat(drop, revert)),
		r.checkCTKeyLists(set, drop, revert), checkCTChanges(g, set, drop), r.prepareCTOptions(set),
	)
	if err != nil {
		return err
	}
	defer r.watchDevices(g)()
	config := g.config.clone()
	pending := g.pending.clone()
	deleting := maps.Clone(g.deleting)
	stageCT(g, set, drop, revert)
	if err = r.applyCTChanges(g, append(drop, set.keys()...)); err != nil {
		g.config, g.pending, g.deleting = config, pending, deleting
		return err
	}
	// The engine stores the update before it looks for the bridges of all NICs.
	return g.checkBridges(g.node)
}

func (r *request) checkCTKeyLists(set values, drop, revert []string) error {
	for param, keys := range map[string][]string{"delete": drop, "revert": revert} {
		for _, key := range keys {
			switch {
			case r.ctOptions().Member(key) == nil:
				return badParam(param, "unknown option '%s'", key)
			case set.has(key):
				return badParam(param, "you can't use '-%[1]s' and '-%[2]s %[1]s' at the same time", key, param)
			case param == "delete" && slices.Contains(revert, key):
				return badParam(param, "you can't use '-delete %[1]s' and '-revert %[1]s' at the same time", key)
			}
		}
	}
	return nil
}

func checkCTChanges(g *guest, set values, drop []string) error {
	for _, key := range drop {
		switch family := baseKey(key); {
		case !g.config.has(key) && !g.pending.has(key):
		case key == "memory" || key == "rootfs" || key == "ostype":
			return failf("unable to delete required option '%s'", key)
		case key == "unprivileged":
			return failf("unable to delete read-only option: '%s'", key)
		case (family == "mp" || family == "unused") && g.config.flag("protection"):
			return g.checkProtection("can't remove CT " + g.vmid() + " drive '" + key + "'")
		}
	}
	if keys := mountKeys(set); len(keys) > 0 {
		return g.checkProtection("can't update CT " + g.vmid() + " drive '" + keys[0] + "'")
	}
	return nil
}

func stageCT(g *guest, set values, drop, revert []string) {
	for _, key := range slices.Concat(revert, drop) {
		delete(g.pending, key)
		delete(g.deleting, key)
	}
	for _, key := range drop {
		g.deleting[key] = false
	}
	for key, value := range set {
		g.stage(key, value)
	}
	g.dropNoOpPending()
}

// applyCTPending runs as a container stops and starts. A change that fails stays pending.
func applyCTPending(r *request, g *guest) { _ = r.applyCTChanges(g, g.pendingKeys()) }

// applyCTChanges applies the pending changes to the keys, except those that a running container cannot take.
func (c *cluster) applyCTChanges(g *guest, keys []string) error {
	problems := map[string]string{}
	for _, key := range keys {
		if !slices.Contains(g.pendingKeys(), key) || g.running && !isLiveOnCT(g, key) {
			continue
		}
		if err := c.applyCTChange(g, key); err != nil && g.running {
			problems[key] = "unable to hotplug " + key + ": " + err.Error()
		} else if err != nil {
			problems[key] = "unable to apply pending change " + key + " : " + err.Error()
		}
	}
	g.dropAttachedUnused()
	c.leaseAddresses(g)
	return badParams(problems)
}

// liveOnCT lists the keys, without their indexes, that take effect at once on a running container.
var liveOnCT = strings.Fields(`description onboot startup protection hostname hookscript cores tags lock
	memory swap cpulimit cpuunits unused`)

func isLiveOnCT(g *guest, key string) bool {
	switch family := baseKey(key); family {
	case "mp", "dev":
		return !g.config.has(key)
	case "net":
		// The engine's pattern for unplugging a NIC matches only a one-digit index.
		return g.pending.has(key) || keyIndex(key) < 10
	default:
		return slices.Contains(liveOnCT, family)
	}
}

func (c *cluster) applyCTChange(g *guest, key string) error {
	old, next := ctVolumeIn(key, g.config[key]), g.pending[key]
	switch baseKey(key) {
	case "net":
		if next != "" && g.running {
			if err := g.node.checkBridge(parseProperties(next, "")["bridge"]); err != nil {
				return err
			}
		}
	case "unused":
		if v := c.volume(g.node, old); next == "" && v != nil && v.owner == g.id && !g.inSnapshot(old) {
			if err := v.free(); err != nil {
				return err
			}
		}
	case "mp":
		if next != "" {
			m, err := c.ensureMount(g, parseMount(next))
			if err != nil {
				return err
			}
			g.pending[key] = m.String()
		}
		if old != "" {
			g.addUnused(old)
		}
	}
	g.commit(key)
	return nil
}
