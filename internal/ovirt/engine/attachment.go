package engine

import (
	"context"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/wait"
)

func listAttachments(vmID string) api.ListRequest[*api.DiskAttachment] {
	return api.ListVmDiskAttachments(vmID, api.ListVmDiskAttachmentsParams{Follow: new("disk")})
}

// ListAttachments returns a VM's disk attachments, each with its whole disk. An attachment has the
// same id as its disk.
func (c *Client) ListAttachments(ctx context.Context, vmID string) ([]*api.DiskAttachment, error) {
	return List(ctx, c, listAttachments(vmID))
}

// AttachDisk attaches an existing disk to a VM. If the response is lost and the disk turns out to be
// attached, that counts as success, no matter who attached it.
func (c *Client) AttachDisk(ctx context.Context, vmID string, attachment *api.DiskAttachment) error {
	findResult := LookupInList(c, listAttachments(vmID), func(other *api.DiskAttachment) bool {
		return other.GetDisk().GetID() == attachment.GetDisk().GetID()
	})
	_, err := RetryOnVMStatus(ctx, c, vmID, func() (*api.DiskAttachment, error) {
		return Post(ctx, c, api.AddVmDiskAttachment(vmID, attachment), findResult)
	})
	return err
}

// EditAttachment changes an attachment, and also its disk if change.Disk is set. It waits until the
// disk shows the change. While the disk is plugged into a running VM, only Active and the disk's size
// and names can change; the error for any other change matches [ErrVMNotDown].
func (c *Client) EditAttachment(ctx context.Context, vmID, diskID string, change *api.DiskAttachment) error {
	ctx = TrackWrites(ctx)
	if _, err := writeToVM(ctx, c, vmID, api.UpdateVmDiskAttachment(vmID, diskID, change)); err != nil {
		return err
	}
	_, err := c.waitForDiskChange(ctx, wait.Until, diskID, missingChange(change.GetDisk()))
	return err
}

// DetachDisk detaches a disk from a VM without deleting it.
func (c *Client) DetachDisk(ctx context.Context, vmID, diskID string) error {
	params := api.RemoveVmDiskAttachmentParams{DetachOnly: new(true)}
	_, err := writeToVM(ctx, c, vmID, api.RemoveVmDiskAttachment(vmID, diskID, params))
	return IgnoreNotFound(err)
}
