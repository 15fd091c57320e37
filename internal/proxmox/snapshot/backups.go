package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/driver"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// backups is the store of the data source backups.
type backups struct {
	generic.Store
	client *engine.Client
}

// place is a storage on a node.
type place struct{ node, storage string }

// List fails if a storage cannot be listed, because an older backup would otherwise pass for the newest.
func (b backups) List(ctx context.Context, req *generic.Request) ([]wire.Object, error) {
	pattern, err := regexp.Compile(req.Values.String("notes_regex"))
	if err = cmp.Or(err, driver.CheckNodeName(ctx, b.client, req.Values)); err != nil {
		return nil, err
	}
	places, err := b.places(ctx, req)
	if err != nil {
		return nil, err
	}
	query := api.GetNodeStorageContentParams{Content: new("backup")}
	if req.Values.Known("vm_id") {
		query.Vmid = new(req.Values.Int("vm_id"))
	}
	var docs []wire.Object
	for _, at := range places {
		listed, err := engine.SharedList(ctx, b.client, api.GetNodeStorageContent(at.node, at.storage, query))
		if err != nil {
			return nil, fmt.Errorf("%w. Set node_name and datastore_id to list only the others", err)
		}
		if len(listed) == 0 {
			b.warnIfHidden(ctx, req, at.storage)
		}
		for _, item := range listed {
			if pattern.MatchString(item.GetNotes()) {
				docs = append(docs, backupDocument(at, item))
			}
		}
	}
	slices.SortFunc(docs, func(a, b wire.Object) int {
		return cmp.Or(cmp.Compare(b.Int("created_at"), a.Int("created_at")),
			cmp.Compare(a.String("id"), b.String("id")), cmp.Compare(a.String("node_name"), b.String("node_name")))
	})
	return docs, nil
}

func backupDocument(at place, item *api.GetNodeStorageContentItem) wire.Object {
	return wire.Object{
		"id": item.GetVolid(), "node_name": at.node, "datastore_id": at.storage, "vm_id": item.GetVmid(),
		"guest_type": item.Extra.String("subtype"), "created_at": item.GetCtime(), "file_size": item.GetSize(),
		"file_format": item.GetFormat(), "notes": item.GetNotes(), "protected": item.GetProtected(),
	}
}

// places returns the storages to list. A shared storage is listed on one node only.
func (b backups) places(ctx context.Context, req *generic.Request) ([]place, error) {
	nodes, err := b.client.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(nodes, func(a, b engine.Node) int { return cmp.Compare(a.Name, b.Name) })
	wantedNode, wantedStorage := req.Values.String("node_name"), req.Values.String("datastore_id")
	var places []place
	for _, node := range nodes {
		if wantedNode != "" && node.Name != wantedNode {
			continue
		}
		storages, err := b.client.Storages(ctx, node.Name)
		if errors.Is(err, engine.ErrNodeDown) && wantedNode == "" {
			req.Diagnostics.AddWarning(fmt.Sprintf("The backups on node %q are missing from the list", node.Name), err.Error())
		} else if err != nil {
			return nil, err
		}
		for _, storage := range storages {
			seen := storage.Shared && slices.ContainsFunc(places, func(p place) bool { return p.storage == storage.ID })
			if storage.Enabled && storage.Accepts("backup") && !seen && cmp.Or(wantedStorage, storage.ID) == storage.ID {
				places = append(places, place{node.Name, storage.ID})
			}
		}
	}
	if len(places) == 0 && wantedStorage != "" {
		return nil, fmt.Errorf("this login sees no storage %q that holds backups; check datastore_id", wantedStorage)
	}
	return places, nil
}

// warnIfHidden explains an empty listing, which is all that a login without the right privileges gets.
func (b backups) warnIfHidden(ctx context.Context, req *generic.Request, storage string) {
	if b.client.Require(ctx, "/storage/"+storage, "Datastore.Allocate") == nil {
		return
	}
	guests := "/vms"
	if req.Values.Known("vm_id") {
		guests += "/" + req.Values.String("vm_id")
	}
	err := errors.Join(b.client.Require(ctx, "/storage/"+storage, "Datastore.AllocateSpace"),
		b.client.Require(ctx, guests, "VM.Backup"))
	if errors.Is(err, engine.ErrPermission) {
		summary := fmt.Sprintf("Storage %q may hold backups that this login cannot see", storage)
		req.Diagnostics.AddWarning(summary, err.Error())
	}
}
