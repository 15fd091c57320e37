// Package disk holds the overlays of disks that are resources of their own,
// and of their attachments to VMs.
package disk

import (
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	v0 "github.com/virtform/virtform/internal/ovirt/v0"
)

// Overlays returns this package's overlays.
func Overlays() engine.Overlays {
	return engine.Overlays{
		"disk": {
			Store:          func(c *engine.Client, base generic.Store) generic.Store { return diskStore{base, c} },
			Validate:       validateKind,
			Plan:           planDisk,
			DestroyEffects: destroyEffects,
			DestroyWarning: destroyWarning,
			Upgrade:        v0.Refuse("shareable"),
		},
		"disk_from_image": {
			Store: func(c *engine.Client, base generic.Store) generic.Store {
				return imageStore{diskStore{base, c}}
			},
			Validate:       diskOrigin.Validate,
			Plan:           planImage,
			DestroyEffects: destroyEffects,
			DestroyWarning: destroyWarning,
		},
		"disk_resize": {
			Store: func(c *engine.Client, base generic.Store) generic.Store { return resizeStore{base, c, oneDisk} },
			Plan:  refuseShrinking,
		},
		"vm_disks_resize": {
			Store: func(c *engine.Client, base generic.Store) generic.Store {
				return c.QueuedByVM(resizeStore{base, c, disksOfVM})
			},
			Plan: refuseShrinking,
		},
		"disk_attachment": {
			Store: func(c *engine.Client, base generic.Store) generic.Store {
				return c.QueuedByVM(attachmentStore{base, c})
			},
			Plan:           warnOfReplug,
			DestroyEffects: attachmentDestroyEffects,
			Upgrade:        v0.Refuse("interface"),
		},
		"disk_attachments": {
			Store: func(c *engine.Client, base generic.Store) generic.Store {
				return c.QueuedByVM(attachmentsStore{base, c})
			},
			Validate:       validateAttachments,
			Plan:           planAttachments,
			DestroyEffects: attachmentsDestroyEffects,
		},
	}
}
