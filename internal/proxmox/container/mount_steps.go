package container

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/wire"
)

var errNodePath = errors.New("only root@pam may mount a path of the node, and no API token counts as root. " +
	`Give the provider username = "root@pam" with its password, or name a storage in volume`)

func draftMounts(d *driver.Draft) {
	mounts := mountsOf(d)
	for _, k := range mounts {
		switch {
		case k.slot == "" && !d.New(), k.undecided() && d.Prior != nil:
			d.MayRestart(k.label + "." + k.placeAttribute)
		case k.slot == "":
		case k.stays():
			k.check(d)
		case k.wanted == "":
			k.allocate(d)
		default:
			k.attach(d)
		}
		if isPath(k.wanted) && (k.slot == "" || d.Changes(k.slot)) {
			d.Needs = append(d.Needs, driver.Need{Attribute: k.label + ".volume", Repair: isRepair(d, k.slot), Check: driver.NeedsRoot(errNodePath)})
		}
	}
	draftRemovals(d, mounts)
	refuseProtected(d)
	for _, k := range mounts {
		k.adjust(d)
	}
	d.MigrationCost, d.TargetStorage = guest.Offline, targetStorage(mounts)
}

// put drafts the edit that brings a volume into the slot. The options of one
// that is there carry over.
func (k mount) put(d *driver.Draft, volume string, made func(*driver.Guest) bool) *driver.Edit {
	edit, set := d.Edit(k.slot), driver.Props{}
	if k.current != "" {
		maps.Copy(set, k.base.Props(k.slot))
		delete(set, "size")
		edit.Warn(fmt.Sprintf("%s gets another volume in %s", d.Name, k.label), whereItStays(d.Have, k.current))
	}
	maps.Copy(set, edit.Set)
	edit.Set, edit.Made = set, made
	return edit.Put(k.label, "volume", volume)
}

func (k mount) allocate(d *driver.Draft) {
	if !k.sized && !k.undecided() && !sizeToCome(d, k) {
		d.Refuse(fmt.Sprintf("%s needs a size for %s", d.Name, k.label), `Its volume is yet to be made. Set size, as in size = "10G".`)
	}
	// The engine takes GiB, and drops what is less than a MiB.
	mebibytes := (k.size + mebibyte - 1) / mebibyte
	request := k.source.storage + ":" + strconv.FormatFloat(float64(mebibytes*mebibyte)/gibibyte, 'f', -1, 64)
	edit := k.put(d, request, func(g *driver.Guest) bool { return g.Has(k.slot) && volumeIn(g, k.slot) != k.current })
	if k.prior != nil && k.current == "" && !isPath(k.prior.String("volume")) {
		edit.Warn(fmt.Sprintf("%s has lost %s, which will be made again, empty", d.Name, k.label),
			"Its volume was deleted. To keep its data, restore the volume into the slot before you apply.")
	}
}

// sizeToCome reports whether the configuration gives a size that is known only after apply.
func sizeToCome(d *driver.Draft, k mount) bool {
	return k.slot == rootSlot || slices.ContainsFunc(d.Config.Objects("mount_point"), func(written tfvalue.Object) bool {
		return written.Unknown("size") && written.String("path") == k.block.String("path")
	})
}

func (k mount) attach(d *driver.Draft) {
	k.put(d, k.wanted, func(g *driver.Guest) bool { return volumeIn(g, k.slot) == k.wanted })
	for _, other := range slotsOf(d.Have, k.wanted) {
		if isMountPoint(other) && !isPath(k.wanted) && mountPointAt(d.Values, other) == nil {
			d.Remove(other, k.label)
		}
	}
}

// check looks at the edits of a volume that stays.
func (k mount) check(d *driver.Draft) {
	switch actual := k.base.Size(k.slot); {
	case !k.sized || k.size == k.priorSize || isPath(k.current):
	case d.Have.Owns(k.current):
		d.CheckShrink(k.label, k.size, k.priorSize, actual)
	case k.size > actual:
		d.Notice(fmt.Sprintf("%s cannot grow %s", d.Name, k.label), k.current+" is named with another guest's id. Grow it where it is declared.")
	}
	from, to := absolute(d.Applied().Text(k.slot, "mp")), absolute(k.block.String("path"))
	if k.prior != nil && k.block.Known("path") && from != to && d.Changes(k.slot) && !isPath(k.current) {
		d.Notice(fmt.Sprintf("%s will have the data of %s mounted at %s", d.Name, from, to), fmt.Sprintf(
			"The block takes the place of %s, and so keeps its volume. For a new, empty one, set interface to a free slot.", k.label))
	}
}

// needsStop reports whether another volume can reach the slot only while the
// container is down: the slot is in use, or the volume is.
func (k mount) needsStop(live *driver.Guest) bool {
	return volumeIn(live, k.slot) != k.wanted && (live.Has(k.slot) || !isPath(k.wanted) && slices.ContainsFunc(slotsOf(live, k.wanted), isMountPoint))
}

