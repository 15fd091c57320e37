package disk

import (
	"context"
	"fmt"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const mebibyte = 1 << 20

// openImage opens a disk's image and checks that it can fill a disk of the declared format.
func openImage(ctx context.Context, c *engine.Client, values tfvalue.Object) (Image, error) {
	content, err := diskOrigin.Open(ctx, c, values)
	if err == nil && content.Format == image.QCOW2 && values.String("format") == "raw" {
		content.Close()
		return Image{}, fmt.Errorf(`%s is a qcow2 image; set format = "cow", or convert it with qemu-img`,
			diskOrigin.attribute(values))
	}
	return content, err
}

// checkReplacingImage checks the source at plan time, so that a wrong path or address does not destroy the
// old disk. For a new disk the check waits until apply, because another resource may write the file.
func checkReplacingImage(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	name := diskOrigin.attribute(plan.Planned)
	if len(plan.Replace) == 0 || !plan.Planned.Known(name) || c == nil {
		return
	}
	if err := probeImage(ctx, c, plan.Planned); err != nil {
		plan.Diagnostics.AddAttributeError(path.Root(name), "Cannot upload the image", err.Error())
	}
}

func probeImage(ctx context.Context, c *engine.Client, values tfvalue.Object) error {
	if values.Known(diskOrigin.URL) {
		// A signed address is often valid only for a GET.
		if _, err := diskOrigin.Source(c, values).Probe(ctx, http.MethodGet); err != nil {
			return fmt.Errorf("%s: %w", diskOrigin.URL, err)
		}
		return nil
	}
	content, err := openImage(ctx, c, values)
	if err == nil {
		content.Close()
	}
	return err
}

// imageStore fills a new disk from an image.
type imageStore struct{ diskStore }

func (s imageStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	content, err := openImage(ctx, s.client, req.Values)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return content.Upload(ctx, s.client, rest.Decode[*api.Disk](req.Body))
}

// Upload creates the disk that body describes, with the image's size and content. It returns the disk along
// with an error if the disk may still exist.
func (i Image) Upload(ctx context.Context, c *engine.Client, body *api.Disk) (wire.Object, error) {
	body.ProvisionedSize = new(roundUp(i.VirtualSize))
	cow := body.GetFormat() == api.DiskFormatCow
	if cow {
		preallocated := body.Sparse != nil && !body.GetSparse()
		body.InitialSize = new(initialSize(i.Size(), i.VirtualSize, preallocated))
	}
	disk, err := diskStore{client: c}.create(ctx, body)
	if disk == nil {
		return nil, err
	}
	id := disk.String("id")
	if err == nil {
		err = c.Upload(ctx, id, engine.Image{Data: i, Size: i.Size(), Raw: cow && i.Format == image.Raw})
	}
	if err == nil {
		return disk, nil
	}
	ctx, cancel := engine.CleanupContext(effect.AllowOwn(ctx, id))
	defer cancel()
	if deleteErr := DeleteUnfinished(ctx, c, id); deleteErr != nil {
		return disk, fmt.Errorf("%w; deleting the unfinished disk failed too: %w", err, deleteErr)
	}
	return nil, err
}

// DeleteUnfinished deletes a disk whose upload may still be open.
func DeleteUnfinished(ctx context.Context, c *engine.Client, id string) error {
	if err := c.CancelUploads(ctx, id); err != nil {
		return err
	}
	return c.DeleteDisk(ctx, id)
}

// initialSize returns the space to allocate for a qcow2 volume, because block storage does not extend
// a volume during a transfer. The host adds 10% to a sparse volume for qcow2's own tables, and refuses
// a request that exceeds the virtual size by more than 10%.
func initialSize(fileSize, virtualSize int64, preallocated bool) int64 {
	capacity := roundUp(virtualSize)
	limit := (capacity + capacity/10) / mebibyte * mebibyte
	if preallocated {
		return limit
	}
	return min(roundUp(fileSize), limit)
}

func roundUp(size int64) int64 { return (size + mebibyte - 1) / mebibyte * mebibyte }
