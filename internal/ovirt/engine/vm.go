package engine

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/virtform/virtform/internal/transport/wire"
)

// Statuses of a VM that last until someone acts.
const (
	VMUp        = "up"
	VMDown      = "down"
	VMPaused    = "paused"
	VMSuspended = "suspended"
)

// BlankTemplateID is the id of the template that has nothing, on every engine.
const BlankTemplateID = "00000000-0000-0000-0000-000000000000"

// Passing reports whether a VM leaves this status by itself.
func Passing(status string) bool {
	return slices.Contains([]string{
		"image_locked", "wait_for_launch", "powering_up", "powering_down", "reboot_in_progress",
		"saving_state", "restoring_state", "migrating",
	}, status)
}

// Unreachable reports whether a VM in this status is on a host that does not answer.
func Unreachable(status string) bool { return status == "not_responding" || status == "unknown" }

// VM reads a VM.
func (c *Client) VM(ctx context.Context, id string, query url.Values) (wire.Object, error) {
	return c.Do(ctx, Call{Op: opGetVM, Args: []string{id}, Query: query})
}

// waitForVM reads a VM until done accepts it. See Await.
func (c *Client) waitForVM(ctx context.Context, id, what string, done func(vm wire.Object) (bool, error)) (wire.Object, error) {
	return c.Await(ctx, Call{Op: opGetVM, Args: []string{id}}, what, done)
}

// SettleVM waits until a VM's status is not a passing one.
func (c *Client) SettleVM(ctx context.Context, id string) (wire.Object, error) {
	return c.waitForVM(ctx, id, "VM "+id+" to be ready", func(vm wire.Object) (bool, error) {
		return !Passing(vm.String("status")), nil
	})
}

// RetryOnVMStatus makes a write, and again after the VM has settled if the engine
// refuses it because of the VM's status.
func (c *Client) RetryOnVMStatus(ctx context.Context, id string, write func() (wire.Object, error)) (wire.Object, error) {
	const attempts = 3 // a restart passes through two lasting statuses
	for attempt := 1; ; attempt++ {
		response, err := write()
		if !errors.Is(err, ErrVMStatus) || attempt == attempts {
			return response, err
		}
		if _, err := c.SettleVM(ctx, id); err != nil {
			return nil, err
		}
	}
}

// ReportedDevices lists the interfaces that the guest reported last. They
// outlast a shutdown, so they mean something only while the VM runs.
func (c *Client) ReportedDevices(ctx context.Context, vmID string) ([]wire.Object, error) {
	return c.List(ctx, Call{Op: opListReportedDevices, Args: []string{vmID}})
}

// ReportedAddresses lists the IP addresses of one reported device.
func ReportedAddresses(device wire.Object) []string {
	var addresses []string
	for _, ip := range device.Objects("ips.ip") {
		addresses = append(addresses, ip.String("address"))
	}
	return addresses
}

// TagVM gives a VM an existing tag.
func (c *Client) TagVM(ctx context.Context, vmID, tagID string) error {
	_, err := c.Post(ctx, Call{Op: opAddVMTag, Args: []string{vmID}, Body: Ref(tagID)},
		c.Finding(Call{Op: opListVMTags, Args: []string{vmID}}, "id", tagID))
	return err
}

// UntagVM takes a tag off a VM.
func (c *Client) UntagVM(ctx context.Context, vmID, tagID string) error {
	return c.Delete(ctx, Call{Op: opRemoveVMTag, Args: []string{vmID, tagID}})
}

// LabelVM gives a VM an affinity label. The engine rewrites the label's whole
// member list without a lock, so the changes to one label queue here.
func (c *Client) LabelVM(ctx context.Context, vmID, labelID string) error {
	unlock, err := c.Lock(ctx, labelID)
	if err != nil {
		return err
	}
	defer unlock()
	_, err = c.Post(ctx, Call{Op: opAddVMLabel, Args: []string{vmID}, Body: Ref(labelID)},
		c.Finding(Call{Op: opListVMLabels, Args: []string{vmID}}, "id", labelID))
	return err
}

// UnlabelVM takes an affinity label off a VM.
func (c *Client) UnlabelVM(ctx context.Context, vmID, labelID string) error {
	unlock, err := c.Lock(ctx, labelID)
	if err != nil {
		return err
	}
	defer unlock()
	return c.Delete(ctx, Call{Op: opRemoveVMLabel, Args: []string{vmID, labelID}})
}