// adjust moves and grows the volume: before the edits if it is in its slot, and otherwise once it is.
func (k mount) adjust(d *driver.Draft) {
	if k.slot == "" {
		return
	}
	phase, settled := driver.Prepare, guest.Live
	if !k.stays() || !d.Have.Has(k.slot) {
		phase = driver.Finish
	}
	if k.needsStop(d.Have.Live()) {
		phase, settled = driver.Finish, guest.Offline
	}
	if settled == guest.Offline && d.Makes(k.slot) {
		edit := d.Take(k.slot)
		d.Add(phase, driver.Step{
			Name: "change " + k.label, Attributes: edit.Attributes, Cost: settled, Notices: edit.Notices,
			Run: func(ctx context.Context, m *driver.Machine) error { return m.Write(ctx, edit) },
		})
	}
	if k.moves() {
		d.Add(phase, driver.Step{
			Name: fmt.Sprintf("move %s to storage %q", k.label, k.source.storage), Attributes: []string{k.label + "." + k.placeAttribute}, Cost: guest.Offline,
			Run: k.move,
		})
	}
	if k.grows() {
		d.Add(phase, driver.Step{
			Name: fmt.Sprintf("grow %s to %s", k.label, property.PrintSize(k.size)), Attributes: []string{k.label + ".size"}, Cost: settled,
			Run: func(ctx context.Context, m *driver.Machine) error { return m.Grow(ctx, k.slot, k.size) },
		})
	}
}

func (k mount) move(ctx context.Context, m *driver.Machine) error {
	return m.Ensure(ctx, m.Limits.Write, func(have *driver.Guest) (*driver.Request, error) {
		current := volumeIn(have, k.slot)
		if storageOf(current) == k.source.storage {
			return nil, nil
		}
		params := wire.Object{"volume": k.slot, "storage": k.source.storage, "delete": have.Owns(current)}
		return &driver.Request{Method: http.MethodPost, Path: m.At("/move_volume"), Params: have.Guarded(params)}, nil
	})
}

// targetStorage maps the storages that all of their volumes leave, since those
// may be missing on the new node.
func targetStorage(mounts []mount) string {
	targets := map[string]string{}
	for _, k := range mounts {
		switch from := storageOf(k.wanted); {
		case from == "":
		case k.moves() && (targets[from] == "" || targets[from] == k.source.storage):
			targets[from] = k.source.storage
		default:
			targets[from] = from
		}
	}
	return driver.StorageMap(targets)
}

// draftRemovals says what becomes of each volume that leaves its slot.
func draftRemovals(d *driver.Draft, mounts []mount) {
	handled := func(volume string) bool {
		return slices.ContainsFunc(mounts, func(k mount) bool { return k.wanted == volume })
	}
	var deleted []string
	for i, prior := range d.Prior.Objects("mount_point") {
		slot, volume := mountBlock.Key(i, prior), prior.String("path_in_datastore")
		leaves := d.Removes(slot) || !d.Have.Has(slot) && mountPointAt(d.Values, slot) == nil && d.Values["mount_point"].IsKnown()
		if leaves && prior.Bool("delete_on_remove") && d.Have.Owns(volume) && !handled(volume) {
			deleted = append(deleted, volume)
			draftDeletion(d, driver.Label("mount_point", slot), volume)
		}
	}
	for _, edit := range d.Edits() {
		if volume := volumeIn(d.Have, edit.Key); edit.Remove && isMountPoint(edit.Key) && !handled(volume) && !slices.Contains(deleted, volume) {
			edit.Warn(fmt.Sprintf("%s will have %s detached, and its data kept", d.Name, strings.Join(edit.Attributes, ", ")), whereItStays(d.Have, volume))
		}
	}
}

// draftDeletion deletes a volume once the engine lists it as unused, which for a
// mounted one is when the container has stopped.
func draftDeletion(d *driver.Draft, label, volume string) {
	step := driver.Step{Name: "delete " + label, Attributes: []string{label}, Notices: []guest.Notice{{
		Summary: fmt.Sprintf("%s will have %s deleted, with its data", d.Name, label),
		Detail:  fmt.Sprintf("Its block had delete_on_remove = true, so %s is not kept.", volume),
	}}}
	if slices.ContainsFunc(slotsOf(d.Have.Live(), volume), isMountPoint) {
		step.Cost = guest.Offline
	}
	step.Run = func(ctx context.Context, m *driver.Machine) error {
		return m.Ensure(ctx, m.Limits.Write, func(have *driver.Guest) (*driver.Request, error) {
			keys := slotsOf(have, volume)
			if len(keys) != 1 || !isUnused(keys[0]) {
				return nil, nil
			}
			return &driver.Request{Method: http.MethodPut, Path: m.At("/config"), Params: have.Guarded(wire.Object{"delete": keys[0]})}, nil
		})
	}
	d.Add(driver.Finish, step)
}

func whereItStays(g *driver.Guest, volume string) string {
	if !g.Owns(volume) {
		return volume + " is not this container's own, and stays where it is, also when the container is destroyed."
	}
	return volume + " stays on its storage as an unused volume of the container. Proxmox VE frees every volume named with the container's id " +
		"when the container is destroyed, this one too. To have a declared one deleted now, apply delete_on_remove = true before removing its block."
}

// refuseProtected fails a plan that changes a mount of a container that stays protected.
func refuseProtected(d *driver.Draft) {
	if !d.Have.Is("protection") || !d.Applied().Is("protection") || !d.After().Is("protection") || d.Values.Unknown("protection") {
		return
	}
	for _, edit := range d.Edits() {
		if holdsVolume(d.Have, edit.Key) && !isRepair(d, edit.Key) {
			d.Refuse(fmt.Sprintf("%s is protected, so %s cannot change", d.Name, strings.Join(edit.Attributes, ", ")),
				"Proxmox VE only grows and moves a container's volumes while protection is on. Set protection = false for this apply.")
		}
	}
}
