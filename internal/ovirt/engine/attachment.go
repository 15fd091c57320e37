package engine

import (
	"context"
	"net/url"

	"github.com/virtform/virtform/internal/transport/wire"
)

func listAttachments(vmID string) Call {
	return Call{Op: opListAttachments, Args: []string{vmID}, Query: url.Values{"follow": {"disk"}}}
}

// Attachments lists a VM's disk attachments, each with its whole disk. An
// attachment's id is that of its disk.
func (c *Client) Attachments(ctx context.Context, vmID string) ([]wire.Object, error) {
	return c.List(ctx, listAttachments(vmID))
}

// Attachment reads one attachment, without its disk.
func (c *Client) Attachment(ctx context.Context, vmID, diskID string) (wire.Object, error) {
	return c.Do(ctx, Call{Op: opGetAttachment, Args: []string{vmID, diskID}})
}

// AddAttachment attaches the disk that disk.id names. An attachment that exists after a lost
// response is the wanted result, whoever made it.
func (c *Client) AddAttachment(ctx context.Context, vmID string, attachment wire.Object) (wire.Object, error) {
	return c.RetryOnVMStatus(ctx, vmID, func() (wire.Object, error) {
		return c.Post(ctx, Call{Op: opAddAttachment, Args: []string{vmID}, Body: attachment},
			c.Finding(listAttachments(vmID), "disk.id", attachment.String("disk.id")))
	})
}

// UpdateAttachment changes an attachment, and its disk if change nests one,
// and waits until the disk holds the change. Only "active" and the disk's
// size and names can change while the disk is plugged into a running VM.
func (c *Client) UpdateAttachment(ctx context.Context, vmID, diskID string, change wire.Object) error {
	ctx = Track(ctx)
	_, err := c.RetryOnVMStatus(ctx, vmID, func() (wire.Object, error) {
		return c.Do(ctx, Call{Op: opUpdateAttachment, Args: []string{vmID, diskID}, Body: change})
	})
	if err == nil {
		_, err = c.waitForDiskChange(ctx, diskID, missingChange(change.Object("disk")))
	}
	return err
}

// DetachDisk takes a disk off a VM and keeps it.
func (c *Client) DetachDisk(ctx context.Context, vmID, diskID string) error {
	_, err := c.RetryOnVMStatus(ctx, vmID, func() (wire.Object, error) {
		return c.Do(ctx, Call{Op: opRemoveAttachment, Args: []string{vmID, diskID}, Query: url.Values{"detach_only": {"true"}}})
	})
	return IgnoreNotFound(err)
}
