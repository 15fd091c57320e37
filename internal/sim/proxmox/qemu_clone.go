package proxmox

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"github.com/google/uuid"
)

// maxForkDelay is the longest time between the response to a clone and the reservation of the new id.
const maxForkDelay = 50 * time.Millisecond

func init() {
	register(routes{"POST " + vmPath + "/clone": cloneVM})
}

// vmClone is a validated request to clone a VM.
type vmClone struct {
	*request
	source *guest
	config values
	full   bool
	target *node
	// storage is the target for every disk. If it is nil, each disk is cloned on its own storage.
	storage *storage
}

// cloneVM reserves the new id only inside the task, so two concurrent requests for one id can both get a task.
func cloneVM(r *request) (any, error) {
	plan, err := r.planClone()
	if err != nil {
		return nil, err
	}
	source := plan.source
	newID := r.params.number("newid")
	return r.spawnTask("qmclone", source.vmid(), func(t *task) error {
		if err := t.pause(min(maxForkDelay, t.jobs.TaskTime()/4)); err != nil {
			return err
		}
		return t.withFileLock(qemu.lockPath(source.id), !source.running, shortLockTimeout, func() error {
			return t.withGuestLock(qemu, newID, shortLockTimeout, func() error { return t.clone(newID) })
		})
	}).upid, nil
}

func (r *request) planClone() (*vmClone, error) {
	source, err := r.localVM()
	if err != nil {
		return nil, err
	}
	full := r.params.flagOr("full", !source.config.flag("template"))
	c := &vmClone{request: r, source: source, config: source.config, full: full}
	if err := firstError(r.checkPoolParam(), c.findDestination(), r.checkUnlocked(source)); err != nil {
		return nil, err
	}
	if r.params.has("snapname") {
		if c.config, err = source.snapshotNamed(r.params["snapname"]); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{"storage", "format"} {
		if r.params.has(name) && !c.full {
			return nil, failf("parameter '%s' not allowed for linked clones", name)
		}
	}
	if r.guests[r.params.number("newid")] != nil {
		return nil, failf("unable to create VM %s: config file already exists", r.params["newid"])
	}
	return c, c.checkDevices()
}

func (c *vmClone) findDestination() (err error) {
	c.target = c.node
	if cmp.Or(c.params["target"], "localhost") != "localhost" {
		c.target = c.nodeNamed(c.params["target"])
		if c.target == nil {
			return failf("no such cluster node '%s'", c.params["target"])
		}
	}
	if !c.params.has("storage") {
		return nil
	}
	c.storage, err = c.imageStorage(c.node, c.params["storage"])
	if err == nil && c.target != c.node && !c.storage.shared() {
		return failf("can't clone to non-shared storage '%s'", c.storage.id)
	}
	return err
}

func (c *vmClone) copies(d drive) bool { return c.full || d.isCloudInit() || d.key == "tpmstate0" }

func (c *vmClone) checkDevices() error {
	for _, key := range c.config.keys() {
		var err error
		if d := parseDrive(key, c.config[key]); isDriveKey(key) && d.hasVolume() {
			err = c.checkDrive(d)
		} else if baseKey(key) == "net" {
			err = c.authorizeBridge(parseNIC(c.config[key]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *vmClone) checkDrive(d drive) error {
	ref, err := c.parseVolumeID(c.node, d.file())
	switch {
	case err != nil:
		return err
	case c.target != c.node && !ref.storage.shared():
		return failf("can't clone VM to node '%s' (VM uses local storage)", c.target.name)
	case d.isCDROM():
		return nil
	case d.key == "tpmstate0" && c.full && c.source.running && !c.params.has("snapname"):
		return failf("cannot clone TPM state while VM is running")
	case !c.copies(d) && !ref.isBase():
		return failf("Linked clone feature is not supported for '%s' (%s)", d.file(), d.key)
	}
	return c.require(cmp.Or(c.storage, ref.storage).aclPath(), "Datastore.AllocateSpace")
}

func (t *task) clone(newID int) error {
	plan, err := t.planClone()
	if err != nil {
		return err
	}
	t.logf("creating a clone of VM %d with ID %d", plan.source.id, newID)
	config := plan.newConfig()
	g := t.addGuest(qemu, newID, t.node, values{"lock": "clone", "description": " qmclone temporary file"})
	err = t.simulateWork()
	if err == nil {
		err = plan.cloneDrives(g, config)
	}
	if err != nil {
		return t.abandonClone(g, err)
	}
	t.finishClone(plan.source, g, config, plan.target)
	return nil
}

// newConfig returns the source's configuration with a new identity. It still names the source's volumes.
func (c *vmClone) newConfig() values {
	config := c.config.without("template", "parent", "snaptime", "vmstate")
	maps.DeleteFunc(config, func(key, _ string) bool { return baseKey(key) == "unused" })
	c.renewIdentity(config)
	renewGenerationID(config)
	config["name"] = cmp.Or(c.params["name"], "Copy-of-VM-"+cmp.Or(config["name"], c.source.vmid()))
	if description := strings.TrimRight(c.params["description"], " \t\r\n"); description != "" {
		config["description"] = description
	}
	return config
}

func (c *vmClone) cloneDrives(g *guest, config values) error {
	var made []*volume
	for _, d := range drivesOf(config) {
		if d.isPlainCDROM() || !d.hasVolume() {
			continue
		}
		v, err := c.cloneVolume(g, d)
		if err != nil {
			freeAll(made)
			return err
		}
		made = append(made, v)
		config[d.key] = d.withVolume(v).String()
	}
	return nil
}

func (c *vmClone) cloneVolume(g *guest, d drive) (*volume, error) {
	v, err := c.activeVolume(c.node, d.file())
	switch {
	case err != nil:
		return nil, err
	case !c.copies(d):
		return v.linkClone(g.id), nil
	}
	target := cmp.Or(c.storage, v.storage)
	if c.source.running && !c.params.has("snapname") {
		if err := c.checkLiveCopy(d, v.storage, target); err != nil {
			return nil, err
		}
	}
	return copyDisk(d, v, target, g.id, cmp.Or(c.params["format"], v.format))
}

// renewIdentity generates new MAC addresses and a new SMBIOS UUID in a VM's configuration.
func (c *cluster) renewIdentity(config values) {
	for key, value := range config {
		if baseKey(key) == "net" {
			config[key] = c.printNIC(parseNIC(value).without("macaddr"))
		}
	}
	smbios := parseProperties(config["smbios1"], "")
	smbios["uuid"] = uuid.NewString()
	config["smbios1"] = printProperties(smbios, "")
}
