package vm

import (
	"fmt"
	"slices"

	"github.com/google/uuid"
)

// diskBinding pairs the declared keys with disks.
type diskBinding struct {
	// keys are the declared keys, in order.
	keys []string
	// disks holds the existing disk of each key that has one.
	disks map[string]Disk
	// rebuilt is the id of the boot disk if another takes its place, so that it needs no change itself.
	rebuilt string
}

// bindDisks decides which disk each declared key refers to. A key takes the disk that its disk_id names, or
// else keeps the disk that it had. The remaining keys are matched with the remaining attached disks.
func bindDisks(have VM, want Desired) (diskBinding, error) {
	b := diskBinding{keys: declaredKeys(want.Disks), disks: map[string]Disk{}}
	existing := disksWhere(have.Disks, func(d Disk) bool { return d.Presence != deleted })
	byDiskID := func(key string, d Disk) bool { return want.Disks[key].DiskID.Value == d.ID }
	if err := b.bind(existing, byDiskID); err != nil {
		return b, err
	}
	byPriorKey := func(key string, d Disk) bool { return !want.Disks[key].DiskID.given() && d.Key == key }
	if err := b.bind(existing, byPriorKey); err != nil {
		return b, err
	}

	candidates := disksWhere(existing, func(d Disk) bool {
		return d.Presence == attached && !d.Ghost && (d.Alias != "" || d.Bootable)
	})
	// The rules are in order of precedence.
	for _, matches := range []func(string, Disk) bool{
		func(key string, d Disk) bool { return d.ID == want.newDiskID(key) },
		func(key string, d Disk) bool {
			return d.Bootable && want.Disks[key].Bootable.or(have.PriorDisks[key].Bootable.Value)
		},
		func(key string, d Disk) bool {
			return d.Alias == want.Disks[key].Alias.or(have.PriorDisks[key].Alias.Value)
		},
		func(key string, d Disk) bool { return d.Alias == want.defaultAlias(key) },
		func(key string, d Disk) bool { return d.Alias == key },
	} {
		err := b.bind(candidates, func(key string, d Disk) bool {
			w := want.Disks[key]
			return !w.DiskID.given() && !w.Ignored && matches(key, d)
		})
		if err != nil {
			return b, err
		}
	}
	return b, nil
}

// bind pairs each key that has no disk yet with the unbound disk that it matches. An ambiguous match is an
// error.
func (b diskBinding) bind(disks []Disk, matches func(key string, d Disk) bool) error {
	unbound := disksWhere(disks, func(d Disk) bool { return b.keyOf(d) == "" })
	for _, key := range b.keys {
		if _, bound := b.disks[key]; bound {
			continue
		}
		switch candidates := disksWhere(unbound, func(d Disk) bool { return matches(key, d) }); {
		case len(candidates) > 1:
			return fmt.Errorf("disks[%q] matches several disks: %s. "+
				"Say which with disk_id, or give each an alias of its own", key, listDisks(candidates))
		case len(candidates) == 0:
		case b.keyOf(candidates[0]) != "":
			return fmt.Errorf("disks[%q] and disks[%q] both match the disk %s. "+
				"Give each an alias or a disk_id of its own", b.keyOf(candidates[0]), key, candidates[0])
		default:
			b.disks[key] = candidates[0]
		}
	}
	return nil
}

// keyOf returns the key that is bound to a disk, or "".
func (b diskBinding) keyOf(d Disk) string {
	for key, bound := range b.disks {
		if bound.ID == d.ID {
			return key
		}
	}
	return ""
}

// keysNeedingNewDisk lists the keys that need a new disk.
func (b diskBinding) keysNeedingNewDisk(want Desired) []string {
	return slices.DeleteFunc(slices.Clone(b.keys), func(key string) bool {
		_, bound := b.disks[key]
		return bound || want.Disks[key].Ignored || want.Disks[key].DiskID.given()
	})
}

// undecidedKey reports whether an unknown value decides which disk a key refers to.
func (b diskBinding) undecidedKey(key string, want Desired) bool {
	if _, bound := b.disks[key]; bound {
		return false
	}
	w := want.Disks[key]
	byAlias := !w.Ignored && !w.DiskID.Set && (w.Alias.Unknown || w.Bootable.Unknown || want.Name == "")
	return w.Unknown || w.DiskID.Unknown || byAlias
}

// undecided returns the path of an entry that may still match any unbound disk once its values are known, or
// "".
func (b diskBinding) undecided(want Desired) string {
	for _, key := range b.keys {
		if b.undecidedKey(key, want) {
			return diskPath(key)
		}
	}
	return ""
}

// isRemoved reports whether the apply takes a disk off the VM. The boot disk leaves only if its key now refers
// to another disk.
func (b diskBinding) isRemoved(d Disk, want Desired) bool {
	_, keyStays := want.Disks[d.Key]
	_, ignored := want.Disks[unmanagedPrefix+d.ID]
	switch {
	case want.Disks == nil || d.Presence == deleted || ignored || b.keyOf(d) != "":
		return false
	case d.Key != "":
		return keyStays || !d.Bootable
	}
	return d.Displaced || d.unmanaged() && !want.KeepUnmanaged && !d.Unplanned
}

// save saves the binding in the private state before any step runs. A disk that is leaving keeps its key
// until it has left, unless another disk needs that key.
func (b diskBinding) save(private *privateState, want Desired) {
	for i := range private.Disks {
		d := &private.Disks[i]
		key := b.keyOf(*d)
		_, keyStays := want.Disks[d.Key]
		_, keyTaken := b.disks[d.Key]
		switch {
		case key != "":
			leftByKilledRun := d.Key == "" && d.ID == want.newDiskID(key)
			if leftByKilledRun {
				private.DiskSeed = uuid.NewString()
			}
			d.Owned = !want.Disks[key].DiskID.given() && (d.Owned || d.Imported || leftByKilledRun)
			d.Key = key
			d.Imported = false
			d.Displaced = false
		case d.Presence == deleted && keyStays && !keyTaken:
			// The deleted disk is kept as the model for the one that replaces it.
		case !b.isRemoved(*d, want):
			d.Key = ""
			d.Displaced = false
		case keyStays:
			d.Key = ""
			d.Displaced = true
		}
	}
	private.Disks = slices.DeleteFunc(private.Disks, func(d Disk) bool { return d.Key == "" && d.Presence != attached })
}

func (w Desired) defaultAlias(key string) string { return w.Name + "_" + key }
