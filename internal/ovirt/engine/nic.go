package engine

import (
	"context"
	"errors"

	"github.com/virtform/virtform/internal/transport/wire"
)

func listNICs(vmID string) Call { return Call{Op: opListNICs, Args: []string{vmID}} }

// NICs lists a VM's network interfaces.
func (c *Client) NICs(ctx context.Context, vmID string) ([]wire.Object, error) {
	return c.List(ctx, listNICs(vmID))
}

// AddNIC gives a VM a network interface.
func (c *Client) AddNIC(ctx context.Context, vmID string, nic wire.Object) (wire.Object, error) {
	return c.RetryOnVMStatus(ctx, vmID, func() (wire.Object, error) {
		return c.Post(ctx, Call{Op: opAddNIC, Args: []string{vmID}, Body: nic}, c.Finding(listNICs(vmID), "name", nic.String("name")))
	})
}

// UpdateNIC changes a network interface. If the engine cannot do that while it
// is plugged, as for its model or MAC address, it is unplugged for a moment.
func (c *Client) UpdateNIC(ctx context.Context, vmID, nicID string, change wire.Object) (wire.Object, error) {
	nic, err := c.putNIC(ctx, vmID, nicID, change)
	if !Says(err, "while the interface is plugged") && !Says(err, "port mirroring") {
		return nic, err
	}
	unplugged := change.Clone()
	unplugged.Set("plugged", false)
	_, err = c.putNIC(ctx, vmID, nicID, unplugged)
	// Plug it in again whatever happened, or the guest would stay cut off.
	ctx, cancel := Detach(ctx)
	defer cancel()
	nic, plugErr := c.putNIC(ctx, vmID, nicID, wire.Object{"plugged": !change.Has("plugged") || change.Bool("plugged")})
	return nic, errors.Join(err, plugErr)
}

// RemoveNIC removes a network interface, unplugging it first from a running VM.
func (c *Client) RemoveNIC(ctx context.Context, vmID, nicID string) error {
	remove := func() (wire.Object, error) { return c.Do(ctx, Call{Op: opRemoveNIC, Args: []string{vmID, nicID}}) }
	_, err := c.RetryOnVMStatus(ctx, vmID, remove)
	if Says(err, "plugged to a running VM") {
		if _, err = c.putNIC(ctx, vmID, nicID, wire.Object{"plugged": false}); err == nil {
			_, err = c.RetryOnVMStatus(ctx, vmID, remove)
		}
	}
	return IgnoreNotFound(err)
}

func (c *Client) putNIC(ctx context.Context, vmID, nicID string, change wire.Object) (wire.Object, error) {
	return c.RetryOnVMStatus(ctx, vmID, func() (wire.Object, error) {
		return c.Do(ctx, Call{Op: opUpdateNIC, Args: []string{vmID, nicID}, Body: change})
	})
}
