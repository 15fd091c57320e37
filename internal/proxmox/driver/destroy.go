package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// Disks implements [guest.Session].
func (m *Machine) Disks() []guest.Disk {
	current := m.PrivateState.LastRead
	if current == nil {
		return nil
	}
	var disks []guest.Disk
	// A volume whose removal is only queued is also deleted with the guest.
	for _, g := range []*Guest{current, current.Live()} {
		for _, slot := range g.Keys(m.layout.Volumes.Holds) {
			id := g.volumeIn(slot)
			if StorageOf(id) != "" && !containsDisk(disks, id) {
				disks = append(disks, m.diskIn(g, slot))
			}
		}
	}
	for _, e := range current.helperEffects() {
		disks = append(disks, guest.Disk{ID: e.ID, Name: e.Name, OnDestroy: e.Kind})
	}
	return slices.Concat(disks, m.unreferenced, m.guestType.GeneratedDisks(current, m.PrivateState))
}

func containsDisk(disks []guest.Disk, id string) bool {
	return slices.ContainsFunc(disks, func(disk guest.Disk) bool { return disk.ID == id })
}

func (m *Machine) diskIn(g *Guest, slot string) guest.Disk {
	id := g.volumeIn(slot)
	disk := guest.Disk{ID: id, Name: describeVolume(slot, id), Size: g.Size(slot), OnDestroy: effect.Detach}
	if !g.Owns(id) || m.PrivateState.FailedCreate.keeps(id) || slices.Contains(m.kept, id) {
		return disk
	}
	disk.OnDestroy = effect.DeleteData
	if m.planned != nil && g.noteOn(id).Role == "" {
		replaceable := func(values tfvalue.Object) bool { return m.guestType.IsReplaceable(g, slot, values, m.PrivateState) }
		disk.HasData = !replaceable(m.input.Prior) && !replaceable(m.planned)
	}
	return disk
}

// PlanDestroy implements [guest.Planner]. Finding volumes that have the guest's id but are not in its settings
// takes one listing per storage, so only a destroy plan looks for them.
func (m *Machine) PlanDestroy(ctx context.Context, replacing bool) string {
	wanted := m.layout.Kind == engine.LXC || boolOrTrue(m.Values, "delete_unreferenced_disks_on_destroy")
	// In a replacement that creates first, core plans the destroy during the apply, when nobody can object.
	isReviewed := !replacing && m.input.Configured && !m.Client.HasWritten()
	if wanted && isReviewed && m.PrivateState.LastRead != nil && m.PrivateState.FailedCreate == nil {
		m.unreferenced, _ = m.findUnreferenced(ctx) // What cannot be listed is not deleted.
	}
	return fmt.Sprintf("Proxmox VE frees every volume named with id %d, detached ones too.", m.ID)
}

func (m *Machine) findUnreferenced(ctx context.Context) ([]guest.Disk, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	if err != nil {
		return nil, err
	}
	m.unreferenced = nil
	listed := m.Disks()
	var found []guest.Disk
	for _, storage := range storages {
		if !storage.Enabled || !storage.Accepts(m.layout.Volumes.Content) {
			continue
		}
		volumes, err := m.Client.Volumes(ctx, m.Node, storage.ID, m.layout.Volumes.Content)
		if err != nil {
			return nil, err
		}
		for _, v := range volumes {
			if v.Owner == m.ID && !containsDisk(listed, v.ID) {
				found = append(found, guest.Disk{ID: v.ID, Name: v.ID, Size: v.Size, OnDestroy: effect.DeleteData})
			}
		}
	}
	return found, nil
}

// boolOrTrue reads a boolean attribute that defaults to true.
func boolOrTrue(values tfvalue.Object, name string) bool {
	return values.Null(name) || values.Bool(name)
}

