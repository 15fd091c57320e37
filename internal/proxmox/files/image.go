package files

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// imageEnding is the extension that a node appends to the name of an image.
const imageEnding = ".tar"

func planImage(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	completeImage(plan)
	plannedFile{
		name: plan.Planned.String("file_name"), content: "vztmpl",
		overwriteAttribute: "overwrite_unmanaged", sizeAttribute: "size",
	}.plan(ctx, c, plan)
}

// completeImage fills in the file's name and id. OpenTofu plans again during the apply, when every value is known.
func completeImage(plan *generic.Planning) {
	planned := plan.Planned
	planned["outdated"] = tfvalue.Bool(false)
	if plan.Prior != nil {
		if plan.Prior.Bool("outdated") && planned.Bool("overwrite") {
			markUnknown(plan, "size")
		}
		return
	}
	if plan.Config.Null("file_name") && planned.Known("reference") {
		planned["file_name"] = tfvalue.String(engine.StoredName(planned.String("reference")) + imageEnding)
	}
	if planned.Known("file_name") && planned.Known("datastore_id") {
		name := engine.StoredName(planned.String("file_name"))
		planned["id"] = tfvalue.String(planned.String("datastore_id") + ":vztmpl/" + name)
	}
}

// imageStore is the store of proxmox_oci_image. A node pulls the container image from a registry.
type imageStore struct{ fileStore }

func (s imageStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	ctx, err := s.findBeforeCreate(ctx, req)
	switch {
	case errors.Is(err, generic.ErrNotFound):
		return nil, s.pull(ctx, req)
	case err != nil:
		return nil, err
	case !req.Values.Bool("overwrite_unmanaged"):
		return nil, errUnmanaged(req, "overwrite_unmanaged")
	}
	return nil, s.UpdateUnchanged(ctx, req)
}

// UpdateUnchanged pulls the image again if the plan says so. It deletes the old file first, because a node
// cannot overwrite a file.
func (s imageStore) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	if !req.Values.Unknown("size") {
		return nil
	}
	if err := s.deleteToOverwrite(ctx, req); err != nil {
		return err
	}
	return s.pull(ctx, req)
}

func (s imageStore) pull(ctx context.Context, req *generic.Request) error {
	return s.runDownload(ctx, req, rest.Encode(api.PostNodeStorageOciRegistryPullParams{
		Reference: new(req.Values.String("reference")),
		Filename:  new(strings.TrimSuffix(req.Values.String("file_name"), imageEnding)),
	}))
}

func (s imageStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	volume, err := s.find(ctx, req)
	if err != nil {
		return nil, err
	}
	prior := req.Values
	_, _, name := engine.SplitVolume(volume.ID)
	canPull := prior.Bool("overwrite") && prior.Known("reference") // An imported image may have none.
	resized := canPull && prior.Known("size") && prior.Int("size") != volume.Size
	return wire.Object{
		"id": volume.ID, "filename": cmp.Or(prior.String("file_name"), name), "size": volume.Size,
		"outdated": prior.Bool("outdated") || resized,
	}, nil
}
