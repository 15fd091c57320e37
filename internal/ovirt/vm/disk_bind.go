package vm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// binding pairs the declared keys with disks.
type binding struct {
	// keys are the declared keys, in order.
	keys []string
	// disks holds the living disk of each key that has one.
	disks map[string]Disk
}

// bindDisks keeps each key's disk, and offers the attached disks that no key
// claims to the keys that have none.
func bindDisks(have VM, want Wish) (binding, error) {
	b := binding{disks: map[string]Disk{}}
	for _, key := range slices.Sorted(maps.Keys(want.Disks)) {
		if !strings.HasPrefix(key, unmanagedPrefix) {
			b.keys = append(b.keys, key)
		}
	}
	living := disksWhere(have.Disks, func(d Disk) bool { return d.Presence != deleted })
	err := b.bind(living, func(key string, d Disk) bool { return want.Disks[key].DiskID.Value == d.ID })
	free := func(key string) bool { return !want.Disks[key].DiskID.given() }
	if err == nil {
		err = b.bind(living, func(key string, d Disk) bool { return free(key) && d.Key == key })
	}
	offered := disksWhere(living, func(d Disk) bool { return d.Presence == attached })
	for _, matches := range []func(string, Disk) bool{
		func(key string, d Disk) bool { return d.ID == want.newDiskID(key) },
		func(key string, d Disk) bool {
			return d.Bootable && want.Disks[key].Bootable.or(have.Formerly[key].Bootable.Value)
		},
		func(key string, d Disk) bool {
			return d.Alias == want.Disks[key].Alias.or(have.Formerly[key].Alias.Value)
		},
		func(key string, d Disk) bool { return d.Alias == want.defaultAlias(key) },
		func(key string, d Disk) bool { return d.Alias == key },
	} {
		if err == nil {
			err = b.bind(offered, func(key string, d Disk) bool {
				return free(key) && !want.Disks[key].Frozen && (d.Alias != "" || d.Bootable) && matches(key, d)
			})
		}
	}
	return b, err
}

// bind gives each key without a disk the one unclaimed disk that it matches.
func (b binding) bind(disks []Disk, matches func(key string, d Disk) bool) error {
	unclaimed := disksWhere(disks, func(d Disk) bool { return b.keyOf(d) == "" })
	for _, key := range b.keys {
		if _, bound := b.disks[key]; bound {
			continue
		}
		switch candidates := disksWhere(unclaimed, func(d Disk) bool { return matches(key, d) }); {
		case len(candidates) > 1:
			return fmt.Errorf("disks[%q] matches several disks: %s. Say which with disk_id, or give each an alias of its own", key, listDisks(candidates))
		case len(candidates) == 0:
		case b.keyOf(candidates[0]) != "":
			return fmt.Errorf("disks[%q] and disks[%q] both match the disk %s. Give each an alias or a disk_id of its own", b.keyOf(candidates[0]), key, candidates[0])
		default:
			b.disks[key] = candidates[0]
		}
	}
	return nil
}

// keyOf gives the key that is bound to a disk, or "".
func (b binding) keyOf(d Disk) string {
	for key, bound := range b.disks {
		if bound.ID == d.ID {
			return key
		}
	}
	return ""
}

// making lists the keys that need a new disk.
func (b binding) making(want Wish) []string {
	return slices.DeleteFunc(slices.Clone(b.keys), func(key string) bool {
		_, bound := b.disks[key]
		return bound || want.Disks[key].Frozen || want.Disks[key].DiskID.given()
	})
}

// undecidedKey reports whether an unknown value decides which disk a key stands for.
func (b binding) undecidedKey(key string, want Wish) bool {
	if _, bound := b.disks[key]; bound {
		return false
	}
	w := want.Disks[key]
	byAlias := !w.Frozen && !w.DiskID.Set && (w.Alias.Unknown || w.Bootable.Unknown || want.Name == "")
	return w.Unknown || w.DiskID.Unknown || byAlias
}

// undecided names an entry that may yet turn out to stand for any disk without a key, or returns "".
func (b binding) undecided(want Wish) string {
	for _, key := range b.keys {
		if b.undecidedKey(key, want) {
			return diskPath(key)
		}
	}
	return ""
}

// leaving reports whether apply takes a disk off the VM. The boot disk goes
// only when its key now stands for another disk.
func (b binding) leaving(d Disk, want Wish) bool {
	_, keyStays := want.Disks[d.Key]
	_, ignored := want.Disks[unmanagedPrefix+d.ID]
	switch {
	case want.Disks == nil || d.Presence == deleted || ignored || b.keyOf(d) != "":
		return false
	case d.Key != "":
		return keyStays || !d.Bootable
	}
	return d.Displaced || d.stray() && !want.KeepUnmanaged && !d.Unplanned
}

// commit writes the binding into the record, before any step runs. A leaving
// disk keeps a key that nothing else needs until it has left.
func (b binding) commit(rec *record, want Wish) {
	for i := range rec.Disks {
		d := &rec.Disks[i]
		key := b.keyOf(*d)
		_, keyStays := want.Disks[d.Key]
		_, keyTaken := b.disks[d.Key]
		switch {
		case key != "":
			leftByKilledRun := d.Key == "" && d.ID == want.newDiskID(key)
			if leftByKilledRun {
				rec.DiskSeed = uuid.NewString()
			}
			d.Owned = !want.Disks[key].DiskID.given() && (d.Owned || d.Found || leftByKilledRun)
			d.Key, d.Found, d.Displaced = key, false, false
		case d.Presence == deleted && keyStays && !keyTaken:
			// It says what the disk to be made again was like.
		case !b.leaving(*d, want):
			d.Key, d.Displaced = "", false
		case keyStays:
			d.Key, d.Displaced = "", true
		}
	}
	rec.Disks = slices.DeleteFunc(rec.Disks, func(d Disk) bool { return d.Key == "" && d.Presence != attached })
}

func (w Wish) defaultAlias(key string) string { return w.Name + "_" + key }
