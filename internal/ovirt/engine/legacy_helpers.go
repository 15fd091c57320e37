package engine

import (
	"context"
	"errors"
	"net/url"

	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// These untyped wrappers serve the callers that do not use the generated models yet.

type Call = api.Call

const (
	VMUp        = "up"
	VMDown      = "down"
	VMPaused    = "paused"
	VMSuspended = "suspended"
)

func document[T any](model *T, err error) (wire.Object, error) {
	if model == nil {
		return nil, err
	}
	return rest.Encode(model), err
}

func documents[T any](models []T, err error) (docs []wire.Object, _ error) {
	for _, model := range models {
		docs = append(docs, rest.Encode(model))
	}
	return docs, err
}

func Says(err error, words string) bool {
	var fault *Fault
	return errors.As(err, &fault) && fault.mentions(words)
}
func Passing(status string) bool         { return IsTransitional(api.VmStatus(status)) }
func Unreachable(status string) bool     { return IsUnreachable(api.VmStatus(status)) }
func DiskDomains(d wire.Object) []string { return DiskDomainIDs(rest.Decode[*api.Disk](d)) }
func DiskVMs(d wire.Object) []string     { return DiskVMIDs(rest.Decode[*api.Disk](d)) }
func OnDomain(id string) wire.Object     { return rest.Encode(DomainList(id)) }
func ReportedAddresses(d wire.Object) []string {
	return DeviceAddresses(rest.Decode[*api.ReportedDevice](d))
}

func (c *Client) Lookup(ctx context.Context, op string, args ...string) (wire.Object, error) {
	call := Call{Op: op, Args: args}.Resolved()
	if op == "GetTemplate" {
		call.Query = url.Values{"all_content": {"true"}}
	}
	return Lookup(ctx, c, call.Raw())
}
func (c *Client) Finding(list Call, path, value string) LookupFunc {
	return Finding(c, api.ListRequest[wire.Object]{Call: list}, func(item wire.Object) bool { return item.String(path) == value })
}
func (c *Client) VM(ctx context.Context, id string, query url.Values) (wire.Object, error) {
	call := api.GetVm(id).Call
	call.Query = query
	return c.Do(ctx, call)
}
func (c *Client) RetryOnVMStatus(ctx context.Context, id string, write func() (wire.Object, error)) (wire.Object, error) {
	return RetryOnVMStatus(ctx, c, id, write)
}
func (c *Client) SettleVM(ctx context.Context, id string) (wire.Object, error) {
	return document(c.WaitForStableVM(ctx, id))
}
func (c *Client) StartVM(ctx context.Context, id string, _ wire.Object) (wire.Object, error) {
	return document(c.RunVM(ctx, id))
}
func (c *Client) ReportedDevices(ctx context.Context, id string) ([]wire.Object, error) {
	return documents(c.ListReportedDevices(ctx, id))
}
func (c *Client) MarkedVMs(ctx context.Context, prefix string) ([]wire.Object, error) {
	return documents(c.ListMarkedVMs(ctx, prefix))
}
func (c *Client) Attachments(ctx context.Context, id string) ([]wire.Object, error) {
	return documents(c.ListAttachments(ctx, id))
}
func (c *Client) Disk(ctx context.Context, id string) (wire.Object, error) {
	return document(c.GetDisk(ctx, id))
}
func (c *Client) DiskWithVMs(ctx context.Context, id string) (wire.Object, error) {
	return document(c.GetDiskWithVMs(ctx, id))
}
func (c *Client) WaitDisk(ctx context.Context, id string) (wire.Object, error) {
	return document(c.WaitForDisk(ctx, id))
}
func (c *Client) CreateDisk(ctx context.Context, d wire.Object) (wire.Object, error) {
	return document(c.AddDisk(ctx, rest.Decode[*api.Disk](d)))
}
func (c *Client) UpdateDisk(ctx context.Context, id string, d wire.Object) (wire.Object, error) {
	return document(c.EditDisk(ctx, id, rest.Decode[*api.Disk](d)))
}
func (c *Client) AddNIC(ctx context.Context, vm string, d wire.Object) (wire.Object, error) {
	return document(c.CreateNIC(ctx, vm, rest.Decode[*api.Nic](d)))
}
func (c *Client) UpdateNIC(ctx context.Context, vm, id string, d wire.Object) (wire.Object, error) {
	return document(c.EditNIC(ctx, vm, id, rest.Decode[*api.Nic](d)))
}
func (c *Client) AddAttachment(ctx context.Context, vm string, d wire.Object) (wire.Object, error) {
	return nil, c.AttachDisk(ctx, vm, rest.Decode[*api.DiskAttachment](d))
}
func (c *Client) UpdateAttachment(ctx context.Context, vm, id string, d wire.Object) error {
	return c.EditAttachment(ctx, vm, id, rest.Decode[*api.DiskAttachment](d))
}
