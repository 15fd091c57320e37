package proxmox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// haReaction is how many task times the HA manager takes to notice a request.
const haReaction = 2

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

// forkHACommand starts a task that only files a request with the HA manager, and so succeeds whatever comes of it.
func (r *request) forkHACommand(taskType, command string, g *guest, file func(resource values) error) string {
	return r.fork(taskType, g.vmid(), func(t *task) error {
		err := failf("no such resource '%s'", g.haID())
		if resource := t.haResource(g); resource != nil {
			err = file(resource)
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

// forkHAStop passes on only the timeout, where 0 cuts the power. A service in error ignores the request.
func (r *request) forkHAStop(g *guest, timeout int) string {
	command := fmt.Sprintf("crm-command stop %s %d", g.haID(), timeout)
	return r.forkHACommand("hastop", command, g, func(resource values) error {
		if g.ha.state != haError {
			resource["state"], g.ha.stopTimeout = "stopped", timeout
			r.enforceHA(g)
		}
		return nil
	})
}

// forkHAMigration passes on only the target node, so a storage map is lost.
func (r *request) forkHAMigration(g *guest, target *node) string {
	return r.forkHACommand("hamigrate", "migrate "+g.haID()+" "+target.name, g, func(values) error {
		if err := g.checkHAError(); err != nil {
			return err
		}
		r.migrateByHA(g, target, true)
		return nil
	})
}

// manage runs one piece of the HA manager's work on a guest, a little later and after any other.
func (c *cluster) manage(g *guest, work func()) {
	c.later(haReaction*c.jobs.TaskTime(), func() {
		// The lock fails only when the simulator closes.
		_ = c.withFileLock("ha/"+g.haID(), false, time.Hour, func() error {
			if c.guests[g.id] == g && c.haState(g) != "" && g.ha.state != haError && !g.node.down {
				work()
			}
			return nil
		})
	})
}

// callByHA makes a POST below the guest's path as the HA manager does, and waits for its task.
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
	c.manage(g, func() {
		switch wanted := c.haState(g) == "started"; {
		case wanted && !g.running:
			c.startByHA(g)
		case !wanted && g.running:
			g.ha.state = "request_stop"
			c.stopByHA(g, g.ha.stopTimeout)
			if g.ha.state = ""; g.running {
				g.ha.state = haError
			}
		}
	})
}

// stopByHA cuts a VM's power when the timeout ends, and never a container's.
func (c *cluster) stopByHA(g *guest, timeout int) {
	path, params := "/status/stop", values{}
	if timeout > 0 {
		path = "/status/shutdown"
		params = values{"timeout": strconv.Itoa(timeout), "forceStop": strconv.Itoa(bit(g.kind == qemu))}
	}
	_ = c.callByHA(g, path, params) // The manager goes by whether the guest still runs.
}

// startByHA tries max_restart more times, then on max_relocate other nodes, and then gives up.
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

// migrateByHA ignores a target that is down. After a migration that failed, the guest runs on where it was,
// and only the failed task, which is root's, says why.
func (c *cluster) migrateByHA(g *guest, target *node, online bool) {
	c.manage(g, func() {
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
		if g.ha.state = "relocate"; g.running {
			c.stopByHA(g, defaultShutdownSeconds)
		}
	}
	params := values{"target": target.name}
	if g.kind == qemu {
		params.merge(values{"force": "1", "with-local-disks": "1", "online": strconv.Itoa(bit(online))})
	}
	_ = c.callByHA(g, "/migrate", params) // The manager goes by where the guest is.
}
