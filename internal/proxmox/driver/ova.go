package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// OVAOf returns the OVA that holds an image such as "local:import/x.ova/disk.vmdk", or "".
func OVAOf(image string) string {
	if stem, _, inside := strings.Cut(image, ".ova/"); inside {
		return stem + ".ova"
	}
	return ""
}

// WorkingStorage returns a storage on which the node can unpack a disk of an OVA. It prefers the OVA's own.
func (m *Machine) WorkingStorage(ctx context.Context, node, image string) (string, error) {
	storages, err := m.Client.Storages(ctx, node)
	if err != nil {
		return "", err
	}
	storages = slices.DeleteFunc(storages, func(s engine.Storage) bool {
		return !s.StoresFiles() || !s.Enabled || !s.Active || !s.Accepts("images")
	})
	if len(storages) == 0 {
		return "", fmt.Errorf("%w on node %q. Allow the content images on %q, or on another storage of files, "+
			"and grant Datastore.AllocateSpace on it", ErrNoWorkingStorage, node, StorageOf(image))
	}
	own := slices.IndexFunc(storages, func(s engine.Storage) bool { return s.ID == StorageOf(image) })
	return storages[max(0, own)].ID, nil
}

// ErrNoWorkingStorage means that a node has nowhere to unpack an OVA.
var ErrNoWorkingStorage = errors.New("a disk of an OVA is unpacked on a storage of files that takes disk images, " +
	"and this login sees none")

// addWorkingStorage adds the storage for unpacking to a request whose edits import a disk from an OVA.
func (m *Machine) addWorkingStorage(ctx context.Context, params wire.Object, edits []*Edit) (err error) {
	for _, edit := range edits {
		if image := edit.Set["import-from"]; OVAOf(image) != "" && params.Has(edit.Key) {
			params["import-working-storage"], err = m.WorkingStorage(ctx, m.Node, image)
			break
		}
	}
	return err
}
