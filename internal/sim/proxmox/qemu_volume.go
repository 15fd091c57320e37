package proxmox

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	cloudInitSize = 4 * mib
	tpmStateSize  = 4 * mib
)

// ensureDrive creates the volume that a drive asks for, or finds the one that it names. It returns the drive
// in its stored form.
func (r *request) ensureDrive(g *guest, d drive) (drive, error) {
	if !d.hasVolume() {
		return drive{d.key, d.without("size")}, nil
	}
	other := cmp.Or(cloudInitKey(g.config.without(d.key)), cloudInitKey(g.pending.without(d.key)))
	if other != "" && d.isCloudInit() {
		return d, failf("%s - cloud-init drive is already attached at '%s'", d.key, other)
	}
	if d.newVolumeStorage() == "" {
		v, err := r.activeVolume(g.node, d.file())
		if err != nil {
			return d, err
		}
		if format := d.values["format"]; format != "" && v.file == nil && format != v.format {
			return d, failf("drive '%s' - volume '%s' - 'format=%s' option different from storage format '%s'",
				d.key, d.file(), format, v.format)
		}
		d.values["size"] = formatSize(v.virtualSize())
		return d, nil
	}
	v, err := r.newVolume(g, d)
	if err != nil {
		return d, err
	}
	if d.isCloudInit() {
		d = d.withVolume(v)
		d.values["media"] = "cdrom"
		return drive{d.key, d.without("size")}, nil
	}
	if g.config.flag("template") {
		v.makeBase()
	}
	return d.withVolume(v), nil
}

func (r *request) newVolume(g *guest, d drive) (*volume, error) {
	s, err := r.activeStorage(g.node, d.newVolumeStorage())
	if err != nil {
		return nil, err
	}
	format := d.values["format"]
	_, gigabytes, _ := strings.Cut(d.file(), ":")
	size := parseSize(gigabytes, gib)
	switch {
	case d.isCloudInit():
		return s.cloudInitDisk(g.id, cmp.Or(format, s.formatFor("qcow2"))).allocate(cloudInitSize)
	case d.has("import-from"):
		return r.importImage(g, s, d.values["import-from"], format)
	case d.key == "tpmstate0":
		size = tpmStateSize
	case d.key == "efidisk0" && d.values["efitype"] == "4m":
		size = 528 * kib
	case d.key == "efidisk0":
		size = 128 * kib
	}
	return s.nextDiskRef(g.id, cmp.Or(format, s.defaultFormat())).allocate(size)
}

func (s *storage) cloudInitDisk(owner int, format string) volumeRef {
	return s.diskNamed(owner, "vm-"+strconv.Itoa(owner)+"-cloudinit", format)
}

// detachDrive keeps a disk that the VM owns as an unused disk, unless destroy is set.
// The cloud-init volume is always freed.
func (c *cluster) detachDrive(g *guest, d drive, destroy bool) error {
	v := c.volume(g.node, d.file())
	switch {
	case v == nil || v.owner != g.id || d.isPlainCDROM():
	case d.isCloudInit():
		return v.free()
	case !destroy:
		g.addUnused(d.file())
	case g.usesElsewhere(d):
		return failf("unable to delete '%s' - volume is still in use (snapshot?)", d.file())
	default:
		return v.free()
	}
	return nil
}

// usesElsewhere reports whether a snapshot or another drive has the drive's volume.
func (g *guest) usesElsewhere(d drive) bool {
	configs := append(slices.Collect(maps.Values(g.snapshots)), g.config.without(d.key))
	return slices.ContainsFunc(configs, func(config values) bool {
		return slices.ContainsFunc(drivesOf(config), func(other drive) bool { return other.file() == d.file() })
	})
}

// logNewDrives reports the volumes that were created for the options.
func (t *task) logNewDrives(g *guest, options values) {
	config := g.nextBoot()
	for _, d := range drivesOf(options) {
		if source := d.values["import-from"]; source != "" && !strings.HasPrefix(source, "/") {
			t.logf("create full clone of drive %s(%s)", t.slotInOwner(source), source)
		}
		if d.newVolumeStorage() != "" {
			t.logf("%s: successfully created disk '%s'", d.key, config[d.key])
		}
	}
}
