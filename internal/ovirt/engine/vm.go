package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/wait"
)

// BlankTemplateID is the id of the empty template. It is the same on every engine.
const BlankTemplateID = "00000000-0000-0000-0000-000000000000"

var transitionalStatuses = []api.VmStatus{
	api.VmStatusImageLocked, api.VmStatusWaitForLaunch, api.VmStatusPoweringUp, api.VmStatusPoweringDown,
	api.VmStatusRebootInProgress, api.VmStatusSavingState, api.VmStatusRestoringState, api.VmStatusMigrating,
}

// IsTransitional reports whether a VM leaves this status by itself.
func IsTransitional(status api.VmStatus) bool { return slices.Contains(transitionalStatuses, status) }

// IsUnreachable reports whether a VM in this status is on a host that does not respond.
func IsUnreachable(status api.VmStatus) bool {
	return status == api.VmStatusNotResponding || status == api.VmStatusUnknown
}

// GetVM reads a VM.
func (c *Client) GetVM(ctx context.Context, id string) (*api.Vm, error) {
	return Do(ctx, c, api.GetVm(id))
}

// WaitForStableVM waits until a VM's status is not transitional, and returns the VM.
func (c *Client) WaitForStableVM(ctx context.Context, id string) (*api.Vm, error) {
	return c.waitForVM(ctx, wait.Until, id, "VM "+id+" to be ready", isStable)
}

// WaitForNewVM is [Client.WaitForStableVM] for the VM that the context's last write has created.
func (c *Client) WaitForNewVM(ctx context.Context, id string) (*api.Vm, error) {
	return c.waitForVM(ctx, c.AfterWrite(ctx, "create VM"), id, "VM "+id+" to be ready", isStable)
}

func isStable(vm *api.Vm) bool { return !IsTransitional(vm.GetStatus()) }

// RetryOnVMStatus calls write. If the engine refuses the write because of the VM's status, it waits
// until the status is stable and tries again.
func RetryOnVMStatus[T any](ctx context.Context, c *Client, vmID string, write func() (T, error)) (T, error) {
	const maxAttempts = 3 // A restart passes through two stable statuses.
	for attempt := 1; ; attempt++ {
		response, err := write()
		if !errors.Is(err, ErrVMStatus) || attempt == maxAttempts {
			return response, err
		}
		if _, err := c.WaitForStableVM(ctx, vmID); err != nil {
			return response, err
		}
	}
}

// writeToVM sends a PUT or DELETE that the VM's status may delay. See [RetryOnVMStatus].
func writeToVM[T any](ctx context.Context, c *Client, vmID string, request api.Request[T]) (T, error) {
	return RetryOnVMStatus(ctx, c, vmID, func() (T, error) { return Do(ctx, c, request) })
}

// ListReportedDevices returns the interfaces that the guest last reported. The engine keeps them
// after a shutdown, so they are valid only while the VM runs.
func (c *Client) ListReportedDevices(ctx context.Context, vmID string) ([]*api.ReportedDevice, error) {
	return List(ctx, c, api.ListVmReportedDevices(vmID))
}

// DeviceAddresses returns the IP addresses of a reported device.
func DeviceAddresses(device *api.ReportedDevice) []string {
	var addresses []string
	for _, ip := range device.GetIps().GetIp() {
		addresses = append(addresses, ip.GetAddress())
	}
	return addresses
}

// TagVM assigns an existing tag to a VM.
func (c *Client) TagVM(ctx context.Context, vmID, tagID string) error {
	findResult := LookupInList(c, api.ListVmTags(vmID), func(tag *api.Tag) bool { return tag.GetID() == tagID })
	_, err := Post(ctx, c, api.AddVmTag(vmID, &api.Tag{ID: &tagID}), findResult)
	return err
}

// UntagVM removes a tag from a VM.
func (c *Client) UntagVM(ctx context.Context, vmID, tagID string) error {
	return Delete(ctx, c, api.RemoveVmTag(vmID, tagID))
}

// LabelVM assigns an affinity label to a VM. The engine rewrites the label's whole member list
// without a lock, so changes to one label are serialized here.
func (c *Client) LabelVM(ctx context.Context, vmID, labelID string) error {
	return c.WithLock(ctx, labelID, func() error {
		findResult := LookupInList(c, api.ListVmAffinityLabels(vmID), func(label *api.AffinityLabel) bool {
			return label.GetID() == labelID
		})
		_, err := Post(ctx, c, api.AddVmAffinityLabel(vmID, &api.AffinityLabel{ID: &labelID}), findResult)
		return err
	})
}

// UnlabelVM removes an affinity label from a VM. It locks the label as [Client.LabelVM] does.
func (c *Client) UnlabelVM(ctx context.Context, vmID, labelID string) error {
	return c.WithLock(ctx, labelID, func() error {
		return Delete(ctx, c, api.RemoveVmAffinityLabel(vmID, labelID))
	})
}
