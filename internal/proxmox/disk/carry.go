package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// The cluster refuses to migrate a VM that has a local volume of another owner. So a VM's standalone disks are
// carried along separately: they are detached, migrated in the holder VM (see holder.go), and attached again
// on the other node under the same names. All of this holds for containers too.

// ErrDetached means that a VM's standalone disks stay detached until their next apply. The VM must not be started.
var ErrDetached = errors.New("the VM lacks its standalone disks until the next apply")

// Carried returns those of a VM's volumes that are standalone disks on local storage.
func Carried(ctx context.Context, c *engine.Client, node string, volumes []string) ([]string, error) {
	var carried []string
	for _, volume := range volumes {
		id, content, name := engine.SplitVolume(volume)
		if content != "" || name == "" {
			continue
		}
		storage, found, err := findStorage(ctx, c, node, id)
		if err != nil {
			return nil, err
		}
		if !found || storage.Shared {
			continue
		}
		owner, _, err := c.VolumeOwner(ctx, node, volume)
		if err != nil {
			return nil, err
		}
		if owner == engine.DiskOwner && !slices.Contains(carried, volume) {
			carried = append(carried, volume)
		}
	}
	return carried, nil
}

// CarryEffects returns the effects of carrying volumes to another node with their VM.
func CarryEffects(volumes []string) effect.List {
	var effects effect.List
	for _, volume := range volumes {
		for _, kind := range []effect.Kind{effect.Detach, effect.Migrate} {
			carried := effect.Effect{Kind: kind, ID: volume, Name: "standalone disk"}
			effects = append(effects, carried)
		}
	}
	return effects
}

// carriedUses returns the VM's volumes that must be taken along, and its uses of them.
func carriedUses(
	ctx context.Context, c *engine.Client, guest engine.Guest,
) ([]string, []engine.VolumeUse, error) {
	uses, err := c.GuestVolumes(ctx, guest)
	if err != nil {
		return nil, nil, err
	}
	var volumes []string
	for _, use := range slotUses(uses) {
		volumes = append(volumes, use.Volume)
	}
	volumes, err = Carried(ctx, c, guest.Node, volumes)
	staysBehind := func(u engine.VolumeUse) bool { return !slices.Contains(volumes, u.Volume) }
	return volumes, slices.DeleteFunc(uses, staysBehind), err
}

// IsReturning reports whether a volume that a container listed as unused was only detached by an interrupted move.
// The disk's own apply attaches it again, or already has.
func IsReturning(ctx context.Context, c *engine.Client, guest engine.Guest, volume string) bool {
	if h, _ := holderOf(ctx, c, location{guest.Node, volume}); h != nil {
		return true
	}
	attached, _, _ := carriedUses(ctx, c, guest) // After an error, the volume counts as unused.
	return slices.Contains(attached, volume)
}

// CheckCarry fails if a VM has standalone disks that cannot be taken to the target node safely.
func CheckCarry(ctx context.Context, c *engine.Client, guest engine.Guest, target string) error {
	volumes, _, err := carriedUses(ctx, c, guest)
	if err != nil || len(volumes) == 0 {
		return err
	}
	if err := checkCarry(ctx, c, guest, target, volumes); err != nil {
		return fmt.Errorf("standalone disk %s cannot go to node %q with the VM: %w. To give up its data instead, "+
			"remove it from the VM and apply with -replace on the disk", volumes[0], target, err)
	}
	return nil
}

func checkCarry(ctx context.Context, c *engine.Client, guest engine.Guest, target string, volumes []string) error {
	config, err := engine.Do(ctx, c, api.GetNodeGuestConfig(guest.Ref()))
	if err != nil {
		return err
	}
	if config.GetProtection() {
		return errors.New("the VM is protected, so the disk cannot be detached for the move. " +
			"Apply protection = false first")
	}
	for _, volume := range volumes {
		from := location{guest.Node, volume}
		storage, err := requireStorage(ctx, c, target, from.storage())
		if err != nil {
			return fmt.Errorf("%w. Move the disk to a storage that both nodes have first", err)
		}
		steps := []moveStep{{node: target}}
		err = cmp.Or(checkMigratable(storage), checkPrivileges(ctx, c, observation{location: from}, steps))
		if err != nil {
			return err
		}
		// The cluster would give the disk another name than the plan has.
		_, taken, err := c.Volume(ctx, target, volume)
		if err != nil {
			return err
		}
		if taken {
			return fmt.Errorf("that node has another volume named %s. Move the disk by way of a shared storage", volume)
		}
	}
	query := engine.UseQuery{Node: guest.Node, Volumes: volumes, Except: engine.DiskOwner, Snapshots: true}
	uses, err := c.VolumeUses(ctx, query)
	for _, use := range uses {
		if use.Guest.ID != guest.ID {
			return fmt.Errorf("%s has the disk too. Remove it there first", use)
		}
	}
	return cmp.Or(err, checkUses(ctx, c, uses, guest.Kind))
}

