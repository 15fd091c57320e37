package proxmox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// haReactionTaskTimes is the number of task times that the HA manager takes to notice a request.
const haReactionTaskTimes = 2

// haError is the state of a service that HA has given up on. Only the request "disabled" ends it.
const haError = "error"

// haService is the HA manager's view of a guest.
type haService struct {
	// state is "request_stop", "migrate", "relocate" or haError. It is empty while the requested state holds.
	state string
	// stopTimeout is the timeout, in seconds, of the last request to stop.
	stopTimeout int
}

// goesToHA reports whether a request to start, stop or migrate the guest is handed to the HA manager.
func (r *request) goesToHA(g *guest) bool { return !r.byHA && r.haState(g) != "" }

// haServiceState is the state that listings show, or "" if HA does not manage the guest.
func (c *cluster) haServiceState(g *guest) string {
	if requested := c.haState(g); requested != "" {
		return cmp.Or(g.ha.state, requested)
	}
	return ""
}

func (g *guest) checkHAError() error {
	if g.ha.state == haError {
		return failf("service '%s' in error state, must be disabled and fixed first", g.haID())
	}
	return nil
}

// forkHACommand starts a task that only submits a request to the HA manager. The task succeeds even if the
// manager later fails to carry out the request.
func (r *request) forkHACommand(taskType, command string, g *guest, submit func(resource values) error) string {
	return r.forkTask(taskType, g.vmid(), func(t *task) error {
		err := failf("no such resource '%s'", g.haID())
		if resource := t.haResource(g); resource != nil {
			err = submit(resource)
		}
		if err != nil {
			t.logf("%v", err)
			return failf("command 'ha-manager %s' failed: exit code 255", command)
		}
		return nil
	})
}

func (r *request) forkHAStart(g *guest) string {
	return r.forkHACommand("hastart", "set "+g.haID()+" --state started", g, func(resource values) error {
		if err := g.checkHAError(); err != nil {
			return err
		}
		resource["state"] = "started"
		r.enforceHA(g)
		return nil
	})
}

// forkHAStop asks the HA manager to stop a guest. Only the timeout is passed on, and 0 cuts the power. A
// service in the error state ignores the request.
func (r *request) forkHAStop(g *guest, timeout int) string {
	command := fmt.Sprintf("crm-command stop %s %d", g.haID(), timeout)
	return r.forkHACommand("hastop", command, g, func(resource values) error {
		if g.ha.state != haError {
			resource["state"] = "stopped"
			g.ha.stopTimeout = timeout
			r.enforceHA(g)
		}
		return nil
	})
}

// forkHAMigration asks the HA manager to migrate a guest. Only the target node is passed on, so a storage map is lost.
func (r *request) forkHAMigration(g *guest, target *node) string {
	return r.forkHACommand("hamigrate", "migrate "+g.haID()+" "+target.name, g, func(values) error {
		if err := g.checkHAError(); err != nil {
			return err
		}
		r.migrateByHA(g, target, true)
		return nil
	})
}

// scheduleHAWork runs work for the HA manager after its reaction time. Work on one guest never overlaps.
func (c *cluster) scheduleHAWork(g *guest, work func()) {
	c.runAfter(haReactionTaskTimes*c.jobs.TaskTime(), func() {
		// The lock fails only when the simulator closes.
		_ = c.withFileLock("ha/"+g.haID(), false, time.Hour, func() error {
			managed := c.guests[g.id] == g && c.haState(g) != ""
			if managed && g.ha.state != haError && !g.node.down {
				work()
			}
			return nil
		})
	})
}

// callByHA sends a POST below the guest's path as the HA manager does, and waits for its task.
func (c *cluster) callByHA(g *guest, path string, params values) error {
	operation, _ := c.api.Match(http.MethodPost, g.apiPath()+path)
	r := c.asRoot(g)
	r.byHA = true
	r.params.merge(params)
	upid, err := handlers[operation.Name](r)
	if err != nil {
		return err
	}
	return c.await(upid)
}

// enforceHA brings the guest to its requested state.
func (c *cluster) enforceHA(g *guest) {
	c.scheduleHAWork(g, func() {
		switch wanted := c.haState(g) == "started"; {
		case wanted && !g.running:
			c.startByHA(g)
		case !wanted && g.running:
			g.ha.state = "request_stop"
			c.stopByHA(g, g.ha.stopTimeout)
			g.ha.state = ""
			if g.running {
				g.ha.state = haError
			}
		}
	})
}

// stopByHA shuts a guest down. When the timeout ends, it cuts the power of a VM but never of a container.
func (c *cluster) stopByHA(g *guest, timeout int) {
	path, params := "/status/stop", values{}
	if timeout > 0 {
		path = "/status/shutdown"
		params = values{"timeout": strconv.Itoa(timeout), "forceStop": strconv.Itoa(boolToInt(g.kind == qemu))}
	}
	_ = c.callByHA(g, path, params) // The manager only checks whether the guest still runs.
}

// startByHA starts a guest. It retries max_restart times, then tries max_relocate other nodes, and then gives up.
func (c *cluster) startByHA(g *guest) {
	resource := c.haResource(g)
	for relocations := resource.numberOr("max_relocate", 1); ; relocations-- {
		for range 1 + resource.numberOr("max_restart", 1) {
			if c.callByHA(g, "/status/start", nil) == nil || g.running || c.haState(g) != "started" {
				return
			}
		}
		if relocations == 0 {
			g.ha.state = haError
			return
		}
		if i := slices.IndexFunc(c.nodes, func(n *node) bool { return n != g.node && !n.down }); i >= 0 {
			c.moveByHA(g, c.nodes[i], false)
		}
	}
}

// migrateByHA migrates a guest, unless the target is down. If the migration fails, the guest keeps running on
// its node, and the reason is only in the failed task, which belongs to root.
func (c *cluster) migrateByHA(g *guest, target *node, online bool) {
	c.scheduleHAWork(g, func() {
		if target.down || target == g.node {
			return
		}
		c.moveByHA(g, target, online)
		if c.haState(g) == "started" && !g.running {
			c.startByHA(g)
		}
	})
}

func (c *cluster) moveByHA(g *guest, target *node, online bool) {
	g.ha.state = "migrate"
	defer func() { g.ha.state = "" }()
	if !online || g.kind == lxc {
		g.ha.state = "relocate"
		if g.running {
			c.stopByHA(g, defaultShutdownSeconds)
		}
	}
	params := values{"target": target.name}
	if g.kind == qemu {
		params.merge(values{"force": "1", "with-local-disks": "1", "online": strconv.Itoa(boolToInt(online))})
	}
	_ = c.callByHA(g, "/migrate", params) // The manager only checks where the guest is.
}
