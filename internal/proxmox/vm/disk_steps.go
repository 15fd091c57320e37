package vm

import (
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
	"github.com/virtform/virtform/internal/transport/wire"
)

// lateDisks lists the slots that get their disk only after the other edits, and the highest cost among them.
type lateDisks struct {
	slots []string
	cost  guest.Cost
}

// plannedDisks lists the planned blocks that ask for a volume in a known slot.
func plannedDisks(d *driver.Draft) []disk {
	var disks []disk
	for _, kind := range slices.Sorted(maps.Keys(diskBlocks)) {
		for _, block := range d.Values.Objects(kind) {
			if isWanted(kind, block) {
				disks = append(disks, newDisk(d.Have, d.Want, kind, block))
			}
		}
	}
	return disks
}

func draftDisks(d *driver.Draft) (late lateDisks) {
	disks := plannedDisks(d)
	specs := make([]driver.VolumeSpec, len(disks))
	for i, k := range disks {
		specs[i] = k.spec(d)
		k.check(d, specs[i])
		if specs[i].Allocate != nil || specs[i].NeedsStop && specs[i].UnknownVolume == "" {
			late.slots = append(late.slots, k.slot)
		}
		if specs[i].NeedsStop && specs[i].UnknownVolume == "" {
			late.cost = guest.Offline
		}
	}
	d.DiffVolumes(specs)
	warnOfNoRename(d, disks)
	return late
}

// written returns the disk's block in the configuration.
func (k disk) written(d *driver.Draft) tfvalue.Object {
	if k.kind == "disk" {
		return diskAt(d.Config, k.slot)
	}
	return d.Config.Object(k.kind)
}

// spec converts the block to the form that the driver diffs for both VMs and containers.
func (k disk) spec(d *driver.Draft) driver.VolumeSpec {
	live := d.Have.Live()
	written := k.written(d)
	v := driver.VolumeSpec{
		Slot: k.slot, Label: k.label(), Current: string(k.current), Wanted: string(k.wanted),
		Storage: k.storage, Format: k.format,
		StorageAttribute: "datastore_id", StorageDeclared: written.Known("datastore_id"),
		Moves:  k.moves,
		Queues: !plugsDisk(live, k.slot) || isDisk(live, k.slot) && needsStopToLeave(live, k.slot),
	}
	// The engine refuses to move a running io_uring disk to some storages, and changing aio restarts the VM
	// anyway.
	v.MovesOffline = k.changesAIO(d)
	if written.Unknown("datastore_id") {
		v.Storage = ""
	}
	v.MayMove = k.wanted != "" && (written.Unknown("datastore_id") || written.Unknown("file_format"))
	for _, name := range []string{"path_in_datastore", "type", "pre_enrolled_keys", "version"} {
		if written.Unknown(name) && !d.New() {
			v.UnknownVolume = name
		}
	}
	if k.grows || k.wanted == "" && imageOf(k.block) != "" {
		v.GrowTo = k.block.Int("size") * gibibyte
		v.MayGrow = k.block.Unknown("size")
	}
	switch {
	case written.Unknown("path_in_datastore") && d.New():
		v.Storage = "" // It is attached, not made.
		k.allocation(d, &v)
	case k.wanted == "":
		k.allocation(d, &v)
	case k.attaches():
		// A running VM must neither lose the disk that it booted from, nor have one
		// volume in two slots while the first waits to be emptied.
		busy := slices.ContainsFunc(live.SlotsOf(v.Wanted), func(other string) bool {
			return isDisk(live, other) && needsStopToLeave(live, other)
		})
		v.NeedsStop = isBootDisk(live, k.slot) || busy
	}
	return v
}

// allocation fills in how the disk's new volume is created.
func (k disk) allocation(d *driver.Draft, v *driver.VolumeSpec) {
	image := imageOf(k.block)
	size := int64(1) // The engine chooses the size of firmware state itself.
	switch {
	case image != "":
		size = 0
	case k.block.Known("size"):
		size = k.block.Int("size")
	case k.kind == "disk":
		size = defaultDiskSize
	}
	v.Allocation = driver.Props{"file": k.storage + ":" + strconv.FormatInt(size, 10), "format": k.format}
	v.Lost = k.current == "" && (k.prior != nil || k.kind != "disk" && d.Applied().Has(k.slot))
	v.FromImage = image != ""
	if !engine.NeedsPath(image) {
		v.Allocation["import-from"] = image
		return
	}
	v.Allocate = func(ctx context.Context, m *driver.Machine, edit *driver.Edit) error {
		return importByPath(ctx, m, edit, image)
	}
}

