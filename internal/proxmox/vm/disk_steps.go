package vm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/wire"
)

// lateDisks tells which disks reach their slot only after the other edits, and
// what the dearest of them costs.
type lateDisks struct {
	slots []string
	cost  guest.Cost
}

func draftDisks(d *driver.Draft) (late lateDisks) {
	var disks []disk
	for _, kind := range slices.Sorted(maps.Keys(diskBlocks)) {
		for _, block := range d.Values.Objects(kind) {
			if isWanted(kind, block) {
				disks = append(disks, newDisk(d.Have, d.Want, kind, block))
			}
		}
	}
	for _, k := range disks {
		switch {
		case k.wanted == "":
			k.allocate(d, &late)
		case k.attaches():
			k.attach(d, &late)
		default:
			k.check(d)
		}
		k.adjust(d)
	}
	draftRemovals(d, disks)
	d.TargetStorage = targetStorage(disks)
	live := d.Have.Live()
	for _, written := range d.Config.Objects("disk") {
		if slot := written.String("interface"); written.Unknown("path_in_datastore") && (!plugsDisk(live, slot) || isBootDisk(live, slot)) {
			d.MayRestart(driver.Label("disk", slot) + ".path_in_datastore")
		}
	}
	return late
}

// put drafts the edit that brings a volume into the slot. The options of one
// that is there carry over.
func (k disk) put(d *driver.Draft, file string, made func(*driver.Guest) bool) *driver.Edit {
	edit := d.Edit(k.slot)
	set := driver.Props{}
	if k.current != "" {
		maps.Copy(set, d.Have.Props(k.slot))
		maps.DeleteFunc(set, func(member, _ string) bool { return slices.Contains(volumeMembers, member) })
		edit.Warn(fmt.Sprintf("%s gets another volume in %s", d.Name, k.label()), whereItStays(d.Have, k.current))
	}
	maps.Copy(set, edit.Set)
	edit.Set, edit.Made = set, made
	return edit.Put(k.label(), "file", file)
}

func (k disk) allocate(d *driver.Draft, late *lateDisks) {
	size, image := int64(1), imageOf(k.block) // the engine sizes firmware state itself
	switch {
	case image != "":
		size = 0
	case k.block.Known("size"):
		size = k.block.Int("size")
	case k.kind == "disk":
		size = defaultDiskSize
	}
	edit := k.put(d, k.storage+":"+strconv.FormatInt(size, 10), func(g *driver.Guest) bool {
		return g.Has(k.slot) && holdsVolume(g, k.slot) && volumeIn(g, k.slot) != k.current
	})
	edit.Set["format"] = k.format
	if k.prior != nil && k.current == "" || k.kind != "disk" && k.current == "" && d.Applied().Has(k.slot) {
		state := map[bool]string{true: "empty", false: "a fresh copy of its image"}[image == ""]
		edit.Warn(fmt.Sprintf("%s has lost %s, which will be made again, %s", d.Name, k.label(), state),
			"Its volume was deleted. To keep its data, restore the volume into the slot before you apply.")
	}
	if !engine.NeedsPath(image) {
		edit.Set["import-from"] = image
		return
	}
	d.Needs = append(d.Needs, driver.Need{
		Attribute: k.label() + ".file_id", Repair: k.prior != nil, Check: func(c *engine.Client) error { return c.CanImport(image) },
	})
	late.slots = append(late.slots, k.slot)
	d.Add(driver.Finish, driver.Step{
		Name: fmt.Sprintf("make %s from %s", k.label(), image), Attributes: edit.Attributes, Cost: d.Cost(d.Take(k.slot)), Notices: edit.Notices,
		Run: func(ctx context.Context, m *driver.Machine) error { return importByPath(ctx, m, edit, image) },
	})
}

// importByPath makes a disk from an image that only root can name. It is not
// tried again: after a lost answer the copy may still be running.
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

