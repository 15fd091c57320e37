package proxmox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() {
	serve(routes{
		"PUT " + vmPath + "/resize":     resizeDisk,
		"POST " + vmPath + "/move_disk": onGuest(qemu, moveDisk),
	})
}

// diskParam finds the drive that the disk parameter names, and its volume. verb is what
// cannot be done to a CD drive.
func (r *request) diskParam(g *guest, verb string) (drive, *volume, error) {
	key := r.params["disk"]
	d := parseDrive(key, g.config[key])
	v := r.volume(g.node, d.file())
	switch {
	case !g.config.has(key):
		return d, nil, failf("disk '%s' does not exist", key)
	case d.isPlainCDROM() || (d.isCDROM() && verb == "resize"):
		return d, nil, failf("you can't %s a cdrom", verb)
	case v == nil:
		return d, nil, failf("volume '%s' does not exist", d.file())
	}
	return d, v, nil
}

func resizeDisk(r *request) (any, error) {
	if err := r.rootOnly("skiplock"); err != nil {
		return nil, err
	}
	return r.forkOnGuest("resize", qemu, func(t *task, g *guest) error {
		d, v, err := t.diskParam(g, "resize")
		if err := firstError(t.checkVMDigest(g), t.checkUnlocked(g), err); err != nil {
			return err
		}
		if err := t.growVolume(v, "shrinking disks is not supported"); err != nil {
			return err
		}
		d.values["size"] = formatSize(v.size)
		g.config[d.key] = d.String()
		return nil
	}), nil
}

// growVolume applies the size parameter, which may be an increase such as +2G.
func (r *request) growVolume(v *volume, onShrink string) error {
	amount, relative := strings.CutPrefix(r.params["size"], "+")
	size := parseSize(amount, 1)
	if relative {
		size += v.size
	}
	switch err := r.need(v.storage.aclPath(), "Datastore.AllocateSpace"); {
	case err != nil:
		return err
	case size < v.size:
		return failf("%s", onShrink)
	case size > storageCapacity:
		return failf("not enough free space on storage '%s'", v.storage.id)
	}
	v.size = roundUp(size, v.storage.allocationUnit())
	return nil
}

func moveDisk(r *request, g *guest) (any, error) {
	const eitherOr = "either set 'storage' or 'target-vmid', but not both"
	switch {
	case r.params.has("storage") == r.params.has("target-vmid"):
		return nil, badParams(map[string]string{"storage": eitherOr, "target-vmid": eitherOr})
	case r.params.has("target-vmid"):
		return reassignDisk(r, g)
	}
	if _, err := r.planMove(g); err != nil {
		return nil, err
	}
	return r.forkOnGuest("qmmove", qemu, func(t *task, g *guest) error {
		move, err := t.planMove(g)
		if err != nil {
			return err
		}
		return failedTo("storage migration failed: ", move())
	}), nil
}

// planMove checks a move to another storage, and gives the function that makes it.
func (r *request) planMove(g *guest) (func() error, error) {
	d, v, err := r.diskParam(g, "move")
	if err := firstError(r.checkUnlocked(g), checkDigest(r.params["digest"], g.digest()), err); err != nil {
		return nil, err
	}
	format, destroySource := cmp.Or(r.params["format"], v.format), r.params.flag("delete")
	if v.storage.id == r.params["storage"] && format == v.format {
		return nil, failf("you can't move to the same storage with same format")
	}
	if destroySource && g.usesElsewhere(d) {
		return nil, failf("you can't move a disk with snapshots and delete the source")
	}
	target, err := r.imageStorage(g.node, r.params["storage"])
	return func() error {
		if d.key == "tpmstate0" && g.running {
			return failf("cannot move TPM state while VM is running")
		}
		copied, err := copyDisk(d, v, target, g.id, format)
		if err != nil {
			return err
		}
		if g.config.flag("template") && !d.isCloudInit() {
			copied.makeBase()
		}
		v.record(server.Moved)
		if g.config[d.key] = d.holding(copied).String(); stem(d.key) == "unused" {
			g.config[d.key] = copied.id()
		}
		if !destroySource {
			g.addUnused(d.file())
			return nil
		}
		v.freeMoved() // the engine only logs a source that cannot be freed
		return nil
	}, err
}

// copyDisk makes a full copy of a drive's volume for an owner.
func copyDisk(d drive, v *volume, target *storage, owner int, format string) (*volume, error) {
	switch format = target.formatFor(format); {
	case d.isCloudInit():
		return target.cloudInitDisk(owner, format).allocate(cloudInitSize)
	case d.key == "tpmstate0":
		format = "raw"
	}
	return target.freeDisk(owner, format).allocate(v.size)
}

func reassignDisk(r *request, g *guest) (any, error) {
	targetKey := cmp.Or(r.params["target-disk"], r.params["disk"])
	if _, err := r.planReassignment(g, targetKey); err != nil {
		return nil, err
	}
	id := fmt.Sprintf("%d-%s>%s-%s", g.id, r.params["disk"], r.params["target-vmid"], targetKey)
	return r.fork("qmmove", id, func(t *task) error {
		return t.withGuestLock(qemu, g.id, lockPatience, func() error {
			reassign, err := t.planReassignment(g, targetKey)
			if err != nil {
				return err
			}
			return reassign()
		})
	}), nil
}

// planReassignment checks the gift of a disk to another VM, and gives the function that makes it.
func (r *request) planReassignment(g *guest, targetKey string) (func() error, error) {
	target := r.guests[r.params.number("target-vmid")]
	d, v, err := r.diskParam(g, "move")
	switch {
	case err != nil:
		return nil, err
	case target == g:
		return nil, badParam("target-vmid", "must be different than source VMID to reassign disk")
	case target == nil || target.kind != qemu:
		return nil, failf("could not find target VM %s", r.params["target-vmid"])
	case target.node != g.node:
		return nil, failf("Both VMs need to be on the same node (%s != %s)", g.node.name, target.node.name)
	case g.config.flag("template") || target.config.flag("template"):
		return nil, failf("Can't move disks from or to template VMs")
	case target.config.has(targetKey):
		return nil, failf("Target disk key '%s' is already in use for VM '%d'", targetKey, target.id)
	case g.running && stem(d.key) != "unused":
		return nil, failf("Cannot move disk to another VM while the source VM is running - detach first")
	}
	return func() error {
			if order := bootOrder(g.config); slices.Contains(order, d.key) {
				g.config["boot"] = printBootOrder(slices.DeleteFunc(order, func(key string) bool { return key == d.key }))
			}
			recordDetached := r.watchDevices(g)
			v.moveTo(v.storage, target.id)
			delete(g.config, d.key)
			recordDetached()
			if stem(targetKey) == "unused" {
				target.config[targetKey] = v.id()
				return nil
			}
			_, err := r.call("PUT", target.apiPath()+"/config", values{targetKey: d.holding(v).String()})
			return err
		}, firstError(
			r.need(target.aclPath(), "VM.Config.Disk"), r.need(v.storage.aclPath(), "Datastore.AllocateSpace"),
			r.checkUnlocked(g), r.checkUnlocked(target), checkDigest(r.params["digest"], g.digest()),
		)
}

func (g *guest) apiPath() string { return "/nodes/" + g.node.name + "/" + g.kind.name + "/" + g.vmid() }
