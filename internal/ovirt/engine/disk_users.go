package engine

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/virtform/virtform/internal/transport/wire"
)

// DiskUsers are the VMs that have a disk in any way: plugged or not, or through a snapshot of it,
// as a backup appliance does.
type DiskUsers struct {
	// VMIDs holds the VMs that the engine names. It names them only to an administrator.
	VMIDs []string
	// Hidden is true when there are VMs that the engine does not name to this login.
	Hidden bool
}

// Any reports whether there is a VM, named or not.
func (u DiskUsers) Any() bool { return len(u.VMIDs) > 0 || u.Hidden }

// DiskWithVMs reads a disk. For an administrator, the response names the VMs that have it.
func (c *Client) DiskWithVMs(ctx context.Context, id string) (wire.Object, error) {
	return c.Do(ctx, Call{Op: opGetDisk, Args: []string{id}, Query: url.Values{"all_content": {"true"}}})
}

// DiskVMs returns the sorted ids of the VMs in a response of [Client.DiskWithVMs].
func DiskVMs(disk wire.Object) []string {
	var ids []string
	for _, vm := range disk.Objects("vms.vm") {
		ids = append(ids, vm.String("id"))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// OtherDiskUsers returns the VMs that have a disk, apart from ownVMID. That must be a VM which has
// the disk now, or "" if every VM counts. After an error the caller must keep the disk.
func (c *Client) OtherDiskUsers(ctx context.Context, diskID, ownVMID string) (DiskUsers, error) {
	disk, err := c.DiskWithVMs(ctx, diskID)
	if err != nil {
		return DiskUsers{}, err
	}
	if disk.Has("vms") {
		return DiskUsers{VMIDs: slices.DeleteFunc(DiskVMs(disk), func(id string) bool { return id == ownVMID })}, nil
	}
	info, err := c.Info(ctx)
	if err != nil || info.Admin {
		return DiskUsers{}, err
	}
	// For other logins the list is absent whoever has the disk, but a search counts hidden VMs too.
	expected := 0
	if ownVMID != "" {
		expected = 1
	}
	search := fmt.Sprintf("%s and number_of_vms>%d", searchTerm("id", diskID), expected)
	found, err := c.List(ctx, Call{Op: opListDisks, Query: url.Values{"search": {search}}})
	if err != nil {
		return DiskUsers{}, fmt.Errorf("cannot tell which VMs have disk %s: %w", diskID, err)
	}
	return DiskUsers{Hidden: len(found) > 0}, nil
}