var errPassThrough = errors.New(`only root@pam may pass a device of the node through, and no API token counts as root. ` +
	`Give the provider username = "root@pam" with its password`)

func (k disk) attach(d *driver.Draft, late *lateDisks) {
	edit := k.put(d, string(k.wanted), func(g *driver.Guest) bool { return volumeIn(g, k.slot) == k.wanted })
	if k.wanted.storage() == "" {
		d.Needs = append(d.Needs, driver.Need{
			Attribute: k.label() + ".path_in_datastore", Repair: volumeOf(k.prior) == k.wanted, Check: driver.NeedsRoot(errPassThrough),
		})
	}
	// A running VM must neither lose the disk that it booted from, nor have one
	// volume in two slots while the first waits to be emptied.
	live := d.Have.Live()
	edit.Offline = isBootDisk(live, k.slot) || slices.ContainsFunc(k.wanted.slots(live), func(other string) bool {
		return isDisk(live, other) && (!plugsDisk(live, other) || isBootDisk(live, other))
	})
	if edit.Offline {
		late.slots, late.cost = append(late.slots, k.slot), guest.Offline
	}
	for _, other := range k.wanted.slots(d.Have) {
		if isDisk(d.Have, other) {
			release(d, other, edit)
		}
	}
}

// release takes a volume out of a slot, for the edit that puts it into another.
func release(d *driver.Draft, slot string, attach *driver.Edit) {
	if diskAt(d.Values, slot) == nil {
		d.Remove(slot, driver.Label("disk", slot)).Offline = attach.Offline
		return
	}
	step := driver.Step{Name: "detach " + slot, Run: func(ctx context.Context, m *driver.Machine) error {
		return m.Write(ctx, &driver.Edit{Key: slot, Remove: true})
	}}
	if attach.Offline {
		step.Cost = guest.Offline
	}
	d.Add(driver.Release, step)
}

// check refuses the edits that a volume which stays cannot take.
func (k disk) check(d *driver.Draft) {
	if k.block.Known("size") {
		d.CheckShrink(k.label(), k.block.Int("size")*gibibyte, k.prior.Int("size")*gibibyte, d.Have.Size(k.slot))
	}
	if k.moves && k.format != "" && k.prior != nil && k.block.String("datastore_id") == k.current.storage() && k.format != formatIn(d.Applied(), k.slot) {
		d.Refuse(fmt.Sprintf("%s cannot change the format of %s", d.Name, k.label()), fmt.Sprintf(
			"The volume is %s, and file_format asks for %s. Set it back, or change datastore_id too, which copies the disk.", k.current.format(), k.format))
	}
	if image, before := imageOf(k.block), imageOf(k.prior); image != "" && before != "" && image != before {
		d.Notice(fmt.Sprintf("%s keeps the data of %s", d.Name, k.label()),
			"An image only fills a new disk, so the change is just recorded. To start again from the new image, apply with -replace.")
	}
}

// adjust moves and grows the volume: before the edits if it is in its slot,
// since a queued edit would undo that, and otherwise once it is.
func (k disk) adjust(d *driver.Draft) {
	phase, settled := driver.Prepare, guest.Live
	if live := d.Have.Live(); k.wanted == "" || volumeIn(live, k.slot) != k.wanted || !d.Have.Has(k.slot) {
		phase = driver.Finish
		if !plugsDisk(live, k.slot) && (k.wanted == "" || volumeIn(live, k.slot) != k.wanted) || d.Edit(k.slot).Offline {
			settled = guest.Offline // until the next boot, the slot is only queued
		}
	}
	if k.moves && k.block.Unknown("datastore_id") && moveCost(k.slot).NeedsRestart() {
		d.MayRestart(k.label() + ".datastore_id")
	} else if k.moves {
		d.Add(phase, driver.Step{
			Name: fmt.Sprintf("move %s to storage %q", k.label(), k.storage), Attributes: []string{k.label() + ".datastore_id"}, Cost: max(settled, moveCost(k.slot)),
			Run: func(ctx context.Context, m *driver.Machine) error { return move(ctx, m, k.slot, k.storage, k.format) },
		})
	}
	switch size := k.block.Int("size"); {
	case !k.grows && (k.wanted != "" || imageOf(k.block) == ""):
	case k.block.Known("size"):
		d.Add(phase, driver.Step{
			Name: fmt.Sprintf("grow %s to %d GiB", k.label(), size), Attributes: []string{k.label() + ".size"}, Cost: settled,
			Run: func(ctx context.Context, m *driver.Machine) error { return m.Grow(ctx, k.slot, size*gibibyte) },
		})
	case settled.NeedsRestart():
		d.MayRestart(k.label() + ".size")
	}
}

