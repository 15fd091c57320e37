package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wait"
	"github.com/virtform/virtform/internal/transport/wire"
)

// GetDisk reads a disk.
func (c *Client) GetDisk(ctx context.Context, id string) (*api.Disk, error) {
	return Do(ctx, c, api.GetDisk(id))
}

// DiskDomainIDs returns the ids of the storage domains that hold a disk.
func DiskDomainIDs(disk *api.Disk) []string {
	var ids []string
	for _, domain := range disk.GetStorageDomains().GetStorageDomain() {
		ids = append(ids, domain.GetID())
	}
	return ids
}

// DomainList returns the value of a disk's StorageDomains that names one domain.
func DomainList(id string) *api.StorageDomainList {
	return &api.StorageDomainList{StorageDomain: []api.StorageDomain{{ID: &id}}}
}

// AddDisk creates a disk that is not attached to any VM. It uses disk.ID if that is set, and a new id
// otherwise. It returns while the disk is still locked, so that the caller can save the id before it
// calls [Client.WaitForDisk]. If the disk may exist despite an error, AddDisk returns the error together
// with a disk that has only its id, and the caller must still save that id.
func (c *Client) AddDisk(ctx context.Context, disk *api.Disk) (*api.Disk, error) {
	body := *disk
	// Aliases are not unique, so only an id that we chose can find the disk after a lost response.
	if body.ID == nil {
		body.ID = new(uuid.NewString())
	}
	// Engines before 4.5.2 accept a disk's id twice, but all refuse a repeated image id.
	if body.LunStorage == nil {
		body.ImageID = new(uuid.NewString())
	}
	created, err := Post(ctx, c, api.AddDisk(&body), c.LookupByRead(api.GetDisk(body.GetID()).Call))
	if errors.Is(err, transport.ErrResponseLost) {
		return &api.Disk{ID: body.ID}, err
	}
	return created, err
}

// WaitForDisk waits until a disk is no longer locked, and returns it.
func (c *Client) WaitForDisk(ctx context.Context, id string) (*api.Disk, error) {
	return c.waitForDiskChange(ctx, wait.Until, id, missingChange(nil))
}

// WaitForNewDisk is [Client.WaitForDisk] for the disk that the context's last write has created.
func (c *Client) WaitForNewDisk(ctx context.Context, id string) (*api.Disk, error) {
	return c.waitForDiskChange(ctx, c.AfterWrite(ctx, "create disk"), id, missingChange(nil))
}

// diskCheck describes the change that a disk does not show yet, or returns "" if nothing is missing.
type diskCheck func(*api.Disk) string

// waitForDiskChange waits until a disk is unlocked and shows a change. The lock alone proves nothing:
// the engine also releases it after a failure, and between the stages of a live move.
func (c *Client) waitForDiskChange(
	ctx context.Context, until wait.Poller, id string, check diskCheck,
) (disk *api.Disk, err error) {
	jobEnded := false
	read := c.LookupByRead(api.GetDisk(id).Call)
	_, err = c.await(ctx, until, read, "disk "+id+" to be ready", func(document wire.Object) (bool, error) {
		disk = rest.Decode[*api.Disk](document)
		switch missing := check(disk); {
		case disk.GetStatus() == api.DiskStatusLocked:
			return false, nil
		case disk.GetStatus() == api.DiskStatusIllegal:
			return false, c.JobError(ctx, "disk %q is in status illegal", disk.GetAlias())
		case missing == "":
			return true, nil
		case jobEnded:
			return false, c.JobError(ctx, "disk %q did not get %s", disk.GetAlias(), missing)
		}
		jobEnded = !c.JobRunning(ctx)
		return false, nil
	})
	return disk, err
}

// EditDisk changes or grows a disk, and waits until the disk shows the change.
func (c *Client) EditDisk(ctx context.Context, id string, change *api.Disk) (*api.Disk, error) {
	ctx = TrackWrites(ctx)
	if _, err := Do(ctx, c, api.UpdateDisk(id, change)); err != nil {
		return nil, err
	}
	return c.waitForDiskChange(ctx, wait.Until, id, missingChange(change))
}

// missingChange returns the check for an update, which may be nil.
func missingChange(change *api.Disk) diskCheck {
	return func(disk *api.Disk) string {
		switch {
		case change == nil:
			return ""
		case disk.GetProvisionedSize() < change.GetProvisionedSize():
			return fmt.Sprintf("its new size of %d bytes", change.GetProvisionedSize())
		case change.Alias != nil && disk.GetAlias() != change.GetAlias():
			return "its new alias"
		case change.Description != nil && disk.GetDescription() != change.GetDescription():
			return "its new description"
		}
		return ""
	}
}

// MoveDisk moves a disk to another storage domain. The move is live if a running VM uses the disk.
func (c *Client) MoveDisk(ctx context.Context, id, domainID string) error {
	ctx = TrackWrites(ctx)
	missingMove := func(disk *api.Disk) string {
		if slices.Contains(DiskDomainIDs(disk), domainID) {
			return ""
		}
		return "to storage domain " + domainID
	}
	findResult := func(ctx context.Context) (wire.Object, error) {
		disk, err := c.WaitForDisk(ctx, id)
		if err != nil || missingMove(disk) != "" {
			return nil, err
		}
		return rest.Encode(disk), nil
	}
	move := api.MoveDisk(id, &api.Action{StorageDomain: &api.StorageDomain{ID: &domainID}})
	// The engine queues the live moves of one VM, and does not respond while a move is queued.
	if _, err := Post(transport.Slow(ctx), c, move, findResult); err != nil {
		return err
	}
	_, err := c.waitForDiskChange(ctx, wait.Until, id, missingMove)
	return err
}

// DeleteDisk deletes a disk with its data, and waits until it is gone.
func (c *Client) DeleteDisk(ctx context.Context, id string) error {
	return c.Remove(ctx, api.RemoveDisk(id).Call, api.GetDisk(id).Call, "disk "+id)
}
