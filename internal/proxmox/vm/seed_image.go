package vm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/virtform/virtform/internal/guest"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/wire"
)

// inspectSeed looks for the image, since the engine lets one in use be deleted.
func inspectSeed(ctx context.Context, m *driver.Machine, have *driver.Guest) error {
	image, _ := ownSeed(have)
	if image == "" {
		return nil
	}
	_, found, err := m.Client.Volume(ctx, m.Node, string(image))
	if err == nil && !found {
		have.Missing = []string{string(image)}
	}
	warnLocalUnderHA(ctx, m, image)
	return err
}

// warnLocalUnderHA is silent where the login may not see enough to tell.
func warnLocalUnderHA(ctx context.Context, m *driver.Machine, image volume) {
	managed, _ := m.Client.SharedList(ctx, engine.At("/cluster/ha/resources"), nil)
	if !slices.ContainsFunc(managed, func(o wire.Object) bool { return o.String("sid") == fmt.Sprintf("vm:%d", m.ID) }) {
		return
	}
	if shared, err := isShared(ctx, m, image.storage()); err == nil && !shared {
		engine.Warn(ctx, fmt.Sprintf("%s is managed by HA, but its cloud-init image is on local storage %q", m.Name, image.storage()),
			"HA can neither move it nor start it on another node. Set initialization.iso_datastore_id to a shared storage.")
	}
}

func isShared(ctx context.Context, m *driver.Machine, storage string) (bool, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	return slices.ContainsFunc(storages, func(s engine.Storage) bool { return s.ID == storage && s.Shared }), err
}

// Destroyed implements [driver.Overlay]. The engine leaves ISO images behind.
func (overlay) Destroyed(ctx context.Context, m *driver.Machine, have *driver.Guest) error {
	images := []volume{lastSeed(m)}
	if have != nil {
		attached, _ := ownSeed(have)
		images = append(images, attached)
	}
	for _, image := range slices.Compact(images) {
		if image == "" {
			continue
		}
		if err := m.Client.DeleteVolume(ctx, m.Node, string(image)); err != nil {
			return err
		}
	}
	return nil
}

// lastSeed gives the image that the VM was last known to have, or "".
func lastSeed(m *driver.Machine) volume {
	applied, _ := ownSeed(layout().NewGuest(m.ID, m.Record.Applied))
	return cmp.Or(volume(m.Values.String("initialization.iso_file_id")), applied)
}

// LeftBehind implements [driver.Litterer].
func (overlay) LeftBehind(m *driver.Machine) []guest.Notice {
	image := lastSeed(m)
	if image == "" {
		return nil
	}
	return []guest.Notice{{
		Summary: m.Name + " was deleted without its cloud-init image",
		Detail:  fmt.Sprintf("Proxmox VE keeps ISO images, and a refresh deletes nothing. Delete %s on node %q if it is still there.", image, m.Node),
	}}
}

// seedStorage gives the storage for the VM's image on its node.
func seedStorage(ctx context.Context, m *driver.Machine) (string, error) {
	storages, err := m.Client.Storages(ctx, m.Node)
	if err != nil {
		return "", err
	}
	chosen := m.Values.String("initialization.iso_datastore_id")
	storages = slices.DeleteFunc(storages, func(s engine.Storage) bool { return !s.Active || !s.Takes("iso") || chosen != "" && s.ID != chosen })
	switch {
	case len(storages) > 0:
		return storages[max(0, slices.IndexFunc(storages, func(s engine.Storage) bool { return s.Shared }))].ID, nil
	case chosen != "":
		return "", fmt.Errorf("initialization.iso_datastore_id is %q, and this login sees no such storage for ISO images on node %q", chosen, m.Node)
	}
	return "", fmt.Errorf("the cloud-init image needs a storage for ISO images, and this login sees none on node %q. "+
		"It needs Datastore.Audit, Datastore.AllocateTemplate and Datastore.Allocate on one", m.Node)
}

func insertSeed(ctx context.Context, m *driver.Machine, want driver.Want, slot string) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	storage, err := seedStorage(ctx, m)
	if err != nil {
		return err
	}
	contents := seed{have, want}
	data, err := contents.image()
	if err != nil {
		return err
	}
	var image string
	err = m.Limits.Write.Bound(ctx, func(ctx context.Context) (err error) {
		image, err = m.Client.Upload(ctx, engine.Upload{
			Node: m.Node, Storage: storage, Content: "iso", Name: contents.instanceID() + ".iso", Size: int64(len(data)), Body: bytes.NewReader(data),
		})
		return err
	})
	if err != nil {
		return err
	}
	if err = swapMedium(ctx, m, slot, image+",media=cdrom"); err != nil {
		discardUnattached(ctx, m, volume(image))
	}
	return err
}

// discardUnattached deletes an image that did not reach its drive, since nothing
// would remember it. The failure that led here matters more than one of its own.
func discardUnattached(ctx context.Context, m *driver.Machine, image volume) {
	ctx, cancel := driver.Afterwards(ctx)
	defer cancel()
	if have, err := m.Have(ctx); err == nil {
		if attached, _ := ownSeed(have); attached != image {
			_ = m.Client.DeleteVolume(ctx, m.Node, string(image))
		}
	}
}

// swapMedium puts another medium into a drive, and deletes the seed image that it held.
func swapMedium(ctx context.Context, m *driver.Machine, slot, drive string) error {
	have, err := m.Have(ctx)
	if err != nil {
		return err
	}
	if !have.Has(slot) {
		have = have.Live() // the drive's removal is queued
	}
	old, _ := ownSeed(have)
	if err := m.Write(ctx, &driver.Edit{Key: slot, Set: driver.Props{driver.Whole: drive}}); err != nil {
		return err
	}
	if old == "" || volumeIn(have, slot) != old || drive == string(old)+",media=cdrom" {
		return nil
	}
	return m.Client.DeleteVolume(ctx, m.Node, string(old))
}