// targetStorage maps storages for a migration, where disks change theirs with it.
// The old storage may be missing on the new node.
func targetStorage(disks []disk) string {
	targets := map[string]string{}
	for _, k := range disks {
		if from := k.current.storage(); from != "" && k.wanted == k.current && targets[from] == "" {
			targets[from] = k.storage
		}
	}
	return driver.StorageMap(targets)
}

// draftRemovals says what becomes of each volume that leaves its slot.
func draftRemovals(d *driver.Draft, disks []disk) {
	reused := func(v volume) bool { return slices.ContainsFunc(disks, func(k disk) bool { return k.wanted == v }) }
	added := slices.IndexFunc(disks, func(k disk) bool { return k.kind == "disk" && k.wanted == "" && k.prior == nil })
	for _, prior := range d.Prior.Objects("disk") {
		slot, leaving := prior.String("interface"), volumeOf(prior)
		if diskAt(d.Values, slot) != nil || d.Values.Unknown("disk") || reused(leaving) {
			continue
		}
		if added >= 0 && leaving != "" && slices.Contains(d.Record.Declared, slot) {
			d.Notice(fmt.Sprintf("%s gets a new disk in %s, not the one from %s", d.Name, disks[added].slot, slot), fmt.Sprintf(
				"Changing interface is no rename. To move the disk with its data, set datastore_id = %q and path_in_datastore = %q in the new block.",
				leaving.storage(), leaving.name()))
		}
		if prior.Bool("delete_on_remove") && d.Have.Owns(string(leaving)) {
			destroy(d, slot, leaving)
		}
	}
	for _, edit := range d.Edits() {
		if leaving := volumeIn(d.Have, edit.Key); edit.Remove && !edit.Destroy && holdsVolume(d.Have, edit.Key) && !reused(leaving) {
			edit.Warn(fmt.Sprintf("%s will have %s detached, and its data kept", d.Name, strings.Join(edit.Attributes, ", ")), whereItStays(d.Have, leaving))
		}
	}
}

// destroy deletes a removed disk, even one that someone has detached already.
func destroy(d *driver.Draft, slot string, leaving volume) {
	for _, key := range leaving.slots(d.Have) {
		if d.Removes(key) || driver.Family(key) == "unused" {
			edit := d.Remove(key, driver.Label("disk", slot))
			edit.Destroy, edit.Only = true, func(g *driver.Guest) bool { return volumeIn(g, key) == leaving }
			edit.Warn(fmt.Sprintf("%s will have %s deleted, with its data", d.Name, driver.Label("disk", slot)),
				fmt.Sprintf("Its block had delete_on_remove = true, so %s is not kept.", leaving))
		}
	}
}

func whereItStays(g *driver.Guest, v volume) string {
	if !g.Owns(string(v)) {
		return fmt.Sprintf("%s is not this VM's own, and stays where it is, also when the VM is destroyed.", v)
	}
	return fmt.Sprintf("%s stays on its storage as an unused disk of the VM. Proxmox VE frees every volume named with the VM's id when the VM "+
		"is destroyed, this one too. To have a declared disk deleted now, apply delete_on_remove = true before removing its block.", v)
}
