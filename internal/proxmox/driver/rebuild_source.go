package driver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The engine imports another VM's disk only on that VM's node, and only as a full copy. In any other case the
// source is cloned to a temporary VM, the helper, which hands its boot disk over.

// RebuildHelperPrefix starts the name of a rebuild's temporary VM.
const RebuildHelperPrefix = "virtform-rebuild-"

// copyBootDiskOfSource makes the edit's disk from the boot disk of the source in the clone block.
func (m *Machine) copyBootDiskOfSource(ctx context.Context, edit *Edit, boot BootDisk) error {
	source, original, err := m.cloneSource(ctx, m.Values)
	switch {
	case errors.Is(err, guest.ErrGone), errors.Is(err, errIDReused):
		return fmt.Errorf("clone.vm_id is %d, and no VM has that id", source.ID)
	case errors.Is(err, engine.ErrPermission):
		// Cloning does not need permission to read the source.
		return m.copyThroughHelper(ctx, edit, boot, m.Values.Bool("clone.full"))
	case err != nil:
		return err
	}
	volume := original.volumeIn(m.layout.BootSlot(original))
	if StorageOf(volume) == "" {
		return fmt.Errorf("clone.vm_id is %d, and that VM has no boot disk to copy", source.ID)
	}
	// A linked clone stays on the storage of its source. Where the VM cannot have that, it gets a full copy.
	linked := !m.Values.Bool("clone.full") && StorageOf(volume) == boot.Storage
	if linked && source.Node != m.Node {
		storage, _, err := m.Client.FindStorage(ctx, m.Node, boot.Storage)
		if err != nil {
			return err
		}
		linked = storage != nil && storage.Shared
	}
	if source.Node == m.Node && !linked {
		return m.Import(ctx, edit, volume)
	}
	return m.copyThroughHelper(ctx, edit, boot, !linked)
}

func (m *Machine) copyThroughHelper(ctx context.Context, edit *Edit, boot BootDisk, full bool) (err error) {
	id, err := m.Client.NextID(ctx)
	if err != nil {
		return err
	}
	note := DiskNote{Role: roleHelper, Subject: formatID(id), Origin: noteHash(rand.Text())}
	if err := m.putNotes(ctx, note); err != nil {
		return err
	}
	ctx = effect.AllowOwn(ctx, formatID(id))
	defer func() {
		ctx, cancel := guest.CleanupContext(ctx)
		defer cancel()
		m.Invalidate()
		err = errors.Join(err, m.deleteHelper(ctx))
	}()

	helper := m.helperOf(note)
	helper.ID = 0
	helper.Values["vm_id"] = tfvalue.Int(id)
	helper.Values["name"] = tfvalue.String(helper.Name)
	EditList(helper.Values, "clone", func(blocks []tfvalue.Object) {
		blocks[0]["full"] = tfvalue.Bool(full)
		blocks[0]["datastore_id"] = tfvalue.String(boot.Storage)
	})
	helper.identity.token = uuid.NewString()
	if err := helper.Clone(ctx, stripHelper); err != nil {
		return fmt.Errorf("could not clone its source to the temporary VM %d: %w", id, err)
	}
	if err := disarmHelper(ctx, helper); err != nil {
		return err
	}
	return m.takeBootDisk(ctx, helper, edit, boot)
}

// helperOf returns the session of the helper that a note names.
func (m *Machine) helperOf(note DiskNote) *Machine {
	id, _ := strconv.ParseInt(note.Subject, 10, 64) // No guest has the id 0.
	return &Machine{
		Client: m.Client, ID: id, Node: m.Node, Name: fmt.Sprintf("%s%d-%s", RebuildHelperPrefix, m.ID, note.Origin),
		Values: maps.Clone(m.Values), Timeouts: m.Timeouts, PrivateState: &PrivateState{},
		guestType: m.guestType, layout: m.layout, power: Stopped, isTemporary: true,
	}
}

// disarmHelper takes from a helper what would keep it from being deleted, or would start it with its node.
func disarmHelper(ctx context.Context, helper *Machine) error {
	return helper.dropKeys(ctx, func(_ *Guest, key string) bool { return key == "protection" || key == "onboot" })
}

// stripHelper leaves a helper only its boot disk, because its other drives could keep it from migrating.
func stripHelper(ctx context.Context, helper *Machine) error {
	if err := disarmHelper(ctx, helper); err != nil {
		return err
	}
	return helper.dropKeys(ctx, func(g *Guest, key string) bool {
		isDrive := g.Text(key, "media") == "cdrom" || StorageOf(g.volumeIn(key)) != ""
		return isDrive && key != g.layout.BootSlot(g)
	})
}

// dropKeys removes keys from a helper, and deletes the volumes that its clone made for them.
func (m *Machine) dropKeys(ctx context.Context, isUnwanted func(g *Guest, key string) bool) error {
	return m.Ensure(ctx, m.Timeouts.Write, func(current *Guest) (*api.Call, error) {
		keys := current.Keys(isUnwanted)
		if len(keys) == 0 {
			return nil, nil
		}
		params := wire.Object{"delete": strings.Join(keys, ","), "force": true}
		return current.withDigest(api.PostNodeQemuConfig(m.Node, m.ID).With(params).Call), nil
	})
}

