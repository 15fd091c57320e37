package container

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

var errNodePath = errors.New("only root@pam may mount a path of the node, and no API token counts as root. " +
	`Give the provider username = "root@pam" with its password, or name a storage in volume`)

func diffMounts(cs *driver.ChangeSet) {
	mounts := mountsOf(cs)
	var specs []driver.VolumeSpec
	for _, mount := range mounts {
		if mount.slot == "" {
			continue // The comparison of the blocks has noted that the slot is unknown.
		}
		specs = append(specs, mount.spec(cs))
		switch {
		case mount.locationUnknown():
		case mount.stays():
			mount.check(cs)
		case mount.desired == "" && !mount.sized && !sizeIsUnknown(cs, mount):
			cs.Refuse(fmt.Sprintf("%s needs a size for %s", cs.Name, mount.label),
				`Its volume is yet to be made. Set size, as in size = "10G".`)
		}
	}
	cs.DiffVolumes(specs)
	for _, mount := range mounts {
		if isPath(mount.desired) && (mount.slot == "" || cs.Changes(mount.slot)) {
			cs.Requirements = append(cs.Requirements, driver.Requirement{
				Attribute: mount.label + ".volume", Repair: isRepair(cs, mount.slot), Check: driver.RequireRoot(errNodePath),
			})
		}
	}
	refuseProtected(cs)
	cs.MigrationCost = guest.Offline
}

// spec converts the block to the form that the driver diffs for both VMs and containers.
func (mount plannedMount) spec(cs *driver.ChangeSet) driver.VolumeSpec {
	v := driver.VolumeSpec{
		Slot: mount.slot, Label: mount.label, Current: mount.current, Desired: mount.desired,
		Storage: mount.source.storage, StorageAttribute: mount.placeAttribute, Moves: mount.moves(),
		StorageDeclared: mount.slot != rootSlot || cs.Config.Known("disk.datastore_id"),
		NeedsStop:       mount.needsStop(cs.Current.Live()),
	}
	if mount.locationUnknown() && cs.Prior != nil {
		v.MayMove = true
		if mount.slot != rootSlot {
			v.UnknownVolume = mount.placeAttribute
			v.NeedsStop = true
		}
	}
	if mount.grows() {
		v.GrowTo = mount.size
	}
	if mount.desired == "" {
		// The engine takes GiB, and drops what is less than a MiB.
		mebibytes := (mount.size + mebibyte - 1) / mebibyte
		gibibytes := strconv.FormatFloat(float64(mebibytes*mebibyte)/gibibyte, 'f', -1, 64)
		v.Allocation = driver.Props{"volume": mount.source.storage + ":" + gibibytes}
		v.Lost = mount.prior != nil && mount.current == "" && !isPath(mount.prior.String("volume"))
	}
	return v
}

// sizeIsUnknown reports whether the configuration sets a size that is unknown until apply.
func sizeIsUnknown(cs *driver.ChangeSet, mount plannedMount) bool {
	if mount.slot == rootSlot {
		return true
	}
	return slices.ContainsFunc(cs.Config.Objects("mount_point"), func(written tfvalue.Object) bool {
		return written.Unknown("size") && written.String("path") == mount.block.String("path")
	})
}

// check checks the edits of a volume that stays in its slot.
func (mount plannedMount) check(cs *driver.ChangeSet) {
	switch actual := mount.base.Size(mount.slot); {
	case !mount.sized || mount.size == mount.priorSize || isPath(mount.current):
	case cs.Current.Owns(mount.current):
		cs.CheckResize(mount.label, mount.size, mount.priorSize, actual)
	case mount.size > actual:
		cs.Notice(fmt.Sprintf("%s cannot grow %s", cs.Name, mount.label),
			mount.current+" is named with another guest's id. Grow it where it is declared.")
	}
	from, to := absolute(cs.Applied().Text(mount.slot, "mp")), absolute(mount.block.String("path"))
	if mount.prior != nil && mount.block.Known("path") && from != to && cs.Changes(mount.slot) && !isPath(mount.current) {
		cs.Notice(fmt.Sprintf("%s will have the data of %s mounted at %s", cs.Name, from, to), fmt.Sprintf(
			"The block takes the place of %s, and so keeps its volume. "+
				"For a new, empty one, set interface to a free slot.", mount.label))
	}
}

// needsStop reports whether another volume can reach the slot only while the
// container is down: the slot is in use, or the volume is.
func (mount plannedMount) needsStop(live *driver.Guest) bool {
	mountedElsewhere := !isPath(mount.desired) && slices.ContainsFunc(live.SlotsOf(mount.desired), isMountPoint)
	return volumeIn(live, mount.slot) != mount.desired && (live.Has(mount.slot) || mountedElsewhere)
}

// refuseProtected fails a plan that changes a mount of a container that stays protected.
func refuseProtected(cs *driver.ChangeSet) {
	staysProtected := cs.Current.Is("protection") && cs.Applied().Is("protection") && cs.After().Is("protection")
	if !staysProtected || cs.Values.Unknown("protection") {
		return
	}
	for _, edit := range cs.Edits() {
		if holdsVolume(cs.Current, edit.Key) && !isRepair(cs, edit.Key) {
			cs.Refuse(fmt.Sprintf("%s is protected, so %s cannot change", cs.Name, strings.Join(edit.Attributes, ", ")),
				"Proxmox VE only grows and moves a container's volumes while protection is on. "+
					"Set protection = false for this apply.")
		}
	}
}
