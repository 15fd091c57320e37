package proxmox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

func init() {
	register(routes{
		"POST /nodes/{node}/qemu":      createVM,
		"POST " + vmPath + "/template": onGuest(qemu, convertToTemplate),
	})
}

// vmOptionsIn picks the keys of a VM's configuration from a request's parameters.
func (r *request) vmOptionsIn() values {
	options := r.params.without("node", "vmid", "delete", "revert", "digest", "force", "skiplock")
	for key := range options {
		if r.vmOptions().Member(key) == nil {
			delete(options, key)
		}
	}
	return options
}

func createVM(r *request) (any, error) {
	if r.params.has("archive") {
		return restoreVM(r)
	}
	options := r.vmOptionsIn()
	if err := firstError(r.authorizeCreate(), r.prepareOptions(options)); err != nil {
		return nil, err
	}
	if err := r.authorizeNewVM(options); err != nil {
		return nil, err
	}
	g, err := r.reserveGuest(qemu)
	if err != nil {
		return nil, failedToReserve("create", r.params["vmid"], err)
	}
	return r.spawnTask("qmcreate", g.vmid(), func(t *task) error {
		err := t.withGuestLock(qemu, g.id, shortLockTimeout, func() error {
			if err := firstError(t.simulateWork(), t.authorizeNewVMTags(g, options)); err != nil {
				return err
			}
			if err := t.buildVM(g, options); err != nil {
				return err
			}
			t.logNewDrives(g, options)
			return nil
		})
		if err != nil {
			t.removeGuest(g)
			return failf("unable to create VM %d - %v", g.id, err)
		}
		t.finishCreation(g)
		return nil
	}).upid, nil
}

// failedToReserve adds the VM's id to an error from reserving it. A permission error is returned unchanged.
func failedToReserve(verb, vmid string, err error) error {
	if asError(err).Status == http.StatusForbidden {
		return err
	}
	return prefixError("unable to "+verb+" VM "+vmid+" - ", err)
}

// authorizeNewVM checks the options of a create in the engine's order. Tags are checked later, in the task.
func (r *request) authorizeNewVM(options values) error {
	for _, key := range options.keys() {
		if err := r.authorizeDrive(parseDrive(key, options[key])); err != nil {
			return err
		}
	}
	return firstError(r.authorizeKeys(options.without("tags").keys()), r.authorizeValues(options))
}

// authorizeNewVMTags requires the privilege to set tags.
// It ignores the requested pool, because the VM is not in it yet.
func (r *request) authorizeNewVMTags(g *guest, options values) error {
	if strings.TrimSpace(options["tags"]) == "" {
		return nil
	}
	return r.require(g.aclPath(), "VM.Config.Options")
}

// finishCreation handles the create parameters that VMs and containers share. The start runs as a separate
// task, so the creation succeeds even if the start fails.
func (t *task) finishCreation(g *guest) {
	if pool := t.params["pool"]; pool != "" {
		t.access.poolOfGuest[g.id] = pool
	}
	if t.params.flag("ha-managed") {
		state := "stopped"
		if t.params.flag("start") {
			state = "started"
		}
		t.sectionsAt(haResourcesPath)[g.haID()] = values{"type": g.kind.haType, "state": state}
	}
	if t.params.flag("start") {
		t.logf("Execute autostart")
		_ = t.await(t.asRoot(g).forkStart(g.kind))
	}
}

// buildVM fills in a reserved VM's configuration and creates its disks. On failure it frees them again.
func (r *request) buildVM(g *guest, options values) error {
	g.config = values{}
	g.config.merge(options)
	var made []*volume
	for _, wanted := range drivesOf(options) {
		d, err := r.ensureDrive(g, wanted)
		if err != nil {
			freeAll(made)
			return err
		}
		g.config[d.key] = d.String()
		if wanted.newVolumeStorage() != "" {
			made = append(made, r.volume(g.node, d.file()))
		}
	}
	r.completeVM(g.config)
	r.leaseAddresses(g)
	return nil
}

// freeAll removes the volumes of a task that failed halfway.
func freeAll(made []*volume) {
	for _, v := range made {
		_ = v.free() // A volume this new has no linked clones.
	}
}

// completeVM adds the defaults that the engine sets on every new VM.
func (c *cluster) completeVM(config values) {
	defaults := values{
		"boot":    printBootOrder(defaultBootOrder(config)),
		"smbios1": "uuid=" + uuid.NewString(),
		"vmgenid": uuid.NewString(),
	}
	config.merge(defaults.without(config.keys()...))
	config["meta"] = fmt.Sprintf("creation-qemu=%s,ctime=%d", c.qemuVersion, time.Now().Unix())
	if machine := c.pinnedMachine(config); machine != "" {
		config["machine"] = machine
	}
}

// defaultBootOrder is the first disk, the first CD drive and the first NIC.
func defaultBootOrder(config values) []string {
	var disk, cd, nic string
	for _, family := range slices.Backward(append([]string{"net"}, buses...)) {
		for i := 31; i >= 0; i-- {
			switch key := family + strconv.Itoa(i); {
			case !config.has(key):
			case family == "net":
				nic = key
			case parseDrive(key, config[key]).isCDROM():
				cd = key
			default:
				disk = key
			}
		}
	}
	return slices.DeleteFunc([]string{disk, cd, nic}, func(key string) bool { return key == "" })
}

func convertToTemplate(r *request, g *guest) (any, error) {
	if err := r.checkConvertible(g); err != nil {
		return nil, err
	}
	return r.forkGuestTask("qmtemplate", qemu, func(t *task, g *guest) error {
		if err := t.checkConvertible(g); err != nil {
			return err
		}
		g.config["template"] = "1"
		for _, d := range drivesOf(g.config) {
			if v := t.volume(g.node, d.file()); v != nil && !d.isCDROM() && cmp.Or(t.params["disk"], d.key) == d.key {
				v.makeBase()
				g.renameVolume(d.file(), v.id())
			}
		}
		return nil
	}), nil
}

func (r *request) checkConvertible(g *guest) error {
	switch err := r.checkUnlocked(g); {
	case err != nil:
		return err
	case len(g.snapshots) > 0:
		return failf("unable to create template, because %s contains snapshots", g.kind.label)
	case g.config.flag("template") && !r.params.has("disk"):
		return failf("you can't convert a template to a template")
	case g.running:
		return failf("you can't convert a %[1]s to template if %[1]s is running", g.kind.label)
	}
	return nil
}
