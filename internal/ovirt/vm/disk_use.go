package vm

import (
	"context"
	"fmt"

	"github.com/virtform/virtform/internal/ovirt/engine"
)

// readDetached reads a detached disk and checks whether another VM has it now. The engine tells only
// administrators. To other logins the disk always looks unused.
func (d *Disk) readDetached(ctx context.Context, client *engine.Client) error {
	info, err := client.Info(ctx)
	if err != nil {
		return err
	}
	image, err := client.GetDiskWithVMs(ctx, d.ID)
	if err != nil {
		return err
	}
	d.readImage(image)
	d.Presence = detached
	d.InUse = len(engine.DiskVMIDs(image)) > 0
	d.UseHidden = !info.Admin
	return nil
}

// checkUse checks, just before a disk is deleted, whether another VM has it. That can be so even for an
// attached disk that is not shareable, because a backup appliance attaches the disk's snapshots.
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

// keptNotice returns the warning that a disk is kept although it was due to be deleted.
func keptNotice(want Desired, d Disk) notices {
	return want.notice(fmt.Sprintf("does not delete its disk %q", d.Alias),
		"The disk %s is left on the engine, because %s. Delete it by hand if nobody needs it.", d, d.whyKept())
}
