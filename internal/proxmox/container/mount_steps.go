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

func draftMounts(d *driver.Draft) {
	mounts := mountsOf(d)
	var specs []driver.VolumeSpec
	for _, k := range mounts {
		if k.slot == "" {
			continue // The comparison of the blocks has noted that the slot is unknown.
		}
		specs = append(specs, k.spec(d))
		switch {
		case k.undecided():
		case k.stays():
			k.check(d)
		case k.wanted == "" && !k.sized && !sizeToCome(d, k):
			d.Refuse(fmt.Sprintf("%s needs a size for %s", d.Name, k.label),
				`Its volume is yet to be made. Set size, as in size = "10G".`)
		}
	}
	d.DiffVolumes(specs)
	for _, k := range mounts {
		if isPath(k.wanted) && (k.slot == "" || d.Changes(k.slot)) {
			d.Needs = append(d.Needs, driver.Need{
				Attribute: k.label + ".volume", Repair: isRepair(d, k.slot), Check: driver.NeedsRoot(errNodePath),
			})
		}
	}
	refuseProtected(d)
	d.MigrationCost = guest.Offline
}

// spec converts the block to the form that the driver diffs for both VMs and containers.
func (k mount) spec(d *driver.Draft) driver.VolumeSpec {
	v := driver.VolumeSpec{
		Slot: k.slot, Label: k.label, Current: k.current, Wanted: k.wanted,
		Storage: k.source.storage, StorageAttribute: k.placeAttribute, Moves: k.moves(),
		StorageDeclared: k.slot != rootSlot || d.Config.Known("disk.datastore_id"),
		NeedsStop:       k.needsStop(d.Have.Live()),
	}
	if k.undecided() && d.Prior != nil {
		v.MayMove = true
		if k.slot != rootSlot {
			v.UnknownVolume = k.placeAttribute
			v.NeedsStop = true
		}
	}
	if k.grows() {
		v.GrowTo = k.size
	}
	if k.wanted == "" {
		// The engine takes GiB, and drops what is less than a MiB.
		mebibytes := (k.size + mebibyte - 1) / mebibyte
		gibibytes := strconv.FormatFloat(float64(mebibytes*mebibyte)/gibibyte, 'f', -1, 64)
		v.Allocation = driver.Props{"volume": k.source.storage + ":" + gibibytes}
		v.Lost = k.prior != nil && k.current == "" && !isPath(k.prior.String("volume"))
	}
	return v
}

// sizeToCome reports whether the configuration sets a size that is unknown until apply.
func sizeToCome(d *driver.Draft, k mount) bool {
	if k.slot == rootSlot {
		return true
	}
	return slices.ContainsFunc(d.Config.Objects("mount_point"), func(written tfvalue.Object) bool {
		return written.Unknown("size") && written.String("path") == k.block.String("path")
	})
}

// check checks the edits of a volume that stays in its slot.
func (k mount) check(d *driver.Draft) {
	switch actual := k.base.Size(k.slot); {
	case !k.sized || k.size == k.priorSize || isPath(k.current):
	case d.Have.Owns(k.current):
		d.CheckResize(k.label, k.size, k.priorSize, actual)
	case k.size > actual:
		d.Notice(fmt.Sprintf("%s cannot grow %s", d.Name, k.label),
			k.current+" is named with another guest's id. Grow it where it is declared.")
	}
	from, to := absolute(d.Applied().Text(k.slot, "mp")), absolute(k.block.String("path"))
	if k.prior != nil && k.block.Known("path") && from != to && d.Changes(k.slot) && !isPath(k.current) {
		d.Notice(fmt.Sprintf("%s will have the data of %s mounted at %s", d.Name, from, to), fmt.Sprintf(
			"The block takes the place of %s, and so keeps its volume. "+
				"For a new, empty one, set interface to a free slot.", k.label))
	}
}

// needsStop reports whether another volume can reach the slot only while the
// container is down: the slot is in use, or the volume is.
func (k mount) needsStop(live *driver.Guest) bool {
	mountedElsewhere := !isPath(k.wanted) && slices.ContainsFunc(live.SlotsOf(k.wanted), isMountPoint)
	return volumeIn(live, k.slot) != k.wanted && (live.Has(k.slot) || mountedElsewhere)
}

// refuseProtected fails a plan that changes a mount of a container that stays protected.
func refuseProtected(d *driver.Draft) {
	staysProtected := d.Have.Is("protection") && d.Applied().Is("protection") && d.After().Is("protection")
	if !staysProtected || d.Values.Unknown("protection") {
		return
	}
	for _, edit := range d.Edits() {
		if holdsVolume(d.Have, edit.Key) && !isRepair(d, edit.Key) {
			d.Refuse(fmt.Sprintf("%s is protected, so %s cannot change", d.Name, strings.Join(edit.Attributes, ", ")),
				"Proxmox VE only grows and moves a container's volumes while protection is on. "+
					"Set protection = false for this apply.")
		}
	}
}
