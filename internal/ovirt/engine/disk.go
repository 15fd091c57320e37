package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// Statuses of disks and templates.
const (
	statusLocked  = "locked"
	statusIllegal = "illegal"
)

func readDisk(id string) Call { return Call{Op: opGetDisk, Args: []string{id}} }

// Disk reads a disk.
func (c *Client) Disk(ctx context.Context, id string) (wire.Object, error) {
	return c.Do(ctx, readDisk(id))
}

// DiskDomains lists the ids of the storage domains that hold a disk.
func DiskDomains(disk wire.Object) []string {
	var ids []string
	for _, domain := range disk.Objects("storage_domains.storage_domain") {
		ids = append(ids, domain.String("id"))
	}
	return ids
}

// OnDomain is the value of a disk's storage_domains that names one domain.
func OnDomain(id string) wire.Object {
	return wire.Object{"storage_domain": []wire.Object{Ref(id)}}
}

// CreateDisk makes a disk that no VM has, with the id in the document or else a new one. It returns
// while the disk is still locked, so that the caller can save the id before WaitDisk. When the disk
// may exist in spite of an error, it returns a reference with that error, and the caller must save
// the id all the same.
func (c *Client) CreateDisk(ctx context.Context, disk wire.Object) (wire.Object, error) {
	// Aliases are not unique, so only an id of our choice finds the disk after a lost response.
	disk = disk.Clone()
	if !disk.Has("id") {
		disk.Set("id", uuid.NewString())
	}
	// Engines before 4.5.2 accept a disk's id twice, but all refuse a repeated image id.
	if !disk.Has("lun_storage") {
		disk.Set("image_id", uuid.NewString())
	}
	id := disk.String("id")
	created, err := c.Post(ctx, Call{Op: opAddDisk, Body: disk}, c.Reading(readDisk(id)))
	if errors.Is(err, transport.ErrResponseLost) {
		return Ref(id), err
	}
	return created, err
}

// WaitDisk waits until a disk is no longer locked.
func (c *Client) WaitDisk(ctx context.Context, id string) (wire.Object, error) {
	return c.waitForDiskChange(ctx, id, func(wire.Object) string { return "" })
}

// waitForDiskChange waits until a disk is unlocked and lacks nothing. The lock
// also ends when the work failed, and between the stages of a live move.
func (c *Client) waitForDiskChange(ctx context.Context, id string, lacks func(disk wire.Object) string) (wire.Object, error) {
	jobEnded := false
	return c.Await(ctx, readDisk(id), "disk "+id+" to be ready", func(disk wire.Object) (bool, error) {
		switch missing := lacks(disk); {
		case disk.String("status") == statusLocked:
			return false, nil
		case disk.String("status") == statusIllegal:
			return false, c.Failed(ctx, "disk %q is in status illegal", disk.String("alias"))
		case missing == "":
			return true, nil
		case jobEnded:
			return false, c.Failed(ctx, "disk %q did not get %s", disk.String("alias"), missing)
		}
		jobEnded = !c.JobRunning(ctx)
		return false, nil
	})
}

// UpdateDisk changes or grows a disk, and waits until it holds the change.
func (c *Client) UpdateDisk(ctx context.Context, id string, change wire.Object) (wire.Object, error) {
	ctx = Track(ctx)
	if _, err := c.Do(ctx, Call{Op: opUpdateDisk, Args: []string{id}, Body: change}); err != nil {
		return nil, err
	}
	return c.waitForDiskChange(ctx, id, missingChange(change))
}

func missingChange(change wire.Object) func(wire.Object) string {
	return func(disk wire.Object) string {
		if size := change.Int("provisioned_size"); disk.Int("provisioned_size") < size {
			return fmt.Sprintf("its new size of %d bytes", size)
		}
		for _, field := range []string{"alias", "description"} {
			if change.Has(field) && disk.String(field) != change.String(field) {
				return "its new " + field
			}
		}
		return ""
	}
}

// MoveDisk moves a disk to another storage domain, live if a VM runs on it.
func (c *Client) MoveDisk(ctx context.Context, id, domainID string) error {
	ctx = Track(ctx)
	lacks := func(disk wire.Object) string {
		if slices.Contains(DiskDomains(disk), domainID) {
			return ""
		}
		return "to storage domain " + domainID
	}
	move := Call{Op: opMoveDisk, Args: []string{id}, Body: wire.Object{"storage_domain": Ref(domainID)}}
	// The live moves of one VM queue inside the engine, holding the request.
	_, err := c.Post(transport.Slow(ctx), move, func(ctx context.Context) (wire.Object, error) {
		disk, err := c.WaitDisk(ctx, id)
		if err != nil || lacks(disk) != "" {
			return nil, err
		}
		return disk, nil
	})
	if err == nil {
		_, err = c.waitForDiskChange(ctx, id, lacks)
	}
	return err
}

// DeleteDisk destroys a disk and waits until it is gone.
func (c *Client) DeleteDisk(ctx context.Context, id string) error {
	return c.Remove(ctx, Call{Op: opRemoveDisk, Args: []string{id}}, readDisk(id), "disk "+id)
}
