package proxmox

import (
	"net/netip"
	"slices"
	"strings"
)

func init() {
	const status = "POST " + ctPath + "/status/"
	register(routes{
		status + "start":                requestCTStart,
		status + "stop":                 onRunningCT(requestCTStop),
		status + "shutdown":             onRunningCT(requestCTShutdown),
		status + "reboot":               onRunningCT(requestCTReboot),
		"POST " + ctPath + "/migrate":   onGuest(lxc, migrateCT),
		"GET " + ctPath + "/interfaces": readCTInterfaces,
	})
}

// runningCT returns the request's container if it runs on this node, and nil otherwise.
func (r *request) runningCT() *guest {
	if g, err := r.localGuest(lxc); err == nil && g.running {
		return g
	}
	return nil
}

func onRunningCT(handle func(r *request, g *guest) string) handler {
	return func(r *request) (any, error) {
		g := r.runningCT()
		if err := r.rootOnly("skiplock"); err != nil {
			return nil, err
		}
		if g == nil {
			return nil, failf("CT %s not running", r.params["vmid"])
		}
		return handle(r, g), nil
	}
}

func requestCTStart(r *request) (any, error) {
	if err := r.rootOnly("skiplock"); err != nil {
		return nil, err
	}
	if r.runningCT() != nil {
		return nil, failf("CT %s already running", r.params["vmid"])
	}
	if g := r.haGuest(lxc); g != nil {
		return r.forkHAStart(g), nil
	}
	return r.forkStart(lxc), nil
}

func startCT(t *task, g *guest) error {
	switch err := t.checkUnlocked(g); {
	case g.config.flag("template"):
		return failf("you can't start a CT if it's a template")
	case err != nil:
		return err
	case g.running:
		return failf("CT %d already running", g.id)
	}
	applyCTPending(t.request, g)
	for _, key := range mountKeys(g.config) {
		switch m := parseMount(g.config[key]); {
		case m.flag("quota") && g.config.flag("unprivileged"):
			return failf("Quotas are not supported by unprivileged containers.")
		case m.kind() == volumeMount:
			if _, err := t.activeVolume(g.node, m.volume()); err != nil {
				return err
			}
		}
	}
	if err := g.checkBridges(g.node); err != nil {
		return err
	}
	if reason := t.behaviourOf(g).StartError; reason != "" {
		return failf("%s", reason)
	}
	t.powerOn(g)
	return nil
}

func requestCTStop(r *request, g *guest) string {
	if r.goesToHA(g) {
		return r.forkHAStop(g, 0)
	}
	if g.shutdown != nil && r.params.flag("overrule-shutdown") {
		g.shutdown.interrupt()
	}
	return r.forkGuestTask("vzstop", lxc, func(t *task, g *guest) error {
		err := t.checkUnlocked(g)
		if err == nil {
			t.powerOff(g, PowerStop)
		}
		return err
	})
}

func requestCTShutdown(r *request, g *guest) string {
	if r.goesToHA(g) {
		return r.forkHAStop(g, r.params.numberOr("timeout", defaultShutdownSeconds))
	}
	return r.forkGuestTask("vzshutdown", lxc, func(t *task, g *guest) error {
		return t.shutDownCT(g, t.params.flag("forceStop"))
	})
}

func (t *task) shutDownCT(g *guest, force bool) error {
	if err := t.checkUnlocked(g); err != nil {
		return err
	}
	if t.shutDownGuest(g, force) != nil {
		return failf("container did not stop")
	}
	return nil
}

func requestCTReboot(r *request, _ *guest) string {
	return r.forkGuestTask("vzreboot", lxc, func(t *task, g *guest) error {
		if err := t.shutDownCT(g, false); err != nil {
			return err
		}
		return startCT(t, g)
	})
}

// migrateCT moves a running container only by stopping it, and starting it on the target.
func migrateCT(r *request, g *guest) (any, error) {
	target, err := r.migrationTarget()
	if err != nil {
		return nil, err
	}
	if g.running && !r.params.flag("online") && !r.params.flag("restart") {
		return nil, failf("can't migrate running container without --online or --restart")
	}
	storages, err := r.storageMapParam("target-storage", g, target)
	if err != nil {
		return nil, err
	}
	if r.goesToHA(g) {
		return r.forkHAMigration(g, target), nil
	}
	stopped := false
	return r.forkMigration("vzmigrate", g, migration{
		target: target, storages: storages,
		prepare: func(t *task, g *guest) error {
			if err := t.checkCTCanMove(g); err != nil {
				return err
			}
			stopped = g.running
			return firstError(t.shutDownGuest(g, true), t.scanLocalMounts(g))
		},
		// A container that was stopped for the migration starts again, whether or not it moved.
		finish: func(t *task, g *guest) {
			if !stopped {
				return
			}
			if err := startCT(t, g); err != nil {
				t.logf("ERROR: %v", err)
			}
		},
	}), nil
}

func (r *request) checkCTCanMove(g *guest) error {
	if g.running && r.params.flag("online") {
		return failf("lxc live migration is currently not implemented")
	}
	for _, key := range mountKeys(g.config) {
		if m := parseMount(g.config[key]); m.kind() != volumeMount && !m.flag("shared") {
			return failf("cannot migrate local %s mount point '%s'", m.kind(), key)
		}
	}
	return nil
}

// scanLocalMounts checks that the local volumes can move. It runs after the container has stopped.
func (r *request) scanLocalMounts(g *guest) error {
	for _, v := range r.localVolumes(g) {
		switch {
		case g.inSnapshot(v.id()) && !v.canMigrateSnapshots():
			return failf("can't migrate local volume '%s': non-migratable snapshot exists", v.id())
		case v.owner != g.id:
			return failf("can't migrate local volume '%s': owned by other guest (owner = %d)", v.id(), v.owner)
		case v.base != nil:
			return failf("can't migrate local volume '%s': clone of '%s'", v.id(), v.base.name)
		}
	}
	return nil
}

// readCTInterfaces returns null for a container that is not running on this node.
func readCTInterfaces(r *request) (any, error) {
	g := r.runningCT()
	if g == nil {
		return nil, nil
	}
	rows := []object{ctInterface("lo", loopbackMAC, loopbackAddresses...)}
	for _, key := range g.nicKeys() {
		nic := parseProperties(g.config[key], "")
		addresses := slices.DeleteFunc(r.addressesOf(g, key, nic["hwaddr"], nic), func(address netip.Prefix) bool {
			leased := nic["ip"] == "dhcp" && r.hasBooted(g) && !nic.flag("link_down")
			return address.Addr().Is4() && address.String() != nic["ip"] && !leased
		})
		rows = append(rows, ctInterface(nic["name"], nic["hwaddr"], addresses...))
	}
	return rows, nil
}

func ctInterface(name, mac string, addresses ...netip.Prefix) object {
	row := object{"name": name, "hardware-address": strings.ToLower(mac), "hwaddr": strings.ToLower(mac)}
	listed := []object{}
	for _, address := range addresses {
		family := "inet6"
		if address.Addr().Is4() {
			family = "inet"
		}
		row[family] = address.String()
		listed = append(listed, object{
			"ip-address": address.Addr().String(), "ip-address-type": family, "prefix": address.Bits(),
		})
	}
	row["ip-addresses"] = listed
	return row
}
