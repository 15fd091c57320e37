package disk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// diskStore waits for the background work that follows every write to a disk.
type diskStore struct {
	generic.Store
	client *engine.Client
}

func (s diskStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	body := rest.Decode[*api.Disk](req.Body)
	if req.Values.Known("lun_id") {
		body.LunStorage = lunStorage(req.Values)
	}
	return s.create(ctx, body)
}

// create adds a disk and waits for it. It returns the disk along with an error if the disk may exist.
func (s diskStore) create(ctx context.Context, body *api.Disk) (wire.Object, error) {
	ctx = engine.TrackWrites(ctx)
	disk, err := s.client.AddDisk(ctx, body)
	if body.Sparse == nil && body.GetFormat() == api.DiskFormatRaw && errors.Is(err, engine.ErrIncompatibleStorage) {
		// The engine's default is sparse, but a raw disk on block storage must be preallocated.
		body.Sparse = new(false)
		disk, err = s.client.AddDisk(ctx, body)
	}
	if disk == nil {
		return nil, err
	}
	if err != nil {
		return rest.Encode(disk), err
	}
	_, err = s.client.WaitForDisk(ctx, disk.GetID())
	if errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	return rest.Encode(disk), err
}

func (s diskStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	disk, err := s.client.GetDiskWithVMs(ctx, req.Values.String("id"))
	if err != nil {
		return nil, err
	}
	if disk.LunStorage != nil {
		return rest.Encode(disk), nil
	}
	// After a snapshot the engine reports every disk as sparse cow. That must not cause a replacement.
	if req.Values.Known("format") {
		disk.Format = new(api.DiskFormat(req.Values.String("format")))
	}
	if req.Values.Known("sparse") {
		disk.Sparse = new(req.Values.Bool("sparse"))
	}
	if domain := req.Values.String("storage_domain_id"); slices.Contains(engine.DiskDomainIDs(disk), domain) {
		disk.StorageDomains = engine.DomainList(domain)
	}
	document := rest.Encode(disk)
	document.Set(actualSizeField, document.Get(sizeField))
	if req.Type.Fields.Get("size").Mode != attr.Computed {
		document.Set(sizeField, reportedSize(req.Values, disk.GetProvisionedSize()))
	}
	return document, nil
}

func (s diskStore) Update(ctx context.Context, req *generic.Request) error {
	id := req.Values.String("id")
	change := engine.BodyOf(req)
	// The engine accepts a new domain in a PUT but ignores it. The move comes first, because it
	// resets the disk profile and is quicker before the disk grows.
	if change.Has("storage_domains") {
		if err := s.client.MoveDisk(ctx, id, req.Values.String("storage_domain_id")); err != nil {
			return err
		}
		change.Delete("storage_domains")
	}
	if len(change) == 0 {
		return nil
	}
	_, err := s.client.EditDisk(ctx, id, rest.Decode[*api.Disk](change))
	return err
}

func (s diskStore) Delete(ctx context.Context, req *generic.Request) error {
	id := req.Values.String("id")
	// The engine deletes a disk even if it is attached to stopped VMs, so check for those here.
	users, err := s.client.OtherDiskUsers(ctx, id, "")
	switch {
	case err != nil:
		return err
	case users.Hidden:
		return errors.New("it is attached to a VM that the engine does not name to this login, " +
			"so it was not deleted; detach it first")
	case len(users.VMIDs) > 1 && !req.Values.Bool("shareable"):
		return fmt.Errorf("it is not shareable and yet the VMs %s have it, as during a backup, "+
			"so it was not deleted; try again when the backup has ended", strings.Join(users.VMIDs, " and "))
	}
	for _, vmID := range users.VMIDs {
		if effect.Check(ctx, effect.Detach, vmID) != nil {
			return fmt.Errorf("VM %s has the disk and would lose it, but %w", vmID, effect.ErrNotPlanned)
		}
	}
	return s.client.DeleteDisk(ctx, id)
}