// PrepareDestroy implements [guest.Applier].
func (m *Machine) PrepareDestroy(ctx context.Context, announced effect.List) error {
	current := m.observed
	switch {
	case current.Is("protection"):
		return errors.New("it is protected, and was left as it is. Apply protection = false first")
	case m.managedByHA && !boolOrTrue(m.Values, "purge_on_destroy"):
		return errors.New("it is managed by HA, and was left as it is. " +
			"Remove it from HA, or apply purge_on_destroy = true first")
	}
	if m.PrivateState.LastRead == nil && !m.input.Prior.Known(effect.DestroyAttribute) {
		m.PrivateState.recordFirstRead(current)
	}
	m.PrivateState.recordRead(current)
	if err := m.chooseVolumesToKeep(ctx, announced); err != nil {
		return err
	}
	// The engine deletes either all unreferenced volumes or none, so it is asked to only if the plan named
	// them all.
	listed := m.Disks()
	planNamedSome := slices.ContainsFunc(announced.OfKind(effect.DeleteData), func(e effect.Effect) bool {
		return !containsDisk(listed, e.ID)
	})
	if !planNamedSome || len(m.kept) > 0 {
		return nil
	}
	found, err := m.findUnreferenced(ctx)
	ids := make([]string, len(found))
	for i, disk := range found {
		ids[i] = disk.ID
	}
	if uses, usesErr := m.otherUses(ctx, ids); err != nil || usesErr != nil || len(uses) > 0 {
		generic.Warn(ctx, m.Name+" leaves behind the volumes of its id that it does not list",
			"Another guest has one of them, or may: "+joinNames(ids))
		return nil
	}
	m.unreferenced = found
	return nil
}

// chooseVolumesToKeep finds the guest's own volumes that must survive its destroy, and fails if they cannot be
// kept.
func (m *Machine) chooseVolumesToKeep(ctx context.Context, announced effect.List) error {
	current := m.observed
	reasons := map[string]string{}
	var deletedWithGuest []string
	for _, disk := range m.Disks() {
		switch {
		case !current.Owns(disk.ID) || disk.OnDestroy == effect.Delete:
		case disk.OnDestroy == effect.Detach, announcedAsKept(announced, disk.ID):
			reasons[disk.ID] = "the create that failed did not make it"
		default:
			deletedWithGuest = append(deletedWithGuest, disk.ID)
		}
	}
	inUse, err := m.volumesInUse(ctx, current, deletedWithGuest)
	if err != nil {
		return err
	}
	maps.Copy(reasons, inUse)
	for _, volume := range slices.Sorted(maps.Keys(reasons)) {
		if err := m.checkCanKeep(ctx, volume, reasons[volume]); err != nil {
			return err
		}
		m.kept = append(m.kept, volume)
		generic.Warn(ctx, fmt.Sprintf("%s is destroyed without %s", m.Name, volume),
			fmt.Sprintf("The volume is kept, because %s. It is still named with id %d, so a later guest "+
				"with that id could take it along when it is destroyed.", reasons[volume], m.ID))
	}
	return nil
}

func announcedAsKept(announced effect.List, volume string) bool {
	return announced.Permits(effect.Detach, volume) && !announced.Permits(effect.DeleteData, volume)
}

func (m *Machine) checkCanKeep(ctx context.Context, volume, reason string) error {
	obstacle := fmt.Sprintf("Proxmox VE would free it with the %s", m.layout.Noun)
	if m.guestType.KeepOnDestroy() != nil {
		snapshot, err := m.snapshotWith(ctx, volume)
		if err != nil || snapshot == "" {
			return err
		}
		obstacle = fmt.Sprintf("Proxmox VE would free it with the snapshot %q", snapshot)
	}
	return fmt.Errorf("%s must be kept, because %s, but %s. The guest was left as it is. Reassign the volume to "+
		"another guest first, or if this one is tainted, keep it with `tofu untaint`", volume, reason, obstacle)
}

// Destroy implements [guest.Applier].
func (m *Machine) Destroy(ctx context.Context, gone bool) error {
	if gone {
		return m.guestType.AfterDestroy(ctx, m, nil)
	}
	if err := m.destroyHelperOf(ctx, m.observed); err != nil {
		return err
	}
	if len(m.kept) > 0 {
		if err := m.guestType.KeepOnDestroy()(ctx, m, m.kept); err != nil {
			return fmt.Errorf("could not take %s off it: %w", joinNames(m.kept), err)
		}
	} else {
		m.cached = m.observed // A shutdown changes no volume.
	}
	request := api.DeleteNodeGuestByVmidParams{
		Purge:                    new(boolOrTrue(m.Values, "purge_on_destroy")),
		DestroyUnreferencedDisks: new(len(m.unreferenced) > 0),
	}
	sent := false
	err := m.Ensure(ctx, m.Timeouts.Write, func(now *Guest) (*api.Call, error) {
		// After a lost response, another guest may have taken the id already.
		if sent && !m.identity.provenBy(now) && m.isDifferentGuest(ctx, now, now.Node, true) {
			return nil, nil
		}
		sent = true
		return new(api.DeleteNodeGuestByVmid(m.Ref(), request).Call), nil
	})
	if err != nil && !errors.Is(err, guest.ErrGone) && !errors.Is(err, errIDReused) {
		return err
	}
	return m.guestType.AfterDestroy(ctx, m, m.observed)
}
