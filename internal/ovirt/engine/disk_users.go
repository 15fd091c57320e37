package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/api"
)

// DiskUsers describes the VMs that use a disk in any way. The disk may be plugged or unplugged, or the
// VM may use a snapshot of it, as a backup appliance does.
type DiskUsers struct {
	// VMIDs holds the VMs that the engine names. It names them only to an administrator.
	VMIDs []string
	// Hidden is true if there are VMs that the engine does not name to this login.
	Hidden bool
}

// Any reports whether there is a VM, named or not.
func (u DiskUsers) Any() bool { return len(u.VMIDs) > 0 || u.Hidden }

// GetDiskWithVMs reads a disk. For an administrator, the response names the VMs that use it.
func (c *Client) GetDiskWithVMs(ctx context.Context, id string) (*api.Disk, error) {
	return Do(ctx, c, api.GetDisk(id, api.GetDiskParams{AllContent: new(true)}))
}

// DiskVMIDs returns the sorted ids of the VMs in a response of [Client.GetDiskWithVMs].
func DiskVMIDs(disk *api.Disk) []string {
	var ids []string
	for _, vm := range disk.GetVms().GetVm() {
		ids = append(ids, vm.GetID())
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// OtherDiskUsers returns the VMs that use a disk, apart from ownVMID. Pass the id of a VM that uses
// the disk now, or "" to count every VM. After an error the caller must keep the disk.
func (c *Client) OtherDiskUsers(ctx context.Context, diskID, ownVMID string) (DiskUsers, error) {
	disk, err := c.GetDiskWithVMs(ctx, diskID)
	if err != nil {
		return DiskUsers{}, err
	}
	if disk.Vms != nil {
		others := slices.DeleteFunc(DiskVMIDs(disk), func(id string) bool { return id == ownVMID })
		return DiskUsers{VMIDs: others}, nil
	}
	info, err := c.Info(ctx)
	if err != nil || info.Admin {
		return DiskUsers{}, err
	}
	// Other logins never get the list of VMs, but a search counts hidden VMs too.
	expected := 0
	if ownVMID != "" {
		expected = 1
	}
	search := fmt.Sprintf("%s and number_of_vms>%d", searchTerm("id", diskID), expected)
	found, err := List(ctx, c, api.ListDisks(api.ListDisksParams{Search: &search}))
	if err != nil {
		return DiskUsers{}, fmt.Errorf("cannot tell which VMs have disk %s: %w", diskID, err)
	}
	return DiskUsers{Hidden: len(found) > 0}, nil
}
