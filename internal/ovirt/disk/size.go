package disk

import (
	"context"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	sizeField = "provisioned_size"
	// actualSizeField is ours: it keeps the true size where sizeMember shows the declared one.
	actualSizeField = "true_size"
)

// declaredSize is 0 while the size is unknown or, after an import, null.
func declaredSize(values tfvalue.Object) int64 {
	size, _ := attr.ParseSize(values.String("size"))
	return size
}

// reportedSize makes the declared size a minimum. Hosts round sizes up and people
// grow disks, and neither can be undone.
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

// resizeStore grows disks that belong to something else, and never deletes one.
type resizeStore struct {
	generic.Store
	client *engine.Client
	disks  func(context.Context, *engine.Client, tfvalue.Object) ([]wire.Object, error)
}

func oneDisk(ctx context.Context, c *engine.Client, values tfvalue.Object) ([]wire.Object, error) {
	disk, err := c.Disk(ctx, values.String("disk_id"))
	return []wire.Object{disk}, err
}

func disksOfVM(ctx context.Context, c *engine.Client, values tfvalue.Object) ([]wire.Object, error) {
	attachments, err := c.Attachments(ctx, values.String("vm_id"))
	var disks []wire.Object
	for _, attachment := range attachments {
		// A LUN has no size that the engine could change.
		if disk := attachment.Object("disk"); !disk.Has("lun_storage") {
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
		smallest = min(smallest, disk.Int(sizeField))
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
		if disk.Int(sizeField) >= size {
			continue
		}
		if _, err := s.client.UpdateDisk(ctx, disk.String("id"), wire.Object{sizeField: size}); err != nil {
			return fmt.Errorf("growing disk %q: %w", disk.String("alias"), err)
		}
	}
	return nil
}