// Carry calls migrate, which moves a VM to the target node, and carries the VM's standalone disks along. A VM
// that has such disks must be stopped. After an error the disks are attached again, unless the error is
// [ErrDetached].
func Carry(
	ctx context.Context, c *engine.Client, guest engine.Guest, target string, migrate func(context.Context) error,
) error {
	if guest.Node == target {
		return migrate(ctx)
	}
	volumes, uses, err := carriedUses(ctx, c, guest)
	if err != nil {
		return err
	}
	if len(volumes) == 0 {
		return migrate(ctx)
	}
	unfinished, unlock, err := lockMoves(ctx, c, location{guest.Node, volumes[0]})
	if err != nil {
		return err
	}
	defer unlock()
	if unfinished != nil {
		return fmt.Errorf("the move of disk %s was interrupted; apply its proxmox_disk first", volumes[0])
	}
	j, err := carryJournal(ctx, c, guest, volumes, uses)
	if err = cmp.Or(err, CheckCarry(ctx, c, guest, target)); err != nil {
		return err
	}
	_, err = withHolder(ctx, c, j, func(h *holder) error {
		if err := detachAll(ctx, c, guest, uses); err != nil {
			return err
		}
		if err := h.migrate(ctx, target, ""); err != nil {
			return err
		}
		return migrate(ctx)
	})
	if errors.As(err, new(unfinishedError)) {
		return fmt.Errorf("%w: %w", ErrDetached, err)
	}
	return err
}

// detachAll removes volumes from their slots. Unlike a VM, a container then lists them as unused, which would
// still stop its migration. Removing such an entry does not delete a volume of another owner.
func detachAll(ctx context.Context, c *engine.Client, guest engine.Guest, uses []engine.VolumeUse) error {
	for _, use := range uses {
		if err := removeFromSlot(ctx, c, guest.ID, use.Slot, use.Volume); err != nil {
			return err
		}
	}
	if guest.Kind != engine.LXC {
		return nil
	}
	left, err := c.GuestVolumes(ctx, guest)
	for _, entry := range left {
		if slices.ContainsFunc(uses, func(u engine.VolumeUse) bool { return u.Volume == entry.Volume }) {
			err = cmp.Or(err, removeFromSlot(ctx, c, guest.ID, entry.Slot, entry.Volume))
		}
	}
	return err
}

// carryJournal checks that the VM may be migrated and is stopped, and returns the journal for its disks.
func carryJournal(
	ctx context.Context, c *engine.Client, guest engine.Guest, volumes []string, uses []engine.VolumeUse,
) (journal, error) {
	j := journal{Node: guest.Node}
	// Only the VM's migration is checked, not each disk. This apply may have attached a disk again after an
	// interrupted move, and the VM's plan could not have named that disk.
	if err := effect.Check(ctx, effect.Migrate, strconv.FormatInt(guest.ID, 10)); err != nil {
		return j, err
	}
	for _, volume := range volumes {
		own := slices.DeleteFunc(slices.Clone(uses), func(u engine.VolumeUse) bool { return u.Volume != volume })
		j.Disks = append(j.Disks, journalDisk{volume, slotsOf(own)})
	}
	status, err := c.LiveStatus(ctx, guest.Kind, guest.Node, guest.ID)
	if err != nil {
		return j, err
	}
	if status.Status != "stopped" {
		return j, fmt.Errorf("the VM must be shut down to take disk %s along, "+
			"which the plan did not announce; plan again", volumes[0])
	}
	config, err := engine.Do(ctx, c, api.GetNodeGuestConfig(guest.Ref()))
	j.Boot = config.GetBoot()
	return j, err
}
