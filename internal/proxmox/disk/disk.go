// Package disk manages standalone disks. They belong to no guest, so they outlive any VM that they are
// attached to. They are moved through a temporary VM, which holder.go explains.
package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

const gibibyte = 1 << 30

// namePrefix is the start of the volume name of every standalone disk.
var namePrefix = fmt.Sprintf("vm-%d-", engine.DiskOwner)

// Overlays returns the overlay of the resource.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"disk": {
		Store:          func(c *engine.Client, plain generic.Store) generic.Store { return store{plain, c} },
		Plan:           planDisk,
		Import:         importDisk,
		DestroyEffects: destroyEffects,
		DestroyWarning: destroyWarning,
	}}
}

func importDisk(_ context.Context, _ *engine.Client, id string) (tfvalue.Object, error) {
	node, volume, _ := strings.Cut(id, "/")
	storage, _, name := engine.SplitVolume(volume)
	if node == "" || !strings.HasPrefix(path.Base(name), namePrefix) {
		return nil, fmt.Errorf(`the id must have the form <node_name>/<volume id>, as in "pve/local-lvm:%sdata"; `+
			"a volume that is named after a guest is deleted with that guest, and cannot stand alone", namePrefix)
	}
	return tfvalue.Object{
		"id": tfvalue.String(volume), "node_name": tfvalue.String(node), "datastore_id": tfvalue.String(storage),
	}, nil
}

// location says where a volume is. For a shared storage, node is any node that can reach it.
type location struct{ node, volume string }

func locationOf(values tfvalue.Object) location {
	return location{cmp.Or(values.String("actual_node_name"), values.String("node_name")), values.String("id")}
}

func (p location) storage() string {
	storage, _, _ := engine.SplitVolume(p.volume)
	return storage
}

// findStorage returns a storage that is enabled on a node. Found is false if the node has no such storage.
func findStorage(ctx context.Context, c *engine.Client, node, id string) (_ engine.Storage, found bool, _ error) {
	storages, err := c.Storages(ctx, node)
	index := slices.IndexFunc(storages, func(s engine.Storage) bool { return s.ID == id && s.Enabled })
	if index < 0 {
		return engine.Storage{}, false, err
	}
	return storages[index], true, nil
}

func requireStorage(ctx context.Context, c *engine.Client, node, id string) (engine.Storage, error) {
	storage, found, err := findStorage(ctx, c, node, id)
	if err == nil && !found {
		err = fmt.Errorf("node %q has no storage %q, or this login lacks Datastore.AllocateSpace on /storage/%[2]s",
			node, id)
	}
	return storage, err
}

// checkFormat fails for a format that the storage is known not to hold.
func checkFormat(storage engine.Storage, format string) error {
	rawOnly := slices.Contains([]string{"btrfs", "lvm", "lvmthin", "rbd", "zfs", "zfspool"}, storage.Type)
	if rawOnly && format != "" && format != "raw" {
		return fmt.Errorf(`storage %q holds only raw disks; set file_format = "raw", or choose another datastore_id`,
			storage.ID)
	}
	return nil
}

