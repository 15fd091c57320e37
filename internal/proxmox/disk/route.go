package disk

import (
	"cmp"
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

// destination is the configured node, storage and format of the disk. Format is "" if any format will do.
type destination struct{ node, storage, format string }

// moveStep is one copy or migration. Each step uses a holder of its own.
type moveStep struct {
	// copies is true for a copy made on the node, and false for a migration to it.
	copies                bool
	node, storage, format string
}

// planRoute returns the steps that take a disk to its destination. An attached disk stays on its VM's node.
func planRoute(ctx context.Context, c *engine.Client, from observation, to destination) ([]moveStep, error) {
	target, err := requireStorage(ctx, c, to.node, to.storage)
	if err = cmp.Or(err, checkFormat(target, to.format)); err != nil {
		return nil, err
	}
	source, err := requireStorage(ctx, c, from.node, from.storage())
	if err != nil {
		return nil, err
	}
	format := cmp.Or(to.format, from.listed.Format)
	if checkFormat(target, format) != nil {
		format = "raw"
	}
	var copyOn func(node string) []moveStep
	if source.ID != target.ID || format != from.listed.Format || from.listed.Owner != engine.DiskOwner {
		copyOn = func(node string) []moveStep { return []moveStep{{true, node, target.ID, format}} }
	}
	if uses := slotUses(from.uses); len(uses) > 0 {
		if copyOn == nil {
			return nil, nil
		}
		return copyOn(uses[0].Guest.Node), checkReach(ctx, c, uses, target)
	}
	if copyOn == nil {
		copyOn = func(string) []moveStep { return nil }
	}
	_, sourceThere, err := findStorage(ctx, c, to.node, source.ID)
	if err != nil {
		return nil, err
	}
	_, targetHere, err := findStorage(ctx, c, from.node, target.ID)
	switch {
	case err != nil:
		return nil, err
	case from.node == to.node, source.Shared && sourceThere:
		return copyOn(to.node), nil
	case targetHere && target.Shared:
		return copyOn(from.node), nil
	case targetHere:
		return append(copyOn(from.node), moveStep{node: to.node}), checkMigratable(target)
	case source.Shared || from.listed.Owner != engine.DiskOwner:
	case sourceThere:
		return append([]moveStep{{node: to.node}}, copyOn(to.node)...), checkMigratable(source)
	case (source.Type == "zfspool") == (target.Type == "zfspool") && format == from.listed.Format:
		return []moveStep{{node: to.node, storage: target.ID}}, checkMigratable(source)
	}
	return nil, fmt.Errorf("no node has both storage %q and storage %q, and the cluster cannot send the disk from "+
		"one to the other. Move it in two applies, by way of a storage that both nodes have", source.ID, target.ID)
}

func checkMigratable(storage engine.Storage) error {
	switch storage.Type {
	case "btrfs", "dir", "lvm", "lvmthin", "zfspool":
		return nil
	}
	return fmt.Errorf("the cluster cannot migrate a volume of storage %q, whose type is %s. "+
		"Move the disk by way of a shared storage", storage.ID, storage.Type)
}

// checkReach fails if some guest could not use its disk on the target storage.
func checkReach(ctx context.Context, c *engine.Client, uses []engine.VolumeUse, target engine.Storage) error {
	for _, use := range uses {
		_, found, err := findStorage(ctx, c, use.Guest.Node, target.ID)
		if err != nil {
			return err
		}
		if !found || !target.Shared && use.Guest.Node != uses[0].Guest.Node {
			return fmt.Errorf("VM %d has the disk, and could not reach it on storage %q from node %q. "+
				"Move the disk to a shared storage and migrate the VM first, or remove the disk from the VM",
				use.Guest.ID, target.ID, use.Guest.Node)
		}
	}
	return nil
}

// checkUses fails if the volume has a use that could not be switched to the moved volume. Only guests of
// one kind can be.
func checkUses(ctx context.Context, c *engine.Client, uses []engine.VolumeUse, kind engine.Kind) error {
	for _, use := range uses {
		switch {
		case use.Snapshot != "":
			return fmt.Errorf("%s has the disk, and could not be rolled back after the move. "+
				"Delete that snapshot first", use)
		case use.Guest.Kind != kind || use.Guest.Template:
			return fmt.Errorf("%s has the disk, and is not a VM that can be given the moved one. "+
				"Remove it there first", use)
		case use.Pending:
			return fmt.Errorf("%s has a pending change of the disk. Restart the VM, or revert the change", use)
		}
		config, err := engine.Do(ctx, c, api.GetNodeGuestConfig(use.Guest.Ref()))
		if err != nil {
			return err
		}
		if config.GetLock() == "suspended" {
			return fmt.Errorf("VM %d has the disk, and is hibernated. Resume it first", use.Guest.ID)
		}
	}
	return nil
}

// checkPrivileges fails unless the login can carry a move through to its end.
func checkPrivileges(ctx context.Context, c *engine.Client, from observation, steps []moveStep) error {
	needed := []string{"VM.Allocate", "VM.Audit", "VM.Config.CDROM", "VM.Config.Disk", "VM.Config.Options"}
	checks := []error{c.RequireAllGuestsVisible(ctx), c.Require(ctx, "/storage/"+from.storage(), "Datastore.Allocate")}
	for _, step := range steps {
		if step.copies {
			checks = append(checks, c.Require(ctx, fmt.Sprintf("/vms/%d", from.listed.Owner), "VM.Clone"))
		} else {
			needed = append(needed, "VM.Migrate")
		}
		if step.storage != "" {
			target := "/storage/" + step.storage
			checks = append(checks, c.Require(ctx, target, "Datastore.Allocate", "Datastore.AllocateSpace"))
		}
	}
	for _, use := range slotUses(from.uses) {
		checks = append(checks, c.Require(ctx, fmt.Sprintf("/vms/%d", use.Guest.ID), "VM.Config.Disk", "VM.PowerMgmt"))
	}
	return cmp.Or(append(checks, c.Require(ctx, "/vms/"+holderID, needed...))...)
}

// planCheckedRoute is like planRoute, but also fails if the move is not safe. It sets the uses of from.
func planCheckedRoute(ctx context.Context, c *engine.Client, from *observation, to destination) ([]moveStep, error) {
	uses, usesErr := usesOf(ctx, c, from.location, false)
	from.uses = uses
	steps, err := planRoute(ctx, c, *from, to)
	if err != nil || len(steps) == 0 {
		return nil, err
	}
	if usesErr != nil {
		return nil, usesErr
	}
	if err := checkPrivileges(ctx, c, *from, steps); err != nil {
		return nil, err
	}
	if uses, err = usesOf(ctx, c, from.location, true); err != nil {
		return nil, err
	}
	return steps, checkUses(ctx, c, uses, engine.QEMU)
}
