package fleet

import (
	"context"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/ovirt/schemas"
)

// Owned returns the disks and the storage connections that another resource manages.
func (f *Fleet) Owned(
	ctx context.Context, definition *generic.Definition, _ generic.FindFunc,
) (map[string]string, error) {
	switch definition {
	case schemas.DiskResource:
		return f.ownedDisks(ctx)
	case schemas.StorageConnectionResource:
		return f.ownedConnections(ctx)
	}
	return nil, nil
}

// ownedDisks leaves shareable disks and direct LUNs to ovirt_disk, because a VM only attaches those.
func (f *Fleet) ownedDisks(ctx context.Context) (map[string]string, error) {
	attached, err := f.Client.List(ctx, api.ListDisks(api.ListDisksParams{Search: new("number_of_vms>0")}).Call)
	if err != nil {
		return nil, err
	}
	owned := map[string]string{}
	for _, disk := range attached {
		if !disk.Bool("shareable") && disk.String("storage_type") != "lun" {
			owned[disk.String("id")] = "they are part of a VM"
		}
	}
	for id := range f.templates {
		attachments, err := engine.List(ctx, f.Client, api.ListTemplateDiskAttachments(id))
		if engine.IgnoreNotFound(err) != nil {
			return nil, err
		}
		for _, attachment := range attachments {
			owned[attachment.GetDisk().GetID()] = "they are part of a template"
		}
	}
	return owned, nil
}

func (f *Fleet) ownedConnections(ctx context.Context) (map[string]string, error) {
	domains, err := engine.List(ctx, f.Client, api.ListStorageDomains())
	if err != nil {
		return nil, err
	}
	owned := map[string]string{}
	for _, domain := range domains {
		connections, err := f.Client.List(ctx, api.ListStorageDomainStorageConnections(domain.GetID()).Call)
		if engine.IgnoreNotFound(err) != nil {
			return nil, err
		}
		for _, connection := range connections {
			owned[connection.String("id")] = "they are part of a storage domain"
		}
	}
	return owned, nil
}