// importByPath creates a disk from an image that only root may refer to. It is never retried, because after a
// lost response the copy may still be running.
func importByPath(ctx context.Context, m *driver.Machine, edit *driver.Edit, image string) error {
	if have, err := m.Have(ctx); err != nil || edit.Made(have) {
		return err
	}
	drive := wire.Object{}
	for member, text := range edit.Set {
		drive[member] = text
	}
	defer m.Forget()
	return m.Limits.Write.Bound(ctx, func(ctx context.Context) error {
		return m.Client.ImportDisk(ctx, m.Node, m.ID, edit.Key, image, drive)
	})
}

var errPassThrough = errors.New(`only root@pam may pass a device of the node through, ` +
	`and no API token counts as root. ` +
	`Give the provider username = "root@pam" with its password`)

var validSerial = regexp.MustCompile(`^[-%a-zA-Z0-9_.!~*'()]*$`)

// check records the privileges that the disk requires, and refuses edits that its volume cannot take.
func (k disk) check(d *driver.Draft, v driver.VolumeSpec) {
	if serial := k.block.String("serial"); serial != k.prior.String("serial") && !validSerial.MatchString(serial) {
		d.Refuse(fmt.Sprintf("Invalid %s.serial of %s", k.label(), d.Name), "Proxmox VE takes only letters, digits "+
			"and - _ . ! ~ * ' ( ) as they are. Write a space as %20, and a comma as %2C.")
	}
	image := imageOf(k.block)
	switch {
	case v.UnknownVolume != "":
	case v.Allocate != nil:
		d.Needs = append(d.Needs, driver.Need{
			Attribute: k.label() + ".file_id", Repair: k.prior != nil,
			Check: func(c *engine.Client) error { return c.CanImport(image) },
		})
	case k.attaches() && k.wanted.storage() == "":
		d.Needs = append(d.Needs, driver.Need{
			Attribute: k.label() + ".path_in_datastore", Repair: volumeOf(k.prior) == k.wanted,
			Check: driver.NeedsRoot(errPassThrough),
		})
	case k.wanted != "" && !k.attaches():
		k.checkStaying(d)
	}
}

func (k disk) checkStaying(d *driver.Draft) {
	if k.block.Known("size") {
		d.CheckResize(k.label(), k.block.Int("size")*gibibyte, k.prior.Int("size")*gibibyte, d.Have.Size(k.slot))
	}
	sameStorage := k.block.String("datastore_id") == k.current.storage()
	edited := k.format != k.prior.String("file_format") && k.format != d.Applied().Format(k.slot)
	if k.format != "" && k.prior != nil && sameStorage && edited && k.format != d.Have.Format(k.slot) {
		d.Refuse(fmt.Sprintf("%s cannot change the format of %s", d.Name, k.label()), fmt.Sprintf(
			"The volume is %s, and file_format asks for %s. Set it back, or change datastore_id too, which copies the disk.",
			d.Have.Format(k.slot), k.format))
	}
	if image, before := imageOf(k.block), imageOf(k.prior); image != "" && before != "" && image != before {
		d.Notice(fmt.Sprintf("%s keeps the data of %s", d.Name, k.label()),
			"An image only fills a new disk, so the change is just recorded. "+
				"To start again from the new image, apply with -replace.")
	}
}

// warnOfNoRename warns that changing a block's interface creates a new disk instead of moving the old one.
func warnOfNoRename(d *driver.Draft, disks []disk) {
	added := slices.IndexFunc(disks, func(k disk) bool {
		return k.kind == "disk" && k.wanted == "" && k.prior == nil
	})
	if added < 0 {
		return
	}
	leaving := d.LeavingBlocks()
	for _, slot := range slices.Sorted(maps.Keys(leaving)) {
		if volume := volumeOf(leaving[slot]); slices.Contains(d.Record.Declared, slot) {
			d.Notice(fmt.Sprintf("%s gets a new disk in %s, not the one from %s", d.Name, disks[added].slot, slot),
				fmt.Sprintf("Changing interface is no rename. To move the disk with its data, set datastore_id = %q "+
					"and path_in_datastore = %q in the new block.", volume.storage(), volume.name()))
		}
	}
}
