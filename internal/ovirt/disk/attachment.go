package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// attachmentStore attaches one disk to a VM.
type attachmentStore struct {
	generic.Store
	client *engine.Client
}

func (s attachmentStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return engine.RetryOnVMStatus(ctx, s.client, req.Values.String("vm_id"), func() (wire.Object, error) {
		return s.Store.Create(ctx, req)
	})
}

func (s attachmentStore) Update(ctx context.Context, req *generic.Request) error {
	current := rest.Decode[*api.DiskAttachment](req.Current)
	change := rest.Decode[*api.DiskAttachment](req.Body)
	return changeAttachment(ctx, s.client, req.Values.String("vm_id"), current, change)
}

func (s attachmentStore) Delete(ctx context.Context, req *generic.Request) error {
	return s.client.DetachDisk(ctx, req.Values.String("vm_id"), req.Values.String("id"))
}

// changeAttachment applies a change. If a running VM refuses it, the disk is unplugged for a moment.
func changeAttachment(ctx context.Context, c *engine.Client, vmID string, current, change *api.DiskAttachment) error {
	diskID := current.GetID()
	endsPlugged := current.GetActive()
	if change.Active != nil {
		endsPlugged = change.GetActive()
	}
	settings := *change
	settings.Active = nil
	if len(rest.Encode(settings)) == 0 || !endsPlugged {
		return c.EditAttachment(ctx, vmID, diskID, change)
	}

	// In a single request the engine would plug the disk first and then refuse the other changes.
	plug := &api.DiskAttachment{Active: new(true)}
	err := c.EditAttachment(ctx, vmID, diskID, &settings)
	if err == nil && !current.GetActive() {
		return c.EditAttachment(ctx, vmID, diskID, plug)
	}
	if !errors.Is(err, engine.ErrVMNotDown) {
		return err
	}

	newInterface := cmp.Or(change.GetInterface(), current.GetInterface())
	if !hotPluggable(current.GetInterface()) || !hotPluggable(newInterface) {
		return fmt.Errorf("%w; stop the VM first, "+
			"since only virtio and virtio_scsi disks can be unplugged and plugged while it runs", err)
	}
	settings.Active = new(false)
	err = c.EditAttachment(ctx, vmID, diskID, &settings)
	// Plug the disk in again even after a failure or an interrupt.
	replugCtx, cancel := engine.CleanupContext(ctx)
	defer cancel()
	return errors.Join(err, c.EditAttachment(replugCtx, vmID, diskID, plug))
}

func hotPluggable(diskInterface api.DiskInterface) bool {
	return strings.HasPrefix(string(diskInterface), "virtio")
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
	needUnplug := []string{"disk_interface", "bootable", "read_only", "pass_discard", "uses_scsi_reservation"}
	unchanged := func(name string) bool { return tfvalue.Equal(prior[name], planned[name]) }
	changed := slices.DeleteFunc(needUnplug, unchanged)
	if len(changed) == 0 {
		return
	}
	names := strings.Join(changed, ", ")
	diags.AddWarning(fmt.Sprintf("Disk %s may be unplugged for a moment to change %s", prior.String("disk_id"), names),
		"That happens if its VM is running. Unmount it in the guest first, or stop the VM.")
}
