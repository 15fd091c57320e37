package engine

import (
	"context"
	"errors"

	"github.com/virtform/virtform/internal/ovirt/api"
)

// CreateNIC adds a network interface to a VM.
func (c *Client) CreateNIC(ctx context.Context, vmID string, nic *api.Nic) (*api.Nic, error) {
	hasName := func(other *api.Nic) bool { return other.GetName() == nic.GetName() }
	return RetryOnVMStatus(ctx, c, vmID, func() (*api.Nic, error) {
		return Post(ctx, c, api.AddVmNic(vmID, nic), LookupInList(c, api.ListVmNics(vmID), hasName))
	})
}

// EditNIC changes a network interface. The engine refuses some changes while the interface is
// plugged, such as a new model or MAC address. For those, EditNIC unplugs it for a moment.
func (c *Client) EditNIC(ctx context.Context, vmID, nicID string, change *api.Nic) (*api.Nic, error) {
	nic, err := c.putNIC(ctx, vmID, nicID, change)
	if !errors.Is(err, errNICChangeNeedsUnplug) {
		return nic, err
	}
	unplugged := *change
	unplugged.Plugged = new(false)
	_, err = c.putNIC(ctx, vmID, nicID, &unplugged)

	// Plug it in again even after a failure or an interrupt, so that the guest does not stay offline.
	ctx, cancel := CleanupContext(ctx)
	defer cancel()
	plugged := change.Plugged == nil || change.GetPlugged()
	nic, plugErr := c.putNIC(ctx, vmID, nicID, &api.Nic{Plugged: &plugged})
	return nic, errors.Join(err, plugErr)
}

// RemoveNIC removes a network interface. If the VM is running, it unplugs the interface first.
func (c *Client) RemoveNIC(ctx context.Context, vmID, nicID string) error {
	remove := api.RemoveVmNic(vmID, nicID)
	_, err := writeToVM(ctx, c, vmID, remove)
	if !errors.Is(err, errNICRemovalNeedsUnplug) {
		return IgnoreNotFound(err)
	}
	if _, err := c.putNIC(ctx, vmID, nicID, &api.Nic{Plugged: new(false)}); err != nil {
		return IgnoreNotFound(err)
	}
	_, err = writeToVM(ctx, c, vmID, remove)
	return IgnoreNotFound(err)
}

func (c *Client) putNIC(ctx context.Context, vmID, nicID string, change *api.Nic) (*api.Nic, error) {
	return writeToVM(ctx, c, vmID, api.UpdateVmNic(vmID, nicID, change))
}