type store struct {
	generic.Store
	client *engine.Client
}

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	values := req.Values
	node := values.String("node_name")
	if err := s.checkOwnerID(ctx); err != nil {
		return nil, err
	}
	storage, err := requireStorage(ctx, s.client, node, values.String("datastore_id"))
	format := cmp.Or(values.String("file_format"), "raw")
	if err = cmp.Or(err, checkFormat(storage, format)); err != nil {
		return nil, err
	}
	name := namePrefix + cmp.Or(values.String("name"), "disk-"+uuid.NewString()[:8])
	folder := ""
	if storage.StoresFiles() {
		name += "." + format
		folder = fmt.Sprintf("%d/", engine.DiskOwner)
	}
	target := location{node, storage.ID + ":" + folder + name}
	importAdvice := fmt.Sprintf("import it with the id %q, or choose another name", node+"/"+target.volume)
	if _, found, err := s.client.Volume(ctx, node, target.volume); found || err != nil {
		return nil, cmp.Or(err, errors.New("it exists already; "+importAdvice))
	}
	allocate := api.PostNodeStorageContent(node, storage.ID, api.PostNodeStorageContentParams{
		Vmid:     new(engine.DiskOwner),
		Filename: new(name),
		Format:   new(format),
		Size:     new(fmt.Sprintf("%dG", values.Int("size"))),
	})
	// Sending the request again is harmless, since it names the same volume.
	err = s.client.Run(ctx, allocate.Call)
	lost := errors.Is(err, engine.ErrResponseLost)
	if lost {
		cleanupCtx, cancel := cleanupContext(ctx)
		defer cancel()
		if err = s.client.Run(transport.Repeatable(cleanupCtx), allocate.Call); err != nil {
			// Each type of storage reports a taken name differently, so the listing is checked instead.
			if _, found, _ := s.client.Volume(cleanupCtx, node, target.volume); found {
				err = engine.ErrExists
			}
		}
	}
	switch {
	case errors.Is(err, engine.ErrExists) && lost && !values.Known("name"):
		// The random name proves that the first request made it.
	case errors.Is(err, engine.ErrExists):
		return nil, errors.New("a volume of that name has appeared, and nothing proves that this run made it; " +
			importAdvice)
	case err != nil && lost:
		return nil, fmt.Errorf("%w. If the volume was made all the same, %s", err, importAdvice)
	case err != nil:
		return nil, err
	}
	target.writeTo(values, time.Now())
	return nil, nil
}

// checkOwnerID fails if a guest other than a holder has the id that owns standalone disks.
func (s store) checkOwnerID(ctx context.Context) error {
	if free, err := s.client.IDFree(ctx, engine.DiskOwner); free || err != nil {
		return err
	}
	// This waits for a holder that another disk's move is just creating.
	unlock, err := s.client.Lock(ctx, holderLock)
	if err != nil {
		return err
	}
	defer unlock()
	_, err = idleHolder(ctx, s.client)
	return err
}

// writeTo stores in the planned values where the volume is now, and since when.
func (p location) writeTo(values tfvalue.Object, since time.Time) {
	values["id"] = tfvalue.String(p.volume)
	values["actual_node_name"] = tfvalue.String(p.node)
	if !values.Known("tracked_since") {
		values["tracked_since"] = tfvalue.String(formatTime(since))
	}
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	values := req.Values
	if req.Prior != nil && !values.Known("actual_node_name") {
		values = req.Prior // The update has not run yet.
	}
	found, err := s.observe(ctx, req, values)
	if err != nil {
		return nil, err
	}
	storage, _, inStorage := engine.SplitVolume(found.volume)
	// A volume that a container owns cannot be copied back. Reporting its real storage would plan a move that
	// fails in every apply.
	isOwningContainer := func(u engine.VolumeUse) bool {
		return u.Guest.Kind == engine.LXC && u.Guest.ID == found.listed.Owner
	}
	if slices.ContainsFunc(found.uses, isOwningContainer) {
		storage = values.String("datastore_id")
	}
	name := strings.TrimSuffix(strings.TrimPrefix(path.Base(inStorage), namePrefix), "."+found.listed.Format)
	actual := found.listed.Size / gibibyte
	attachments := []any{}
	for _, a := range found.attachments {
		attachments = append(attachments, map[string]any{"vm_id": a.guest, "interface": a.slot, "running": a.running})
	}
	leftovers := []any{}
	for _, id := range found.leftovers {
		leftovers = append(leftovers, id)
	}
	return wire.Object{
		"id":                found.volume,
		"storage":           storage,
		"path_in_datastore": inStorage,
		"actual_node_name":  found.node,
		"name":              cmp.Or(req.Values.String("name"), name),
		"file_format":       found.listed.Format,
		"owner_id":          found.listed.Owner,
		// The configured size is a minimum, so a disk that someone enlarged is not drift.
		"size":          min(actual, cmp.Or(values.Int("size"), actual)),
		"actual_size":   actual,
		"attachments":   attachments,
		"leftovers":     leftovers,
		"tracked_since": cmp.Or(values.String("tracked_since"), formatTime(time.Now())),
	}, nil
}
