package container

import (
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// plannedMount is the planned root volume or mount point, together with the container's current volume in that slot.
type plannedMount struct {
	slot, label string
	// placeAttribute names the attribute that says where the volume is.
	placeAttribute string
	block, prior   tfvalue.Object
	source         source
	// size and priorSize are in bytes. sized is true if the block sets a size.
	size, priorSize int64
	sized           bool
	// current is the volume in the slot, and desired is the one that should be there
	// before any move. desired is "" if the volume must be created.
	current, desired string
	// base is the container to read the slot from. It is the running one if the slot's removal is only queued.
	base *driver.Guest
}

func newRoot(cs *driver.ChangeSet, block tfvalue.Object) plannedMount {
	current := volumeIn(cs.Current, rootSlot)
	prior := cs.Prior.Object("disk")
	return plannedMount{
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
		desired:        current,
		base:           cs.Current,
	}
}

func newMountPoint(cs *driver.ChangeSet, block tfvalue.Object) plannedMount {
	mount := plannedMount{
		slot:           block.String(slotAttribute),
		placeAttribute: "volume",
		block:          block,
		source:         parseSource(block.String("volume")),
		base:           cs.Current,
	}
	if !cs.Current.Has(mount.slot) {
		mount.base = cs.Current.Live()
	}
	mount.label = driver.Label("mount_point", mount.slot)
	mount.prior = mountPointAt(cs.Prior, mount.slot)
	mount.current = volumeIn(mount.base, mount.slot)
	// Validation has already refused a size that does not parse.
	mount.size, _ = parseSize(block.String("size"))
	mount.priorSize, _ = parseSize(mount.prior.String("size"))
	mount.size = max(mount.size, mount.source.size)
	mount.sized = block.String("size") != "" || mount.source.storage != block.String("volume")
	switch {
	case mount.source.existing != "":
		mount.desired = mount.source.existing
	case driver.StorageOf(mount.current) != "" || mount.locationUnknown():
		mount.desired = mount.current
	default:
		mount.desired = mount.detached(cs)
	}
	return mount
}

// detached returns the volume that someone took out of the slot, if the container still has it.
func (mount plannedMount) detached(cs *driver.ChangeSet) string {
	for _, volume := range []string{mount.prior.String("path_in_datastore"), volumeIn(cs.Applied(), mount.slot)} {
		// The engine reuses the names of deleted volumes, so another slot counts only if it has the same path.
		found := slices.ContainsFunc(cs.Current.SlotsOf(volume), func(key string) bool {
			return isUnused(key) || absolute(cs.Current.Text(key, "mp")) == absolute(mount.block.String("path"))
		})
		if found && mount.prior != nil && driver.StorageOf(volume) != "" {
			return volume
		}
	}
	return cs.PrivateState.SetAsideFrom(cs.Current, mount.slot)
}

// mountsOf lists the planned volumes.
func mountsOf(cs *driver.ChangeSet) []plannedMount {
	var mounts []plannedMount
	if root := cs.Values.Object("disk"); root != nil {
		mounts = append(mounts, newRoot(cs, root))
	} else if cs.IsNew() {
		defaults := tfvalue.Object{"datastore_id": defaultOf("disk.datastore_id"), "size": defaultOf("disk.size")}
		mounts = append(mounts, newRoot(cs, defaults))
	}
	for _, block := range cs.Values.Objects("mount_point") {
		if block != nil {
			mounts = append(mounts, newMountPoint(cs, block))
		}
	}
	return mounts
}

// locationUnknown reports whether the volume's location is unknown until apply.
func (mount plannedMount) locationUnknown() bool { return mount.block.Unknown(mount.placeAttribute) }

// stays reports whether the slot keeps its volume.
func (mount plannedMount) stays() bool { return mount.desired != "" && mount.desired == mount.current }

func (mount plannedMount) moves() bool {
	from := driver.StorageOf(mount.desired)
	return from != "" && mount.source.storage != "" && mount.source.storage != from
}

func (mount plannedMount) grows() bool {
	return mount.base.Owns(mount.desired) && mount.size > 0 && (!mount.stays() || mount.size > mount.base.Size(mount.slot))
}

// completeMounts marks as unknown what apply will change about each volume.
func completeMounts(p *driver.Plan) {
	cs := &driver.ChangeSet{Desired: p.Desired, Current: p.Current}
	complete := func(mount plannedMount, config tfvalue.Object) {
		attachesOther := mount.desired != "" && !mount.stays() && mount.desired != mount.prior.String("path_in_datastore")
		another := mount.locationUnknown() || attachesOther
		if another && mount.slot != rootSlot {
			driver.MarkUnknown(mount.block, config, "size")
		}
		if !mount.stays() || mount.locationUnknown() || mount.moves() || cs.Migrates() || cs.BecomesTemplate() {
			driver.MarkUnknown(mount.block, config, "path_in_datastore", "actual_size")
		} else if mount.grows() || mount.block.Unknown("size") {
			driver.MarkUnknown(mount.block, config, "actual_size")
		}
	}
	p.EditBlocks("disk", func(planned, config tfvalue.Object) { complete(newRoot(cs, planned), config) })
	p.EditBlocks("mount_point", func(planned, config tfvalue.Object) { complete(newMountPoint(cs, planned), config) })
}
