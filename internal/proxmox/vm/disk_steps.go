package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// lateDisks lists the slots that get their disk only after the other edits, and the highest cost among them.
type lateDisks struct {
	slots []string
	cost  guest.Cost
}

// plannedDisks lists the planned blocks that ask for a volume in a known slot.
func plannedDisks(cs *driver.ChangeSet) []plannedDisk {
	var disks []plannedDisk
	for _, kind := range slices.Sorted(maps.Keys(diskBlocks)) {
		for _, block := range cs.Values.Objects(kind) {
			if needsVolume(kind, block) {
				disks = append(disks, newPlannedDisk(cs.Current, cs.Desired, kind, block))
			}
		}
	}
	return disks
}

func diffDisks(cs *driver.ChangeSet) (late lateDisks) {
	disks := plannedDisks(cs)
	specs := make([]driver.VolumeSpec, len(disks))
	boot := bootDiskOf(cs.Current, cs.Desired)
	rebuilds := boot.Changes(cs.Current, cs.Desired)
	for i, disk := range disks {
		specs[i] = disk.spec(cs)
		disk.isRebuilt = rebuilds && disk.slot == boot.Slot
		if disk.isRebuilt {
			leaveToRebuild(&specs[i], boot)
		}
		disk.check(cs, specs[i])
		if specs[i].Allocate != nil || specs[i].NeedsStop && specs[i].UnknownVolume == "" {
			late.slots = append(late.slots, disk.slot)
		}
		if specs[i].NeedsStop && specs[i].UnknownVolume == "" {
			late.cost = guest.Offline
		}
	}
	cs.DiffVolumes(specs)
	cs.DiffBootDisk(boot)
	if rebuilds {
		checkBootDisk(cs, boot)
	}
	warnOfChangedInterface(cs, disks)
	return late
}

// configBlock returns the disk's block in the configuration.
func (disk plannedDisk) configBlock(cs *driver.ChangeSet) tfvalue.Object {
	if disk.kind == "disk" {
		return diskAt(cs.Config, disk.slot)
	}
	return cs.Config.Object(disk.kind)
}

// spec converts the block to the form that the driver diffs for both VMs and containers.
func (disk plannedDisk) spec(cs *driver.ChangeSet) driver.VolumeSpec {
	live := cs.Current.Live()
	written := disk.configBlock(cs)
	v := driver.VolumeSpec{
		Slot: disk.slot, Label: disk.label(), Current: string(disk.current), Desired: string(disk.desired),
		Storage: disk.storage, Format: disk.format,
		StorageAttribute: "datastore_id", StorageDeclared: written.Known("datastore_id"),
		Moves:  disk.moves,
		Queues: !hotplugsDisk(live, disk.slot) || isDisk(live, disk.slot) && needsStopToLeave(live, disk.slot),
	}
	// The engine refuses to move a running io_uring disk to some storages, and changing aio restarts the VM
	// anyway.
	v.MovesOffline = disk.changesAIO(cs)
	if written.Unknown("datastore_id") {
		v.Storage = ""
	}
	v.MayMove = disk.desired != "" && (written.Unknown("datastore_id") || written.Unknown("file_format"))
	for _, name := range []string{"path_in_datastore", "type", "pre_enrolled_keys", "version"} {
		if written.Unknown(name) && !cs.IsNew() {
			v.UnknownVolume = name
		}
	}
	if disk.grows || disk.desired == "" && imageOf(disk.block) != "" {
		v.GrowTo = disk.block.Int("size") * gibibyte
		v.MayGrow = disk.block.Unknown("size")
	}
	switch {
	case written.Unknown("path_in_datastore") && cs.IsNew():
		v.Storage = "" // It is attached, not made.
		disk.allocation(cs, &v)
	case disk.desired == "":
		disk.allocation(cs, &v)
	case disk.attaches():
		// A running VM must neither lose the disk that it booted from, nor have one
		// volume in two slots while the first waits to be emptied.
		busy := slices.ContainsFunc(live.SlotsOf(v.Desired), func(other string) bool {
			return isDisk(live, other) && needsStopToLeave(live, other)
		})
		v.NeedsStop = isBootDisk(live, disk.slot) || busy
	}
	return v
}

// allocation fills in how the disk's new volume is created.
func (disk plannedDisk) allocation(cs *driver.ChangeSet, v *driver.VolumeSpec) {
	image := imageOf(disk.block)
	size := int64(1) // The engine chooses the size of firmware state itself.
	switch {
	case image != "":
		size = 0
	case disk.block.Known("size"):
		size = disk.block.Int("size")
	case disk.kind == "disk":
		size = defaultDiskSize
	}
	v.Allocation = driver.Props{
		"file": disk.storage + ":" + strconv.FormatInt(size, 10), "format": importFormat(image, disk.format),
	}
	v.Lost = disk.current == "" && (disk.prior != nil || disk.kind != "disk" && cs.Applied().Has(disk.slot))
	v.FromImage = image != ""
	if !engine.NeedsPath(image) {
		v.Allocation["import-from"] = image
		return
	}
	v.Allocate = func(ctx context.Context, m *driver.Machine, edit *driver.Edit) error {
		return m.Import(ctx, edit, image)
	}
}

