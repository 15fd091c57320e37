package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/property"
)

// VolumeRules describes how one type of guest stores its volumes.
type VolumeRules struct {
	// Block is the repeated block that declares volumes, and Content their content type on a storage.
	Block, Content string
	// Holds reports whether a key refers to a data volume, attached or unused. A CD does not count.
	Holds func(g *Guest, key string) bool
	// Field is the field of such a key that names the volume.
	Field string
	// VolumeFields lists the fields that describe the volume rather than its use.
	VolumeFields []string
	// VolumeOf returns the id of the volume that a block in state refers to, or "".
	VolumeOf func(block tfvalue.Object) string
	// NeedsStopToLeave reports whether the running guest cannot give up the volume in a slot.
	NeedsStopToLeave func(live *Guest, slot string) bool
	// MoveCost is what moving the volume in a slot costs the running guest.
	MoveCost func(slot string) guest.Cost
	// Move returns the request that moves a volume to another storage.
	Move func(m *Machine, move VolumeMove) api.Call
}

// VolumeMove holds the parameters for moving a volume to another storage.
type VolumeMove struct {
	Slot, Storage string
	// Format is "" to keep the volume's format. It is always "" for a container.
	Format string
	// DeleteSource is true if the original volume is deleted after the copy.
	DeleteSource bool
}

// volumeIn returns the id of the volume with data in a slot, or its path on the node, or "".
func (g *Guest) volumeIn(slot string) string {
	if rules := g.layout.Volumes; g.Has(slot) && rules.Holds(g, slot) {
		return g.Text(slot, rules.Field)
	}
	return ""
}

// SlotsOf lists the keys that name a volume.
func (g *Guest) SlotsOf(volume string) []string {
	return g.Keys(func(g *Guest, key string) bool { return volume != "" && g.volumeIn(key) == volume })
}

func isUnused(key string) bool { return Family(key) == "unused" }

// StorageOf returns a volume's storage, or "" for a path on the node.
func StorageOf(volume string) string {
	storage, _, found := strings.Cut(volume, ":")
	if !found || strings.HasPrefix(volume, "/") {
		return ""
	}
	return storage
}

func describeVolume(slot, volume string) string { return fmt.Sprintf("%s (%s)", slot, volume) }

// volumeEffect returns an effect on the volume in a slot.
func (g *Guest) volumeEffect(kind effect.Kind, slot string) effect.Effect {
	volume := g.volumeIn(slot)
	return effect.Effect{Kind: kind, ID: volume, Name: describeVolume(slot, volume), Size: g.Size(slot)}
}

// Size returns the size in bytes of the volume in a slot.
func (g *Guest) Size(slot string) int64 {
	size, _ := property.ParseSize(g.Text(slot, "size")) // A volume without a size counts as empty.
	return size
}

// ReadActualSize is a [Quirk.Read] for a volume's size in GiB.
func ReadActualSize(g *Guest, slot string, _ tftypes.Value) tftypes.Value {
	const gibibyte = 1 << 30
	return tfvalue.Float(float64(g.Size(slot)) / gibibyte)
}

// CheckResize refuses an edit of a volume's size that cannot be made. All sizes are bytes.
func (cs *ChangeSet) CheckResize(label string, size, prior, actual int64) {
	if size > actual && size != prior && cs.Current.Is("template") {
		cs.Refuse(fmt.Sprintf("%s is a template, so the size of %s cannot change", cs.Name, label),
			"A template's volumes are read-only. Set size back and grow its clones instead, or replace the template.")
	}
	cs.checkShrink(label, size, prior, actual)
}

// checkShrink refuses an edit that lowers a volume's size below what it has. All sizes are bytes.
func (cs *ChangeSet) checkShrink(label string, size, prior, actual int64) {
	if size >= prior || size >= actual {
		return
	}
	summary := fmt.Sprintf("%s cannot shrink %s", cs.Name, label)
	detail := fmt.Sprintf("It has %s, and the configuration now asks for %s. Volumes cannot shrink: ",
		attr.FormatSize(actual), attr.FormatSize(size))
	if cs.PrivateState.Origin == Imported && !cs.PrivateState.Confirmed {
		cs.Notice(summary, detail+"the size is taken as a minimum, and the volume stays as it is.")
	} else {
		cs.Refuse(summary, detail+fmt.Sprintf(
			"set size back to %s or more, or add a smaller volume and copy the data.", attr.FormatSize(prior)))
	}
}

// Grow makes the volume in a slot at least this many bytes large.
func (m *Machine) Grow(ctx context.Context, slot string, size int64) error {
	queued := false
	err := m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		_, queued = current.Pending[slot]
		if max(current.Size(slot), current.Live().Size(slot)) >= size {
			return nil, nil
		}
		params := api.PutNodeGuestResizeParams{Disk: new(slot), Size: new(property.PrintSize(size))}
		return current.withDigest(api.PutNodeGuestResize(m.Ref(), params).Call), nil
	})
	if err != nil || !queued {
		return err
	}
	// A queued change of the slot would bring the old size back.
	return m.Write(ctx, &Edit{Key: slot, Set: Props{"size": property.PrintSize(size)}})
}

