package vm

import (
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/engine"
)

// readDetached reads a disk that someone detached, and finds out whether another VM has it now.
// The engine tells only administrators. To other logins it looks like a disk that no VM has.
func (d *Disk) readDetached(ctx context.Context, client *engine.Client) error {
	info, err := client.Info(ctx)
	if err != nil {
		return err
	}
	doc, err := client.DiskWithVMs(ctx, d.ID)
	if err != nil {
		return err
	}
	d.readImage(doc)
	d.Presence, d.InUse, d.UseHidden = detached, len(engine.DiskVMs(doc)) > 0, !info.Admin
	return nil
}

// checkUse finds out, just before a disk is deleted, whether another VM has it. Even an attached
// disk that is not shareable can have one, because a backup appliance attaches its snapshots.
func (m *Machine) checkUse(ctx context.Context, d Disk) (Disk, error) {
	if d.Presence != attached {
		err := d.readDetached(ctx, m.client)
		return d, engine.IgnoreNotFound(err)
	}
	users, err := m.client.OtherDiskUsers(ctx, d.ID, m.id)
	d.InUse = users.Any()
	return d, engine.IgnoreNotFound(err)
}

// whyKept says why a disk that the VM owns must not be deleted, or returns "".
func (d Disk) whyKept() string {
	switch {
	case d.InUse:
		return "another VM has it"
	case d.Shareable:
		return "it is shareable"
	case d.UseHidden:
		return "someone detached it, and this login cannot see whether another VM has it now"
	}
	return ""
}

// keptNotice tells that a disk which would otherwise be deleted is not.
func keptNotice(want Wish, d Disk) notices {
	return want.notice(fmt.Sprintf("does not delete its disk %q", d.Alias),
		"The disk %s is left on the engine, because %s. Delete it by hand if nobody needs it.", d, d.whyKept())
}

// snapshotHolding returns the description of one of the VM's snapshots that holds any of the disks,
// and those disks. The engine refuses to detach such a disk.
func (m *Machine) snapshotHolding(ctx context.Context, disks []Disk) (snapshot string, held []Disk, err error) {
	if len(disks) == 0 {
		return "", nil, nil
	}
	snapshots, err := m.client.List(ctx, engine.Call{Op: "ListVmSnapshots", Args: []string{m.id}})
	if err != nil {
		return "", nil, err
	}
	for _, snapshot := range snapshots {
		if kind := snapshot.String("snapshot_type"); kind != "regular" && kind != "preview" {
			continue
		}
		listDisks := engine.Call{Op: "ListVmSnapshotDisks", Args: []string{m.id, snapshot.String("id")}}
		contents, err := m.client.List(ctx, listDisks)
		if err != nil {
			return "", nil, err
		}
		ids := column(contents, "id")
		if held := disksWhere(disks, func(d Disk) bool { return slices.Contains(ids, d.ID) }); len(held) > 0 {
			return snapshot.String("description"), held, nil
		}
	}
	return "", nil, nil
}