// importFormat returns the format to ask for when a disk is made from an image. Either may be "".
func importFormat(image, format string) string {
	if driver.OVAOf(image) == "" {
		return format
	}
	// The disk would otherwise stay a VMDK, which takes no snapshots. A storage without qcow2 uses raw.
	return cmp.Or(format, "qcow2")
}

var errPassThrough = errors.New(`only root@pam may pass a device of the node through, ` +
	`and no API token counts as root. ` +
	`Give the provider username = "root@pam" with its password`)

var validSerial = regexp.MustCompile(`^[-%a-zA-Z0-9_.!~*'()]*$`)

// check records the privileges that the disk requires, and refuses edits that its volume cannot take.
func (disk plannedDisk) check(cs *driver.ChangeSet, v driver.VolumeSpec) {
	if serial := disk.block.String("serial"); serial != disk.prior.String("serial") && !validSerial.MatchString(serial) {
		cs.Refuse(fmt.Sprintf("Invalid %s.serial of %s", disk.label(), cs.Name), "Proxmox VE takes only letters, digits "+
			"and - _ . ! ~ * ' ( ) as they are. Write a space as %20, and a comma as %2C.")
	}
	image := imageOf(disk.block)
	switch {
	case v.UnknownVolume != "":
	case v.Allocate != nil:
		cs.Requirements = append(cs.Requirements, driver.Requirement{
			Attribute: disk.label() + ".file_id", Repair: disk.prior != nil,
			Check: func(c *engine.Client) error { return c.CanImport(image) },
		})
	case disk.attaches() && disk.desired.storage() == "":
		cs.Requirements = append(cs.Requirements, driver.Requirement{
			Attribute: disk.label() + ".path_in_datastore", Repair: volumeOf(disk.prior) == disk.desired,
			Check: driver.RequireRoot(errPassThrough),
		})
	case disk.desired != "" && !disk.attaches() && !disk.isRebuilt:
		disk.checkStaying(cs)
	}
}

func (disk plannedDisk) checkStaying(cs *driver.ChangeSet) {
	if disk.block.Known("size") {
		size := disk.block.Int("size") * gibibyte
		cs.CheckResize(disk.label(), size, disk.prior.Int("size")*gibibyte, cs.Current.Size(disk.slot))
	}
	sameStorage := disk.block.String("datastore_id") == disk.current.storage()
	edited := disk.format != disk.prior.String("file_format") && disk.format != cs.Applied().Format(disk.slot)
	if disk.format != "" && disk.prior != nil && sameStorage && edited && disk.format != cs.Current.Format(disk.slot) {
		cs.Refuse(fmt.Sprintf("%s cannot change the format of %s", cs.Name, disk.label()), fmt.Sprintf(
			"The volume is %s, and file_format asks for %s. Set it back, or change datastore_id too, which copies the disk.",
			cs.Current.Format(disk.slot), disk.format))
	}
	if image, before := imageOf(disk.block), imageOf(disk.prior); image != "" && before != "" && image != before {
		cs.Notice(fmt.Sprintf("%s keeps the data of %s", cs.Name, disk.label()),
			"An image only fills a new disk, so the change is just recorded. "+
				`To start again from the new image, apply with -replace. With on_origin_change = "rebuild", `+
				"the first disk in boot_order follows its image.")
	}
}

// warnOfChangedInterface warns that changing a block's interface creates a new disk instead of moving the old one.
func warnOfChangedInterface(cs *driver.ChangeSet, disks []plannedDisk) {
	added := slices.IndexFunc(disks, func(disk plannedDisk) bool {
		return disk.kind == "disk" && disk.desired == "" && disk.prior == nil
	})
	if added < 0 {
		return
	}
	leaving := cs.LeavingBlocks()
	for _, slot := range slices.Sorted(maps.Keys(leaving)) {
		if volume := volumeOf(leaving[slot]); slices.Contains(cs.PrivateState.Declared, slot) {
			cs.Notice(fmt.Sprintf("%s gets a new disk in %s, not the one from %s", cs.Name, disks[added].slot, slot),
				fmt.Sprintf("Changing interface is no rename. To move the disk with its data, set datastore_id = %q "+
					"and path_in_datastore = %q in the new block.", volume.storage(), volume.name()))
		}
	}
}
