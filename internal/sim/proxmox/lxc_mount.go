package proxmox

import (
	"regexp"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/sim/server"
)

func init() {
	register(routes{
		"PUT " + ctPath + "/resize":       onGuest(lxc, resizeMount),
		"POST " + ctPath + "/move_volume": onGuest(lxc, moveMount),
	})
}

// mount is the value of rootfs or of a key such as mp0.
type mount struct{ values }

// volumeMount is the kind of a mount that is backed by a volume, not by a path on the node.
const volumeMount = "volume"

var newMountVolume = regexp.MustCompile(`^[^/:\s]+:\d+(\.\d+)?$`)

func parseMount(text string) mount { return mount{parseProperties(text, "volume")} }

// String puts the required mp before the other sub-keys.
func (m mount) String() string {
	text := printProperties(m.without("mp"), "volume")
	if m.has("mp") {
		return m.volume() + ",mp=" + m.values["mp"] + strings.TrimPrefix(text, m.volume())
	}
	return text
}

func (m mount) volume() string { return m.values["volume"] }

func (m mount) storageID() string {
	id, _, _ := strings.Cut(m.volume(), ":")
	return id
}

func (m mount) isNew() bool { return newMountVolume.MatchString(m.volume()) }

func (m mount) kind() string {
	switch {
	case strings.HasPrefix(m.volume(), "/dev/"):
		return "device"
	case strings.HasPrefix(m.volume(), "/"):
		return "bind"
	}
	return volumeMount
}

func (m mount) withVolume(v *volume) mount {
	held := m.clone()
	held["volume"], held["size"] = v.id(), formatSize(v.size)
	return mount{held}
}

func isMountKey(key string) bool { return key == "rootfs" || baseKey(key) == "mp" }

// mountKeys lists the keys of a container's mounts in order, starting with rootfs.
func mountKeys(config values) []string {
	keys := slices.DeleteFunc(config.keys(), func(key string) bool { return baseKey(key) != "mp" })
	slices.SortFunc(keys, func(a, b string) int { return keyIndex(a) - keyIndex(b) })
	if config.has("rootfs") {
		keys = slices.Insert(keys, 0, "rootfs")
	}
	return keys
}

func ctVolumeIn(key, value string) string {
	if m := parseMount(value); (isMountKey(key) || baseKey(key) == "unused") && m.kind() == volumeMount {
		return m.volume()
	}
	return ""
}

// inSnapshot reports whether a snapshot has the volume.
func (g *guest) inSnapshot(volumeID string) bool {
	for _, snapshot := range g.snapshots {
		for key, value := range snapshot {
			if g.kind.volumeIn(key, value) == volumeID {
				return true
			}
		}
	}
	return false
}

// ensureMount creates the volume that a mount asks for, and returns the mount in its stored form. A missing
// volume causes an error only when it is mounted.
func (c *cluster) ensureMount(g *guest, m mount) (mount, error) {
	v := c.volume(g.node, m.volume())
	switch {
	case m.isNew():
		s, err := c.activeStorage(g.node, m.storageID())
		if err != nil {
			return m, err
		}
		size := parseSize(strings.TrimPrefix(m.volume(), s.id+":"), gib) / mib * mib
		if v, err = s.nextMountRef(g.id, size).allocate(size); err != nil {
			return m, err
		}
	case v == nil && m.kind() == volumeMount && g.running:
		return m, failf("volume '%s' does not exist", m.volume())
	case v == nil:
		return m, nil
	}
	return m.withVolume(v), nil
}

// nextMountRef returns a reference for a new volume.
// It is a subvolume on ZFS or for a size of 0, and otherwise a raw image.
func (s *storage) nextMountRef(owner int, size int64) volumeRef {
	if s.is("zfspool") || size == 0 && s.root() != "" {
		return s.nextDiskRef(owner, "subvol")
	}
	return s.nextDiskRef(owner, "raw")
}

// mountParam finds the mount that a parameter names, and its volume.
func (r *request) mountParam(g *guest, param string) (mount, *volume, error) {
	m := parseMount(g.config[r.params[param]])
	v := r.volume(g.node, m.volume())
	err := firstError(r.checkUnlocked(g), checkDigest(r.params["digest"], g.digest()))
	if err == nil && v == nil {
		err = failf("unable to parse volume ID '%s'", m.volume())
	}
	return m, v, err
}

func resizeMount(r *request, g *guest) (any, error) {
	// The check before the task tries the new size on a copy of the volume.
	resized := func(g *guest) (mount, *volume, int64, error) {
		m, v, err := r.mountParam(g, "disk")
		switch {
		case err != nil:
			return m, nil, 0, err
		case v.owner != g.id:
			return m, nil, 0, failf("can't resize mount point owned by another container (%d)", v.owner)
		}
		trial := *v
		err = r.growVolume(&trial, "unable to shrink disk size")
		if err == nil && trial.size == v.size {
			err = failf("disk is already at specified size")
		}
		return m, v, trial.size, err
	}
	if _, _, _, err := resized(g); err != nil {
		return nil, err
	}
	return r.forkGuestTask("resize", lxc, func(_ *task, g *guest) error {
		m, v, size, err := resized(g)
		if err == nil {
			v.size = size
			g.config[r.params["disk"]] = m.withVolume(v).String()
		}
		return err
	}), nil
}

func moveMount(r *request, g *guest) (any, error) {
	if !r.params.has("storage") {
		return nil, notModelled("giving a volume to another container")
	}
	key := r.params["volume"]
	m, v, err := r.mountParam(g, "volume")
	switch err := firstError(r.require("/storage/"+r.params["storage"], "Datastore.AllocateSpace"), err); {
	case err != nil:
		return nil, err
	case g.running:
		return nil, failf("cannot move volumes of a running container")
	case !isMountKey(key):
		return nil, failf("cannot move volume '%s', only configured volumes can be moved to another storage", key)
	case r.params.flag("delete") && g.inSnapshot(v.id()):
		return nil, failf("you can't move a volume with snapshots and delete the source")
	}
	g.config["lock"] = "disk"
	return r.spawnTask("move_volume", g.vmid(), func(t *task) error {
		defer delete(g.config, "lock")
		if err := t.simulateWork(); err != nil {
			return err
		}
		copied, err := t.copyMount(g, v, t.params["storage"])
		if err != nil {
			return err
		}
		if g.config.flag("template") {
			copied.makeBase()
		}
		v.record(server.Moved)
		g.config[key] = m.withVolume(copied).String()
		if !t.params.flag("delete") || !v.freeMoved() {
			g.addUnused(m.volume())
		}
		return nil
	}).upid, nil
}

// copyMount creates a full copy of a volume for a container.
func (c *cluster) copyMount(owner *guest, v *volume, storageID string) (*volume, error) {
	s, err := c.activeStorage(owner.node, storageID)
	switch {
	case err != nil:
		return nil, err
	case !s.allowsContent("rootdir"):
		return nil, failf("content type 'rootdir' is not available or configured on storage '%s'", s.id)
	}
	return s.nextMountRef(owner.id, v.size).copyOf(v)
}
