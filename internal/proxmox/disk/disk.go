// Package disk manages disks that belong to no guest, and so outlive any VM that
// they are attached to.
package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"
	attribute "github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/tfvalue"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/wire"
)

const gibibyte = 1 << 30

// namePrefix starts the volume name of every standalone disk.
var namePrefix = fmt.Sprintf("vm-%d-", engine.DiskOwner)

// Overlays gives that of the resource.
func Overlays() generic.Overlays[*engine.Client] {
	return generic.Overlays[*engine.Client]{"disk": {
		Store: func(c *engine.Client, plain generic.Store) generic.Store { return store{plain, c} },
		Plan:  planDisk, Import: importDisk,
	}}
}

func planDisk(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	prior, planned := plan.Prior, plan.Planned
	if prior == nil || !plan.Changed() {
		return
	}
	if !tfvalue.Equal(planned["node_name"], prior["node_name"]) {
		// Every node reaches a disk on shared storage.
		storage, err := storageOf(ctx, c, prior)
		if err != nil {
			plan.Diagnostics.AddError("Cannot tell whether the disk's storage is shared", err.Error())
			return
		}
		if !storage.Shared {
			plan.Replace = append(plan.Replace, "node_name")
		}
	}
	switch {
	case len(plan.Replace) > 0:
		plan.Diagnostics.AddWarning(fmt.Sprintf("Disk %s is replaced by an empty one", prior.String("id")),
			fmt.Sprintf("Its data is lost, because %s changed.", strings.Join(plan.Replace, " and ")))
	case planned.Known("size") && planned.Int("size") < prior.Int("size"):
		plan.Diagnostics.AddAttributeError(attribute.Root("size"), "Disk cannot shrink", fmt.Sprintf(
			"Disk %s has %d GiB and the configuration asks for %d. Set %[2]d or more, or add a new disk.", prior.String("id"), prior.Int("size"), planned.Int("size")))
	}
}

func importDisk(_ context.Context, _ *engine.Client, id string) (tfvalue.Object, error) {
	node, volume, _ := strings.Cut(id, "/")
	storage, _, name := engine.SplitVolume(volume)
	if node == "" || !strings.HasPrefix(path.Base(name), namePrefix) {
		return nil, fmt.Errorf(`the id must have the form <node_name>/<volume id>, as in "pve/local-lvm:%sdata"; `+
			"a volume that is named after a guest is deleted with that guest, and cannot stand alone", namePrefix)
	}
	return tfvalue.Object{"id": tfvalue.String(volume), "node_name": tfvalue.String(node), "datastore_id": tfvalue.String(storage)}, nil
}

func storageOf(ctx context.Context, c *engine.Client, values tfvalue.Object) (engine.Storage, error) {
	if c == nil {
		return engine.Storage{}, generic.ErrUnconfigured
	}
	node, id := values.String("node_name"), values.String("datastore_id")
	storages, err := c.Storages(ctx, node)
	if at := slices.IndexFunc(storages, func(s engine.Storage) bool { return s.ID == id }); at >= 0 {
		return storages[at], nil
	}
	return engine.Storage{}, cmp.Or(err, fmt.Errorf("node %q has no storage %q, or this login lacks Datastore.AllocateSpace on /storage/%[2]s", node, id))
}

type store struct {
	generic.Store
	client *engine.Client
}

// keepsFiles lists the types of storage on which a disk is a file with an ending.
var keepsFiles = []string{"btrfs", "cifs", "dir", "glusterfs", "nfs"}

func (s store) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	values := req.Values
	if free, err := s.client.IDFree(ctx, engine.DiskOwner); !free {
		return nil, cmp.Or(err, fmt.Errorf("a guest has the id %d, and deleting it would delete every standalone disk; give it another id", engine.DiskOwner))
	}
	storage, err := storageOf(ctx, s.client, values)
	if err != nil {
		return nil, err
	}
	format := cmp.Or(values.String("file_format"), "raw")
	name, folder := namePrefix+cmp.Or(values.String("name"), "disk-"+uuid.NewString()[:8]), ""
	if slices.Contains(keepsFiles, storage.Type) {
		name, folder = name+"."+format, fmt.Sprintf("%d/", engine.DiskOwner)
	}
	values["id"] = tfvalue.String(storage.ID + ":" + folder + name)
	if _, err := s.Read(ctx, req); !errors.Is(err, generic.ErrNotFound) {
		return nil, cmp.Or(err, fmt.Errorf("it exists already; import it with the id %q, or choose another name", values.String("node_name")+"/"+values.String("id")))
	}
	at, _ := engine.PathOf(req.Type.List, req)
	_, err = s.client.Write(transport.Repeatable(ctx), http.MethodPost, at, wire.Object{
		"vmid": engine.DiskOwner, "filename": name, "format": format, "size": fmt.Sprintf("%dG", values.Int("size")),
	})
	if errors.Is(err, engine.ErrExists) {
		return nil, nil // it was not there before, so a try whose answer was lost made it
	}
	return nil, err
}

func (s store) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	volume, found, err := s.client.Volume(ctx, req.Values.String("node_name"), req.Values.String("id"))
	if !found {
		// A listing leaves out the disks that the caller may not see.
		return nil, cmp.Or(err, s.client.Require(ctx, "/storage/"+req.Values.String("datastore_id"), "Datastore.Allocate"), generic.ErrNotFound)
	}
	_, _, inStorage := engine.SplitVolume(volume.ID)
	actual := volume.Size / gibibyte
	return wire.Object{
		"id": volume.ID, "path_in_datastore": inStorage, "file_format": volume.Format, "actual_size": actual,
		"name": strings.TrimSuffix(strings.TrimPrefix(path.Base(inStorage), namePrefix), "."+volume.Format),
		// The size is a minimum: a disk that someone grew is accepted.
		"size": min(actual, cmp.Or(req.Values.Int("size"), actual)),
	}, nil
}

// Update grows the disk, which the API can do only through a VM that has it.
func (s store) Update(ctx context.Context, req *generic.Request) error {
	if !req.Body.Has("size") {
		return nil
	}
	uses, err := s.attachments(ctx, req.Values)
	if err != nil {
		return err
	}
	if len(uses) == 0 {
		return errors.New("the API can grow a disk only while a VM has it; attach it first, then raise size")
	}
	_, err = s.client.Write(transport.Repeatable(engine.WithWarnings(ctx, req.Diagnostics)), http.MethodPut, uses[0].at("/resize"),
		wire.Object{"disk": uses[0].slot, "size": fmt.Sprintf("%dG", req.Values.Int("size"))})
	return err
}

// Delete detaches the disk first: core destroys it before it updates a VM that
// had it, and the cluster would delete it under a running guest.
func (s store) Delete(ctx context.Context, req *generic.Request) error {
	ctx = engine.WithWarnings(ctx, req.Diagnostics)
	uses, err := s.attachments(ctx, req.Values)
	if err != nil {
		return err
	}
	for _, use := range uses {
		if err := use.detach(ctx, s.client); err != nil {
			return err
		}
	}
	return s.client.DeleteVolume(ctx, req.Values.String("node_name"), req.Values.String("id"))
}
