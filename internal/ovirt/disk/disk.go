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
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// diskStore waits for the background work that follows every write to a disk.
type diskStore struct {
	generic.Store
	client *engine.Client
}

func (s diskStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if req.Values.Known("lun_id") {
		req.Body.Set("lun_storage", lunStorage(req.Values))
	}
	return s.create(ctx, req.Body)
}

func (s diskStore) create(ctx context.Context, body wire.Object) (wire.Object, error) {
	ctx = engine.Track(ctx)
	disk, err := s.client.CreateDisk(ctx, body)
	if !body.Has("sparse") && body.String("format") == "raw" && engine.Says(err, "incompatible with the storage domain type") {
		// The engine's default is sparse, which a raw disk on block storage cannot be.
		body.Set("sparse", false)
		disk, err = s.client.CreateDisk(ctx, body)
	}
	if err != nil {
		return disk, err
	}
	if _, err = s.client.WaitDisk(ctx, disk.String("id")); errors.Is(err, engine.ErrNotFound) {
		return nil, err
	}
	return disk, err
}

func (s diskStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	disk, err := s.client.DiskWithVMs(ctx, req.Values.String("id"))
	if err != nil {
		return nil, err
	}
	if disk.Has("lun_storage") {
		return disk, nil
	}
	// A snapshot makes any disk read as sparse cow, which must not replace it.
	if req.Values.Known("format") {
		disk.Set("format", req.Values.String("format"))
	}
	if req.Values.Known("sparse") {
		disk.Set("sparse", req.Values.Bool("sparse"))
	}
	if domain := req.Values.String("storage_domain_id"); slices.Contains(engine.DiskDomains(disk), domain) {
		disk.Set("storage_domains", engine.OnDomain(domain))
	}
	disk.Set(actualSizeField, disk.Get(sizeField))
	if req.Type.Fields.Get("size").Mode != attr.Computed {
		disk.Set(sizeField, reportedSize(req.Values, disk.Int(sizeField)))
	}
	return disk, nil
}

func (s diskStore) Update(ctx context.Context, req *generic.Request) error {
	id, change := req.Values.String("id"), engine.BodyOf(req)
	// The engine takes another domain in a PUT and ignores it. A move comes
	// first, since it resets the disk profile and is quicker before growing.
	if change.Has("storage_domains") {
		if err := s.client.MoveDisk(ctx, id, req.Values.String("storage_domain_id")); err != nil {
			return err
		}
		change.Delete("storage_domains")
	}
	if len(change) == 0 {
		return nil
	}
	_, err := s.client.UpdateDisk(ctx, id, change)
	return err
}

func (s diskStore) Delete(ctx context.Context, req *generic.Request) error {
	id := req.Values.String("id")
	// The engine deletes a disk whichever stopped VMs have it.
	users, err := s.client.OtherDiskUsers(ctx, id, "")
	switch {
	case err != nil:
		return err
	case users.Hidden:
		return errors.New("it is attached to a VM that the engine does not name to this login, " +
			"so it was not deleted; detach it first")
	case len(users.VMIDs) > 1 && !req.Values.Bool("shareable"):
		return fmt.Errorf("it is not shareable and yet the VMs %s have it, as during a backup, so it was not deleted; "+
			"try again when the backup has ended", strings.Join(users.VMIDs, " and "))
	}
	for _, vmID := range users.VMIDs {
		if effect.Check(ctx, effect.Detach, vmID) != nil {
			return fmt.Errorf("VM %s has the disk and would lose it, but %w", vmID, effect.ErrNotPlanned)
		}
	}
	return s.client.DeleteDisk(ctx, id)
}
