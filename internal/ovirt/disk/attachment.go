package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attachmentStore attaches one disk to a VM.
type attachmentStore struct {
	generic.Store
	client *engine.Client
}

func (s attachmentStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return s.client.RetryOnVMStatus(ctx, req.Values.String("vm_id"), func() (wire.Object, error) {
		return s.Store.Create(ctx, req)
	})
}

func (s attachmentStore) Update(ctx context.Context, req *generic.Request) error {
	return changeAttachment(ctx, s.client, req.Values.String("vm_id"), req.Current, req.Body)
}

func (s attachmentStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.DetachDisk(ctx, req.Values.String("vm_id"), req.Values.String("id"))
}

// changeAttachment makes a change, with the disk unplugged for a moment where a
// running VM allows it no other way.
func changeAttachment(ctx context.Context, c *engine.Client, vmID string, current, change wire.Object) error {
	update := func(change wire.Object) error { return c.UpdateAttachment(ctx, vmID, current.String("id"), change) }
	wanted, settings := current.Clone(), change.Clone()
	wanted.Merge(change)
	settings.Delete("active")
	// The engine plugs before it changes anything else, which would rule those changes out.
	if len(settings) == 0 || !wanted.Bool("active") {
		return update(change)
	}
	err := update(settings)
	if plugged := current.Bool("active"); err == nil && !plugged {
		return update(wire.Object{"active": true})
	}
	if !engine.Says(err, "not down") {
		return err
	}
	if !hotPluggable(current) || !hotPluggable(wanted) {
		return fmt.Errorf("%w; stop the VM first, since only virtio and virtio_scsi disks can be unplugged and plugged while it runs", err)
	}
	settings.Set("active", false)
	err = update(settings)
	// Plug it in again whatever happened, even after an interrupt.
	replugCtx, cancel := engine.Detach(ctx)
	defer cancel()
	return errors.Join(err, c.UpdateAttachment(replugCtx, vmID, current.String("id"), wire.Object{"active": true}))
}

func hotPluggable(attachment wire.Object) bool {
	return strings.HasPrefix(attachment.String("interface"), "virtio")
}

func warnOfReplug(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	if len(plan.Replace) == 0 {
		warnIfReplugged(plan.Prior, plan.Planned, plan.Diagnostics)
	}
}

func warnIfReplugged(prior, planned tfvalue.Object, diags *diag.Diagnostics) {
	if !prior.Bool("active") {
		return
	}
	changed := slices.DeleteFunc([]string{"disk_interface", "bootable", "read_only", "pass_discard", "uses_scsi_reservation"},
		func(name string) bool { return tfvalue.Equal(prior[name], planned[name]) })
	if len(changed) > 0 {
		diags.AddWarning(fmt.Sprintf("Disk %s may be unplugged for a moment to change %s", prior.String("disk_id"), strings.Join(changed, ", ")),
			"That happens if its VM is running. Unmount it in the guest first, or stop the VM.")
	}
}
