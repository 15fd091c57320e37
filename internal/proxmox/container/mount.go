package container

import (
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// mount is the planned root volume or mount point, together with the container's current volume in that slot.
type mount struct {
	slot, label string
	// placeAttribute names the attribute that says where the volume is.
	placeAttribute string
	block, prior   tfvalue.Object
	source         source
	// size and priorSize are in bytes. sized is true if the block sets a size.
	size, priorSize int64
	sized           bool
	// current is the volume in the slot, and wanted the one that is to be there
	// before any move. Wanted is "" for one that must be created.
	current, wanted string
	// base is the container to read the slot from. It is the running one if the slot's removal is only queued.
	base *driver.Guest
}

func newRoot(d *driver.Draft, block tfvalue.Object) mount {
	current := volumeIn(d.Have, rootSlot)
	prior := d.Prior.Object("disk")
	return mount{
		slot:           rootSlot,
		label:          "disk",
		placeAttribute: "datastore_id",
		block:          block,
		prior:          prior,
		source:         source{storage: block.String("datastore_id")},
		size:           block.Int("size") * gibibyte,
		priorSize:      prior.Int("size") * gibibyte,
		sized:          block.Known("size"),
		current:        current,
		wanted:         current,
		base:           d.Have,
	}
}

func newMountPoint(d *driver.Draft, block tfvalue.Object) mount {
	k := mount{
		slot:           block.String(slotAttribute),
		placeAttribute: "volume",
		block:          block,
		source:         parseSource(block.String("volume")),
		base:           d.Have,
	}
	if !d.Have.Has(k.slot) {
		k.base = d.Have.Live()
	}
	k.label = driver.Label("mount_point", k.slot)
	k.prior = mountPointAt(d.Prior, k.slot)
	k.current = volumeIn(k.base, k.slot)
	// Validation has refused a size that does not parse.
	k.size, _ = parseSize(block.String("size"))
	k.priorSize, _ = parseSize(k.prior.String("size"))
	k.size = max(k.size, k.source.size)
	k.sized = block.String("size") != "" || k.source.storage != block.String("volume")
	switch {
	case k.source.existing != "":
		k.wanted = k.source.existing
	case driver.StorageOf(k.current) != "" || k.undecided():
		k.wanted = k.current
	default:
		k.wanted = k.detached(d)
	}
	return k
}

// detached returns the volume that someone took out of the slot, if the container still has it.
func (k mount) detached(d *driver.Draft) string {
	for _, volume := range []string{k.prior.String("path_in_datastore"), volumeIn(d.Applied(), k.slot)} {
		// The engine reuses the names of deleted volumes, so another slot counts only if it has the same path.
		found := slices.ContainsFunc(d.Have.SlotsOf(volume), func(key string) bool {
			return isUnused(key) || absolute(d.Have.Text(key, "mp")) == absolute(k.block.String("path"))
		})
		if found && k.prior != nil && driver.StorageOf(volume) != "" {
			return volume
		}
	}
	return ""
}

// mountsOf lists the planned volumes.
func mountsOf(d *driver.Draft) []mount {
	var mounts []mount
	if root := d.Values.Object("disk"); root != nil {
		mounts = append(mounts, newRoot(d, root))
	} else if d.New() {
		defaults := tfvalue.Object{"datastore_id": defaultOf("disk.datastore_id"), "size": defaultOf("disk.size")}
		mounts = append(mounts, newRoot(d, defaults))
	}
	for _, block := range d.Values.Objects("mount_point") {
		if block != nil {
			mounts = append(mounts, newMountPoint(d, block))
		}
	}
	return mounts
}

// undecided reports whether the volume's location is unknown until apply.
func (k mount) undecided() bool { return k.block.Unknown(k.placeAttribute) }

// stays reports whether the slot keeps its volume.
func (k mount) stays() bool { return k.wanted != "" && k.wanted == k.current }

func (k mount) moves() bool {
	return driver.StorageOf(k.wanted) != "" && k.source.storage != "" && k.source.storage != driver.StorageOf(k.wanted)
}

func (k mount) grows() bool {
	return k.base.Owns(k.wanted) && k.size > 0 && (!k.stays() || k.size > k.base.Size(k.slot))
}

// completeMounts marks as unknown what apply will change about each volume.
func completeMounts(p *driver.Plan) {
	d := &driver.Draft{Want: p.Want, Have: p.Have}
	complete := func(k mount, config tfvalue.Object) {
		attachesOther := k.wanted != "" && !k.stays() && k.wanted != k.prior.String("path_in_datastore")
		another := k.undecided() || attachesOther
		if another && k.slot != rootSlot {
			driver.Unsettle(k.block, config, "size")
		}
		if !k.stays() || k.undecided() || k.moves() || d.Migrates() || d.Converts() {
			driver.Unsettle(k.block, config, "path_in_datastore", "actual_size")
		} else if k.grows() || k.block.Unknown("size") {
			driver.Unsettle(k.block, config, "actual_size")
		}
	}
	p.EditBlocks("disk", func(planned, config tfvalue.Object) { complete(newRoot(d, planned), config) })
	p.EditBlocks("mount_point", func(planned, config tfvalue.Object) { complete(newMountPoint(d, planned), config) })
}
