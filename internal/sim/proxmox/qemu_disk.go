package proxmox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() {
	register(routes{
		"PUT " + vmPath + "/resize":     resizeDisk,
		"POST " + vmPath + "/move_disk": onGuest(qemu, moveDisk),
	})
}

// diskParam returns the drive that the disk parameter names, and its volume. verb names the operation in the
// error for a CD drive.
func (r *request) diskParam(g *guest, verb string) (drive, *volume, error) {
	key := r.params["disk"]
	d := parseDrive(key, g.config[key])
	switch {
	case !g.config.has(key):
		return d, nil, failf("disk '%s' does not exist", key)
	case d.isPlainCDROM() || (d.isCDROM() && verb == "resize"):
		return d, nil, failf("you can't %s a cdrom", verb)
	}
	v, err := r.activeVolume(g.node, d.file())
	return d, v, err
}

func resizeDisk(r *request) (any, error) {
	if err := r.rootOnly("skiplock"); err != nil {
		return nil, err
	}
	return r.forkGuestTask("resize", qemu, func(t *task, g *guest) error {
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
	switch err := r.require(v.storage.aclPath(), "Datastore.AllocateSpace"); {
	case err != nil:
		return err
	case size < v.size:
		return failf("%s", onShrink)
	case size > v.size && v.isBase() && v.storage.root() != "":
		// A template's file is immutable.
		options := ""
		if v.format == "qcow2" {
			options = "'--preallocation=metadata' "
		}
		return failf("command '/usr/bin/qemu-img resize %s-f %s %s %d' failed: exit code 1",
			options, v.format, v.path(), size)
	case size > storageCapacity:
		return failf("not enough free space on storage '%s'", v.storage.id)
	}
	v.size = roundUp(size, v.storage.allocationUnit())
	return nil
}

func moveDisk(r *request, g *guest) (any, error) {
	rejectBoth := func(problem string) error {
		return badParams(map[string]string{"storage": problem, "target-vmid": problem})
	}
	switch {
	case r.params.has("storage") && r.params.has("target-vmid"):
		return nil, rejectBoth("either set 'storage' or 'target-vmid', but not both")
	case !r.params.has("storage") && !r.params.has("target-vmid"):
		return nil, rejectBoth("both 'storage' and 'target-vmid' missing, either needs to be set")
	case r.params.has("target-vmid"):
		return reassignDisk(r, g)
	}
	if _, err := r.planMove(g); err != nil {
		return nil, err
	}
	return r.forkGuestTask("qmmove", qemu, func(t *task, g *guest) error {
		move, err := t.planMove(g)
		if err != nil {
			return err
		}
		return prefixError("storage migration failed: ", move(t))
	}), nil
}

// planMove validates a move to another storage, and returns the function that performs it.
func (r *request) planMove(g *guest) (func(t *task) error, error) {
	d, v, err := r.diskParam(g, "move")
	if err := firstError(r.checkUnlocked(g), checkDigest(r.params["digest"], g.digest()), err); err != nil {
		return nil, err
	}
	format := cmp.Or(r.params["format"], v.format)
	destroySource := r.params.flag("delete")
	if v.storage.id == r.params["storage"] && format == v.format {
		return nil, failf("you can't move to the same storage with same format")
	}
	if destroySource && g.usesElsewhere(d) {
		return nil, failf("you can't move a disk with snapshots and delete the source")
	}
	target, err := r.imageStorage(g.node, r.params["storage"])
	return func(t *task) error {
		if d.key == "tpmstate0" && g.running {
			return failf("cannot move TPM state while VM is running")
		}
		if g.running && d.key == "efidisk0" && g.bootConfig["bios"] != "ovmf" {
			return failf("no block node found for drive 'drive-efidisk0'")
		}
		if g.running {
			if err := r.checkLiveCopy(d, v.storage, target); err != nil {
				return err
			}
		}
		t.logf("create full clone of drive %s (%s)", d.key, v.id())
		copied, err := copyDisk(d, v, target, g.id, format)
		if err != nil {
			return err
		}
		if t.majorVersion() >= 9 {
			t.logf("allocated target volume '%s'", copied.id())
		}
		if g.config.flag("template") && !d.isCloudInit() {
			copied.makeBase()
		}
		v.record(server.Moved)
		g.config[d.key] = d.withVolume(copied).String()
		if baseKey(d.key) == "unused" {
			g.config[d.key] = copied.id()
		}
		if !destroySource {
			g.addUnused(d.file())
			return nil
		}
		v.freeMoved() // The engine only logs a source that cannot be freed.
		return nil
	}, err
}

// checkLiveCopy refuses to mirror a running VM's drive that uses io_uring to a storage on which that hangs.
// From version 9 on, a drive that does not set aio switches its mode during the copy.
func (c *cluster) checkLiveCopy(d drive, from, to *storage) error {
	direct := slices.Contains([]string{"", "none", "directsync"}, d.values["cache"])
	allowsURing := func(s *storage) bool {
		return !s.is("lvm", "cifs") && (!s.is("rbd") || !s.settings.flag("krbd") || direct)
	}
	usesURing := d.values["aio"] == "io_uring" || !d.has("aio") && c.majorVersion() < 9 && allowsURing(from)
	mirrored := slices.Contains(buses, baseKey(d.key)) && !d.isCloudInit()
	if mirrored && usesURing && from.id != to.id && !allowsURing(to) {
		return failf("target storage is known to cause issues with aio=io_uring (used by current drive)")
	}
	return nil
}

// copyDisk creates a full copy of a drive's volume for an owner.
func copyDisk(d drive, v *volume, target *storage, owner int, format string) (*volume, error) {
	format = target.formatFor(format)
	switch {
	case d.isCloudInit():
		return target.cloudInitDisk(owner, format).allocate(cloudInitSize)
	case d.key == "tpmstate0":
		format = "raw"
	}
	return target.nextDiskRef(owner, format).copyOf(v)
}

func (g *guest) apiPath() string { return "/nodes/" + g.node.name + "/" + g.kind.name + "/" + g.vmid() }