// takeBootDisk reassigns the helper's boot disk to the slot of an edit.
func (m *Machine) takeBootDisk(ctx context.Context, helper *Machine, edit *Edit, boot BootDisk) error {
	copied, err := helper.ReadGuest(ctx)
	if err != nil {
		return err
	}
	slot := m.layout.BootSlot(copied)
	if StorageOf(copied.volumeIn(slot)) == "" {
		return errors.New("the VM in clone.vm_id has no boot disk to copy")
	}
	// The options travel with the disk. They must carry the proof, and hold none that the spare slot's bus lacks.
	plain := fmt.Sprintf("%s,serial=%s", copied.volumeIn(slot), edit.Set["serial"])
	if err := helper.Write(ctx, &Edit{Key: slot, Set: Props{WholeValue: plain}}); err != nil {
		return err
	}
	// A format that is not declared is no reason to turn a linked clone into a full copy.
	format := boot.Format
	if !boot.FormatDeclared && !helper.Values.Bool("clone.full") {
		format = ""
	}
	if err := helper.moveVolume(effect.AllowOwn(ctx, copied.volumeIn(slot)), slot, boot.Storage, format); err != nil {
		return err
	}
	return m.Ensure(ctx, m.Timeouts.Move, func(current *Guest) (*api.Call, error) {
		if edit.Exists(current) {
			return nil, nil
		}
		return new(api.PostNodeQemuMoveDisk(helper.Node, helper.ID, api.PostNodeQemuMoveDiskParams{
			Disk: new(slot), TargetVmid: new(m.ID), TargetDisk: new(edit.Key), TargetDigest: new(current.digest),
		}).Call), nil
	})
}

// inspectHelper finds the volumes of a helper that an earlier apply left, so that a plan can name them.
func (m *Machine) inspectHelper(ctx context.Context, current *Guest) {
	note := current.findNote(hasRole(roleHelper))
	if note.Role == "" {
		return
	}
	helper := m.helperOf(note)
	if found, err := helper.ReadGuest(ctx); err == nil && found.Settings["name"] == helper.Name {
		for _, key := range slices.Sorted(maps.Keys(found.Settings)) {
			if volume := found.Text(key, "file"); found.Owns(volume) {
				current.HelperVolumes = append(current.HelperVolumes, volume)
			}
		}
	}
}

// helperEffects returns the deletion of a helper that an earlier apply left.
func (g *Guest) helperEffects() effect.List {
	note := g.findNote(hasRole(roleHelper))
	if note.Role == "" {
		return nil
	}
	effects := effect.List{{Kind: effect.Delete, ID: note.Subject, Name: "the temporary VM " + note.Subject}}
	for _, volume := range g.HelperVolumes {
		effects = append(effects, effect.Effect{Kind: effect.Delete, ID: volume, Name: volume})
	}
	return effects
}

// deleteHelper deletes the VM's helper and the note on it, if it has one.
func (m *Machine) deleteHelper(ctx context.Context) error {
	current, err := m.ReadGuest(ctx)
	if err != nil {
		return err
	}
	note := current.findNote(hasRole(roleHelper))
	if note.Role == "" {
		return nil
	}
	if err := m.destroyHelperOf(ctx, current); err != nil {
		return err
	}
	return m.putNotes(ctx, DiskNote{Subject: note.Subject})
}

// destroyHelperOf destroys the helper that the VM's notes name. Its random name is the proof that it is ours.
func (m *Machine) destroyHelperOf(ctx context.Context, current *Guest) error {
	note := current.findNote(hasRole(roleHelper))
	if note.Role == "" {
		return nil
	}
	helper := m.helperOf(note)
	isOurs := func(g *Guest) bool { return g.Settings["name"] == helper.Name }
	found, err := helper.awaitUnlocked(ctx)
	if err == nil && isOurs(found) {
		err = disarmHelper(ctx, helper)
	}
	if err == nil {
		err = helper.Ensure(ctx, m.Timeouts.Write, func(now *Guest) (*api.Call, error) {
			if !isOurs(now) {
				return nil, nil
			}
			return new(api.DeleteNodeGuestByVmid(helper.Ref(), api.DeleteNodeGuestByVmidParams{}).Call), nil
		})
	}
	if err != nil && !errors.Is(err, guest.ErrGone) && !errors.Is(err, errIDReused) {
		return fmt.Errorf("could not delete the temporary VM %d: %w", helper.ID, err)
	}
	return nil
}

// ReadSource returns the guest that the planned clone block names, or nil if it cannot be read.
func (m *Machine) ReadSource(ctx context.Context) *Guest {
	_, source, _ := m.cloneSource(ctx, m.planned)
	return source
}
