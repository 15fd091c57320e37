package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/disk"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// ownerInName finds the guest's id in "vm-100-disk-0", and on file storage in
// "100/any.qcow2". A linked clone's name starts with that of its base.
var ownerInName = regexp.MustCompile(`^[^/:]+:(?:.*?/)??(?:(\d+)/[^/]+|(?:vm|base|subvol|basevol)-(\d+)-[^/]+)$`)

// namedOwner returns the id in a volume's name, if that has the form of the built-in storages.
func namedOwner(volume string) (int64, bool) {
	match := ownerInName.FindStringSubmatch(volume)
	if match == nil {
		return 0, false
	}
	id, err := strconv.ParseInt(match[1]+match[2], 10, 64)
	return id, err == nil
}

// Owns reports whether the engine would delete a volume with the guest. If the engine has not reported an
// owner, any volume of the guest that is not named after another guest counts as owned. This is the cautious
// guess, because the plan then lists the volume as deleted. [Machine.mayDelete] confirms the owner before
// deleting.
func (g *Guest) Owns(volume string) bool {
	if owner, known := g.Owners[volume]; known {
		return owner == g.ID
	}
	if owner, named := namedOwner(volume); named {
		return owner == g.ID
	}
	return StorageOf(volume) != "" && len(g.SlotsOf(volume))+len(g.Live().SlotsOf(volume)) > 0
}

// resolveOwners asks the engine who owns each volume that is not named with the guest's id, because storage
// plug-ins can name volumes freely. An owner never changes, so each volume is looked up only once.
func (m *Machine) resolveOwners(ctx context.Context, current *Guest) {
	owners := map[string]int64{}
	applied := m.layout.NewGuest(current.ID, m.PrivateState.Applied)
	for _, g := range []*Guest{current, current.Live(), applied} {
		for _, slot := range g.Keys(m.layout.Volumes.Holds) {
			volume := g.volumeIn(slot)
			if owner, known := current.Owners[volume]; known {
				owners[volume] = owner
			} else if named, _ := namedOwner(volume); named != current.ID && g != applied {
				// If the storage does not respond, Owns keeps guessing, and the next refresh asks again.
				if owner, listed, _ := m.Client.VolumeOwner(ctx, current.Node, volume); listed {
					owners[volume] = owner
				}
			}
		}
	}
	current.Owners = owners
	current.live = nil
	m.owners = owners
	standalone := slices.DeleteFunc(slices.Sorted(maps.Keys(owners)), func(volume string) bool {
		return owners[volume] != engine.DiskOwner || len(slices.DeleteFunc(current.SlotsOf(volume), isUnused)) == 0
	})
	current.HasLocalSnapshot = m.hasLocalSnapshot(ctx, current)
	if len(standalone) > 0 {
		current.Carried, _ = disk.Carried(ctx, m.Client, current.Node, standalone) // The plan's checks ask again.
	}
}

// mayDelete reports whether a volume that has left its slot may be deleted. It warns if a volume that appeared
// to be the guest's own must be kept. The check matters for moves, which delete their source regardless of its
// owner.
func (m *Machine) mayDelete(ctx context.Context, current *Guest, volume string) (bool, error) {
	if !current.Owns(volume) {
		return false, nil
	}
	reasons, err := m.volumesInUse(ctx, current, []string{volume})
	if err != nil {
		return false, err
	}
	owner, listed, err := m.Client.VolumeOwner(ctx, current.Node, volume)
	if err != nil && !errors.Is(err, engine.ErrPermission) {
		return false, err
	}
	if _, named := namedOwner(volume); listed && owner != m.ID || !listed && !named {
		reasons[volume] = "the engine does not confirm that it is this guest's own"
	}
	if reason := reasons[volume]; reason != "" {
		generic.Warn(ctx, fmt.Sprintf("%s has not deleted %s", m.Name, volume), "It is kept, because "+reason+".")
	}
	return len(reasons) == 0, nil
}

// volumesInUse returns the volumes that another guest uses or may use, each mapped to the reason.
func (m *Machine) volumesInUse(ctx context.Context, current *Guest, volumes []string) (map[string]string, error) {
	reasons := map[string]string{}
	for _, volume := range volumes {
		uses, err := m.otherUses(ctx, []string{volume})
		switch {
		case len(uses) > 0:
			reasons[volume] = "it is also " + uses[0].String()
		case errors.Is(err, engine.ErrNodeDown):
			reasons[volume] = "a node does not answer, and one of its guests may have it too"
		case err != nil:
			return nil, fmt.Errorf("cannot tell whether another guest has %s: %w", volume, err)
		case m.detachedByAnother(current, volume) && m.Client.RequireAllGuestsVisible(ctx) != nil:
			reasons[volume] = "someone detached it, and this login cannot see whether another guest has it now"
		}
	}
	return reasons, nil
}

// detachedByAnother reports whether someone else detached a volume between the last apply and this one.
func (m *Machine) detachedByAnother(current *Guest, volume string) bool {
	applied := m.layout.NewGuest(current.ID, m.PrivateState.Applied)
	return m.observed != nil && slices.ContainsFunc(m.observed.SlotsOf(volume), isUnused) &&
		!slices.ContainsFunc(applied.SlotsOf(volume), isUnused)
}

func (m *Machine) otherUses(ctx context.Context, volumes []string) ([]engine.VolumeUse, error) {
	return m.Client.OtherUses(ctx, m.engineGuest(), volumes)
}

// foreignVolumes lists the attached volumes of other owners that only one running guest may use.
func (g *Guest) foreignVolumes() []string {
	var volumes []string
	for _, slot := range g.Keys(g.layout.Volumes.Holds) {
		volume := g.volumeIn(slot)
		// Containers share one kernel, which keeps a folder that several have mounted consistent.
		isFolder := strings.Contains(volume, "subvol-")
		shareable := isFolder || ParseBool(g.Text(slot, "shared")) || ParseBool(g.Text(slot, "ro"))
		if StorageOf(volume) != "" && !isUnused(slot) && !g.Owns(volume) && !shareable {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

// reserveVolumes fails if another running guest has one of the volumes. Until release is called, no other
// guest of this run gets past the same check.
func (m *Machine) reserveVolumes(ctx context.Context, volumes []string) (release func(), err error) {
	var unlocks []func()
	release = func() {
		for _, unlock := range unlocks {
			unlock()
		}
	}
	for _, volume := range slices.Compact(slices.Sorted(slices.Values(volumes))) {
		unlock, err := m.Client.Lock(ctx, "start with "+volume)
		if err != nil {
			return release, err
		}
		unlocks = append(unlocks, unlock)
		m.Client.NoteAttached(m.engineGuest(), volume)
	}
	uses, err := m.otherUses(ctx, volumes)
	if err != nil && !errors.Is(err, engine.ErrNodeDown) {
		return release, fmt.Errorf("cannot tell whether another guest runs on %s: %w", joinNames(volumes), err)
	}
	for _, use := range uses {
		if use.Unused() {
			continue
		}
		other, err := m.Client.LiveStatus(ctx, use.Guest.Kind, use.Guest.Node, use.Guest.ID)
		if err != nil {
			return release, fmt.Errorf("cannot tell whether guest %d runs on %s: %s", use.Guest.ID, use.Volume, err.Error())
		}
		if powerOf(other) != Stopped {
			return release, fmt.Errorf("%s is also %s, which runs, and two guests on one volume would corrupt it. "+
				"Stop that guest first. A guest with such a volume cannot use create_before_destroy", use.Volume, use)
		}
	}
	return release, nil
}
