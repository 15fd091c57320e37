package vm

import (
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/driver"
)

// restore creates the VM from a backup. A backup holds only the name of its source's cloud-init ISO. That image
// stays the source's, which may have deleted it since, so the copy's drive is emptied.
func restore(ctx context.Context, m *driver.Machine) error {
	current, err := m.Restore(ctx)
	if err != nil {
		return err
	}
	keepMediumSlot(m, current)
	for _, slot := range current.Keys(isCloudInitISO) {
		if err := swapMedium(ctx, m, slot, emptyDrive); err != nil {
			return err
		}
		if m.Values.Object("initialization") == nil {
			generic.Warn(ctx, m.Name+" was restored without its source's cloud-init image",
				"That image is not part of the backup. Give the VM an initialization block to get one of its own.")
		}
	}
	return nil
}
