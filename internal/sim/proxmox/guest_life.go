package proxmox

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/virtform/virtform/internal/sim/server"
)

const defaultShutdownSeconds = 60

// powerOn records that a guest has booted.
func (c *cluster) powerOn(g *guest) {
	g.running = true
	g.bootedAt = time.Now()
	g.bootConfig = g.config.clone()
	g.boots++
	c.recordPower(g, PowerStart)
}

var powerEventKinds = map[PowerAction]server.EventKind{
	PowerStart: server.Started, PowerShutdown: server.Stopped, PowerStop: server.PoweredOff,
}

func (c *cluster) recordPower(g *guest, action PowerAction) {
	c.powerEvents = append(c.powerEvents, PowerEvent{VMID: g.id, Action: action, Time: time.Now()})
	c.recordGuest(powerEventKinds[action], g)
}

// powerOff records how a running guest went down, and applies its pending changes.
func (r *request) powerOff(g *guest, how PowerAction) {
	if !g.running {
		return
	}
	g.running, g.paused = false, false
	r.recordPower(g, how)
	g.kind.applyPending(r, g)
}

// shutDownGuest asks the guest to power off. If the guest ignores that, it waits for the whole timeout.
func (t *task) shutDownGuest(g *guest, force bool) error {
	if !g.running || !t.behaviourOf(g).IgnoresACPI {
		t.powerOff(g, PowerShutdown)
		return nil
	}
	g.shutdown = t
	startup := parseProperties(g.config["startup"], "order")
	timeout := t.params.numberOr("timeout", startup.numberOr("down", defaultShutdownSeconds))
	if err := t.pause(time.Duration(timeout) * time.Second); err != nil {
		return err
	}
	if !force {
		return failf("VM quit/powerdown failed - got timeout")
	}
	t.logf("VM still running - terminating now with SIGTERM")
	t.powerOff(g, PowerStop)
	return nil
}

// asRoot returns an internal request about a guest, made as root on the guest's node.
func (c *cluster) asRoot(g *guest) *request {
	return &request{cluster: c, caller: RootUser, node: g.node, params: values{"vmid": g.vmid()}}
}

// forkStart starts the task that boots the guest which the request names.
func (r *request) forkStart(kind *guestKind) string {
	return r.forkGuestTask(kind.taskPrefix+"start", kind, kind.start)
}

// status returns the listing fields that VMs and containers have in common.
func (g *guest) status() object {
	row := object{"vmid": g.id, "status": "stopped", "uptime": 0, "cpu": 0, "mem": 0, "disk": 0, "netin": 0, "netout": 0}
	if g.running {
		row["status"] = "running"
		row["uptime"] = int(time.Since(g.bootedAt).Seconds())
		row["pid"] = g.id + g.boots
	}
	for _, key := range []string{"tags", "lock"} {
		if g.config.has(key) {
			row[key] = g.config[key]
		}
	}
	if g.config.flag("template") {
		row["template"] = 1
	}
	return row
}

// listGuests returns the handler that lists a node's guests of one kind, with their current status.
func listGuests(kind *guestKind) handler {
	return func(r *request) (any, error) {
		rows := []object{}
		for _, g := range r.guestsInOrder() {
			if g.kind != kind || g.node != r.node || !r.hasPrivilege(g.aclPath(), "VM.Audit") {
				continue
			}
			row := kind.status(g)
			if r.params.flag("full") {
				row["qmpstatus"] = g.monitorStatus()
			}
			rows = append(rows, row)
		}
		return rows, nil
	}
}

// checkDestroyable runs the checks that the engine makes both before the destroy task and inside it.
func (r *request) checkDestroyable(g *guest) error {
	protected := g.checkProtection(fmt.Sprintf("can't remove %s %d", g.kind.label, g.id))
	if err := firstError(r.rootOnly("skiplock"), protected); err != nil {
		return err
	}
	for _, guard := range destroyGuards {
		if err := guard(r.cluster, g, r.params.flag("purge")); err != nil {
			return err
		}
	}
	return nil
}

// destroyGuest frees the volumes that the guest owns, and removes all state about it.
func (t *task) destroyGuest(g *guest) error {
	if err := t.checkUnlocked(g); err != nil {
		return err
	}
	var owned []*volume
	for _, id := range g.volumesToDestroy() {
		v := t.volume(g.node, id)
		if v == nil || v.owner != g.id {
			continue
		}
		if v.linkedClones > 0 && g.config.flag("template") {
			return failf("base volume '%s' is still in use by linked cloned", id)
		}
		owned = append(owned, v)
	}
	if t.params.flag("destroy-unreferenced-disks") {
		for _, s := range t.storagesOn(g.node) {
			if s.allowsContent(g.kind.content) {
				owned = append(owned, s.volumesOf(g.id)...)
			}
		}
	}
	for _, v := range owned {
		if err := v.free(); err != nil {
			t.warnf("Could not remove disk '%s', check manually: %v", v.id(), err)
		}
	}
	if t.params.flag("purge") {
		t.logf("purging %s %d from related configurations..", g.kind.label, g.id)
	}
	t.forgetGuest(g, t.params.flag("purge"))
	return nil
}

// volumesToDestroy lists the guest's volumes, except those that are attached only as a CD.
func (g *guest) volumesToDestroy() []string {
	var ids []string
	for _, config := range []values{g.config, g.pending} {
		keys := config.keys()
		// The engine handles the EFI disk after the drives on buses.
		if i := slices.Index(keys, "efidisk0"); i >= 0 {
			keys = append(slices.Delete(keys, i, i+1), "efidisk0")
		}
		for _, key := range keys {
			id := g.kind.volumeIn(key, config[key])
			if id != "" && !parseDrive(key, config[key]).isPlainCDROM() && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (c *cluster) forgetGuest(g *guest, purge bool) {
	for _, hook := range destroyHooks {
		hook(c, g, purge)
	}
	c.removeGuest(g)
}

// authorizeCreate requires the privilege to create a guest, on its id or on the requested pool.
func (r *request) authorizeCreate() error {
	if err := r.checkPoolParam(); err != nil {
		return err
	}
	if r.requireOnGuest("VM.Allocate") != nil {
		return forbidden("")
	}
	return nil
}

func (r *request) checkPoolParam() error {
	if pool := r.params["pool"]; pool != "" && r.access.pools[pool] == nil {
		return forbidden(fmt.Sprintf("pool '%s' does not exist", pool))
	}
	return nil
}

// requireOnGuest requires one of the privileges on the request's guest, or on the pool that
// it is being created in.
func (r *request) requireOnGuest(privileges ...string) error {
	if pool := r.params["pool"]; pool != "" && r.hasPrivilege("/pool/"+pool, privileges...) {
		return nil
	}
	return r.requireAny("/vms/"+r.params["vmid"], privileges...)
}

// authorizeBridge requires the privilege to connect the NIC to its bridge.
func (r *request) authorizeBridge(nic values) error {
	if !nic.has("bridge") {
		return nil
	}
	zone := cmp.Or(r.runningSDN(vnetsPath)[nic["bridge"]]["zone"], localZone)
	return r.require("/sdn/zones/"+zone+"/"+nic["bridge"]+"/"+nic["tag"], "SDN.Use")
}