// moveVolume puts the volume in a slot on another storage, in the given format unless that is "".
func (m *Machine) moveVolume(ctx context.Context, slot, storage, format string) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	volume := current.volumeIn(slot)
	if current.hasVolumeOn(slot, storage, format) {
		return nil
	}
	if err := effect.Check(ctx, effect.Migrate, volume); err != nil {
		return err
	}
	deleteSource, err := m.mayDelete(ctx, current, volume)
	if err != nil {
		return err
	}
	if deleteSource {
		// The engine would refuse the whole move. A plan lets only the repair of an outside change get here.
		held, err := m.warnIfInSnapshot(ctx, volume)
		if err != nil {
			return err
		}
		deleteSource = !held
	}
	queued, err := m.revertQueuedChange(ctx, current, slot)
	if err != nil {
		return err
	}
	err = m.Ensure(ctx, m.Timeouts.Move, func(current *Guest) (*api.Call, error) {
		switch {
		case current.hasVolumeOn(slot, storage, format):
			return nil, nil
		case current.volumeIn(slot) != volume:
			return nil, guest.ChangedSincePlan(slot)
		}
		move := VolumeMove{Slot: slot, Storage: storage, Format: format, DeleteSource: deleteSource}
		return current.withDigest(m.layout.Volumes.Move(m, move)), nil
	})
	if err != nil || queued == nil {
		return err
	}
	return m.Write(ctx, &Edit{Key: slot, Set: queued})
}

// Format returns the format of the volume in a slot. Only on file storage does the volume's name show it.
func (g *Guest) Format(slot string) string {
	if format := g.Text(slot, "format"); format != "" {
		return format
	}
	if extension := path.Ext(g.Text(slot, g.layout.Volumes.Field)); extension == ".qcow2" || extension == ".vmdk" {
		return extension[1:]
	}
	return "raw"
}

// IsBlockVolume reports whether a volume is on a storage that holds no files, and so only raw volumes.
func IsBlockVolume(volume string) bool { return StorageOf(volume) != "" && path.Ext(volume) == "" }

func (g *Guest) hasVolumeOn(slot, storage, format string) bool {
	volume := g.volumeIn(slot)
	return StorageOf(volume) == storage && (format == "" || format == g.Format(slot) || IsBlockVolume(volume))
}

// revertQueuedChange reverts a queued change of a slot, because that change refers to the volume that is about to move.
// It returns the fields to queue again after the move, or nil.
func (m *Machine) revertQueuedChange(ctx context.Context, current *Guest, slot string) (Props, error) {
	running := current.Pending[slot]
	if running == "" {
		return nil, nil
	}
	queued := maps.Clone(current.Props(slot))
	for _, field := range Differences(current.Live().Props(slot), queued) {
		queued[field] = current.Text(slot, field)
	}
	maps.DeleteFunc(queued, func(field, _ string) bool {
		return slices.Contains(m.layout.Volumes.VolumeFields, field)
	})
	return queued, m.Write(ctx, &Edit{Key: slot, Set: Props{WholeValue: running}})
}

// checkDeletable fails for a volume that the engine would refuse to delete, before it is detached.
func (m *Machine) checkDeletable(ctx context.Context, volume string) error {
	snapshot, err := m.snapshotWith(ctx, volume)
	if snapshot != "" {
		return fmt.Errorf("the snapshot %q still has %s. Delete that snapshot first, or keep the block", snapshot, volume)
	}
	return err
}

// warnIfInSnapshot reports whether a snapshot keeps a volume from being deleted, and warns if so.
func (m *Machine) warnIfInSnapshot(ctx context.Context, volume string) (bool, error) {
	snapshot, err := m.snapshotWith(ctx, volume)
	if snapshot != "" {
		generic.Warn(ctx, fmt.Sprintf("%s has not deleted %s", m.Name, volume), fmt.Sprintf(
			"The snapshot %q still has it. It stays as an unused disk, which you can delete after the snapshot.", snapshot))
	}
	return snapshot != "", err
}

// snapshotWith returns the name of one of the guest's snapshots that has a volume, or "".
func (m *Machine) snapshotWith(ctx context.Context, volume string) (string, error) {
	uses, err := m.Client.SnapshotVolumes(ctx, m.engineGuest())
	for _, use := range uses {
		if use.Volume == volume {
			return use.Snapshot, nil
		}
	}
	return "", err
}

// deleteVolume deletes a volume that the guest lists as unused.
func (m *Machine) deleteVolume(ctx context.Context, volume string) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	if allowed, err := m.mayDelete(ctx, current, volume); err != nil || !allowed {
		return err
	}
	return m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		slots := slices.Concat(current.SlotsOf(volume), current.Live().SlotsOf(volume))
		switch {
		case len(slots) == 0:
			return nil, nil
		case slices.ContainsFunc(slots, func(slot string) bool { return !isUnused(slot) }):
			return nil, errors.New("the guest has not let go of it. Apply again once it has been restarted")
		}
		params := api.PutNodeGuestConfigParams{Delete: new(slots[0])}
		request := current.withDigest(api.PutNodeGuestConfig(m.Ref(), params).Call)
		return request, effect.Check(ctx, effect.DeleteData, volume)
	})
}
