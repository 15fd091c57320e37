package proxmox

import (
	"cmp"
	"maps"
)

func init() { register(routes{"POST " + ctPath + "/clone": onGuest(lxc, cloneCT)}) }

// ctClone is a validated request to clone a container.
type ctClone struct {
	*request
	source *guest
	config values
	full   bool
	target *node
}

// cloneCT reserves the new id before the task starts, and locks the source until the task ends.
func cloneCT(r *request, source *guest) (any, error) {
	c := &ctClone{request: r, source: source, target: r.node}
	if err := r.withGuestLock(lxc, source.id, lockTimeout, c.check); err != nil {
		return nil, err
	}
	config := c.newConfig()
	g := r.addGuest(lxc, r.params.number("newid"), r.node, config.without(mountKeys(config)...))
	g.config["lock"] = "create"
	source.config["lock"] = "disk"
	return r.spawnTask("vzclone", source.vmid(), func(t *task) error {
		defer delete(source.config, "lock")
		t.logf("creating a clone of container %d with ID %d", source.id, g.id)
		err := t.simulateWork()
		if err == nil {
			err = c.cloneMounts(g, config)
		}
		if err != nil {
			return t.abandonClone(g, err)
		}
		t.finishClone(source, g, config, c.target)
		return nil
	}).upid, nil
}

func (c *ctClone) check() (err error) {
	c.config = c.source.config
	c.full = c.params.flagOr("full", !c.source.config.flag("template"))
	if name := cmp.Or(c.params["target"], "localhost"); name != "localhost" {
		c.target = c.nodeNamed(name)
		if c.target == nil {
			return failf("no such cluster node '%s'", name)
		}
	}
	if c.params.has("snapname") {
		c.config, err = c.source.snapshotNamed(c.params["snapname"])
	}
	other := c.guests[c.params.number("newid")]
	switch err := firstError(c.checkPoolParam(), c.checkUnlocked(c.source), err); {
	case err != nil:
		return err
	case other != nil:
		return failf("%s %d already exists on node '%s'", other.kind.label, other.id, other.node.name)
	case c.params.has("storage") && !c.full:
		return failf("parameter 'storage' not allowed for linked clones")
	}
	for _, key := range c.config.keys() {
		if isMountKey(key) {
			err = c.checkMount(key, parseMount(c.config[key]))
		} else if baseKey(key) == "net" {
			err = c.authorizeBridge(parseProperties(c.config[key], ""))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *ctClone) checkMount(key string, m mount) error {
	if m.kind() != volumeMount {
		return failf("unable to clone mountpoint '%s' (type %s)", key, m.kind())
	}
	v := c.volume(c.node, m.volume())
	s, err := c.activeStorage(c.node, cmp.Or(c.params["storage"], m.storageID()))
	switch {
	case err != nil:
		return err
	case v == nil:
		return failf("volume '%s' does not exist", m.volume())
	case c.full && c.source.running && !c.params.has("snapname"):
		return failf("Full clone of a running container is only possible from a snapshot")
	case !c.full && (!v.isBase() || v.storage.root() != ""):
		return failf("Linked clone feature for '%s' is not available", m.volume())
	case c.target != c.node && !s.shared():
		return failf("can't clone CT to node '%s' (CT uses local storage)", c.target.name)
	}
	return c.require(s.aclPath(), "Datastore.AllocateSpace")
}

// newConfig returns the source's configuration with new MAC addresses. It still names the source's volumes.
func (c *ctClone) newConfig() values {
	config := c.config.without("template", "parent", "snaptime")
	maps.DeleteFunc(config, func(key, _ string) bool { return baseKey(key) == "unused" })
	c.renewCTMACs(config)
	config.merge(values{"hostname": cmp.Or(c.params["hostname"], config["hostname"])})
	if description := c.params["description"]; description != "" {
		config["description"] = asComment(description)
	}
	return config
}

func (c *ctClone) cloneMounts(g *guest, config values) error {
	var made []*volume
	for _, key := range mountKeys(config) {
		m := parseMount(config[key])
		v, err := c.cloneVolume(g, m)
		if err != nil {
			freeAll(made)
			return err
		}
		made = append(made, v)
		config[key] = m.withVolume(v).String()
	}
	return nil
}

func (c *ctClone) cloneVolume(g *guest, m mount) (*volume, error) {
	switch v := c.volume(c.node, m.volume()); {
	case v == nil:
		return nil, failf("volume '%s' does not exist", m.volume())
	case c.full:
		return c.copyMount(g, v, cmp.Or(c.params["storage"], v.storage.id))
	default:
		return v.linkClone(g.id), nil
	}
}

func (c *cluster) renewCTMACs(config values) {
	for key, value := range config {
		if baseKey(key) == "net" {
			config[key] = c.printCTNIC(parseProperties(value, "").without("hwaddr"))
		}
	}
}
