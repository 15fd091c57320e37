package disk

import (
	"context"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	sizeField = "provisioned_size"
	// actualSizeField is added by the provider. It holds the real size when sizeField holds the
	// declared one.
	actualSizeField = "true_size"
)

// declaredSize returns the configured size in bytes. It returns 0 if the size is unknown, or null
// after an import.
func declaredSize(values tfvalue.Object) int64 {
	size, _ := attr.ParseSize(values.String("size"))
	return size
}

// reportedSize returns the size to store in the state, treating the declared size as a minimum. Hosts
// round sizes up and people grow disks, and neither can be undone.
func reportedSize(values tfvalue.Object, actual int64) int64 {
	if declared := declaredSize(values); declared > 0 {
		return min(declared, actual)
	}
	return actual
}

func refuseShrinking(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	before, after := declaredSize(plan.Prior), declaredSize(plan.Planned)
	if len(plan.Replace) == 0 && plan.Planned.Known("size") && after < before {
		plan.Diagnostics.AddAttributeError(path.Root("size"), "A disk cannot shrink", fmt.Sprintf(
			"The size is %s and the configuration asks for %s. Set %[1]s or more, or add a new disk.",
			attr.FormatSize(before), attr.FormatSize(after)))
	}
}

// resizeStore grows disks that other resources own. It never deletes one.
type resizeStore struct {
	generic.Store
	client *engine.Client
	disks  func(context.Context, *engine.Client, tfvalue.Object) ([]*api.Disk, error)
}

func oneDisk(ctx context.Context, c *engine.Client, values tfvalue.Object) ([]*api.Disk, error) {
	disk, err := c.GetDisk(ctx, values.String("disk_id"))
	return []*api.Disk{disk}, err
}

func disksOfVM(ctx context.Context, c *engine.Client, values tfvalue.Object) ([]*api.Disk, error) {
	attachments, err := c.ListAttachments(ctx, values.String("vm_id"))
	var disks []*api.Disk
	for _, attachment := range attachments {
		// A LUN has no size that the engine could change.
		if disk := attachment.GetDisk(); disk.GetLunStorage() == nil {
			disks = append(disks, disk)
		}
	}
	return disks, err
}

func (s resizeStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	return nil, s.Update(ctx, req)
}

func (s resizeStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	disks, err := s.disks(ctx, s.client, req.Values)
	smallest := int64(math.MaxInt64)
	for _, disk := range disks {
		smallest = min(smallest, disk.GetProvisionedSize())
	}
	if len(disks) == 0 {
		smallest = declaredSize(req.Values)
	}
	return wire.Object{sizeField: reportedSize(req.Values, smallest)}, err
}

func (s resizeStore) Update(ctx context.Context, req *generic.Request) error {
	disks, err := s.disks(ctx, s.client, req.Values)
	if err != nil {
		return err
	}
	size := declaredSize(req.Values)
	for _, disk := range disks {
		if disk.GetProvisionedSize() >= size {
			continue
		}
		if _, err := s.client.EditDisk(ctx, disk.GetID(), &api.Disk{ProvisionedSize: &size}); err != nil {
			return fmt.Errorf("growing disk %q: %w", disk.GetAlias(), err)
		}
	}
	return nil
}
