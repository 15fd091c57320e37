package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/virtform/virtform/internal/attr"
	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

func validateDownload(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Null("checksum") != config.Null("checksum_algorithm") {
		addInvalid(diags, "checksum", errors.New("set checksum and checksum_algorithm together"))
	}
	isNotISO := config.Known("content_type") && config.String("content_type") != "iso"
	if config.Known("decompression_algorithm") && isNotISO {
		addInvalid(diags, "decompression_algorithm",
			errors.New(`a node decompresses only "iso" content; use that type, or an uncompressed file`))
	}
	if config.Known("file_name") && config.Known("content_type") {
		if err := checkName(config.String("content_type"), config.String("file_name")); err != nil {
			addInvalid(diags, "file_name", err)
		}
	}
}

// unpackedName removes the extension of the compression, if the node is going to decompress the file.
func unpackedName(values tfvalue.Object, name string) string {
	if values.Known("decompression_algorithm") {
		return strings.TrimSuffix(name, "."+values.String("decompression_algorithm"))
	}
	return name
}

func planDownload(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	completeDownload(plan)
	plannedFile{
		name: plan.Planned.String("file_name"), content: plan.Planned.String("content_type"),
		overwriteAttribute: "overwrite_unmanaged", sizeAttribute: "size",
	}.plan(ctx, c, plan)
}

// completeDownload fills in the computed attributes of the plan.
func completeDownload(plan *generic.Planning) {
	planned := plan.Planned
	if plan.Prior != nil {
		if plan.Prior.Bool("outdated") && planned.Bool("overwrite") {
			markUnknown(plan, "size", "source_size")
			planned["outdated"] = tfvalue.Bool(false)
		}
		return
	}
	planned["outdated"] = tfvalue.Bool(false)
	// If the URL has no valid file name, the apply asks its server for one.
	name := unpackedName(planned, nameInURL(planned.String("url")))
	nameIsKnown := planned.Known("content_type") && !planned.Unknown("decompression_algorithm")
	if plan.Config.Null("file_name") && nameIsKnown && checkName(planned.String("content_type"), name) == nil {
		planned["file_name"] = tfvalue.String(name)
	}
	if planned.Known("file_name") && planned.Known("content_type") && planned.Known("datastore_id") {
		planned["id"] = tfvalue.String(volumeID(planned, planned.String("file_name")))
	}
}

// downloadStore is the store of proxmox_download_file. A node downloads the file from its URL.
type downloadStore struct{ fileStore }

// urlMetadata is what a URL's server says about its file.
type urlMetadata = api.GetNodeQueryUrlMetadataResult

// sizeOf returns the size of the file, if the server reported one.
func sizeOf(metadata *urlMetadata) (size int64, known bool) {
	return metadata.GetSize(), metadata != nil && metadata.Size != nil
}

// queryMetadata has the node ask the URL's server for the file's name and size.
func (d downloadStore) queryMetadata(ctx context.Context, values tfvalue.Object) (*urlMetadata, error) {
	params := api.GetNodeQueryUrlMetadataParams{
		Url: new(values.String("url")), VerifyCertificates: new(values.Bool("verify")),
	}
	return engine.Do(ctx, d.client, api.GetNodeQueryUrlMetadata(values.String("node_name"), params))
}

func (d downloadStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	values := req.Values
	// A server that does not support HEAD may still serve the file, so the error is not fatal.
	metadata, err := d.queryMetadata(ctx, values)
	if !values.Known("file_name") {
		name := unpackedName(values, cmp.Or(metadata.GetFilename(), nameInURL(values.String("url"))))
		if nameErr := checkName(values.String("content_type"), name); nameErr != nil {
			return nil, errors.Join(nameErr, err)
		}
		values["file_name"] = tfvalue.String(name)
	}
	values["id"] = tfvalue.String(volumeID(values, values.String("file_name")))
	_, err = d.find(ctx, req)
	switch {
	case errors.Is(err, generic.ErrNotFound):
	case err != nil:
		return nil, err
	case values.Bool("overwrite_unmanaged"):
		if err := d.deleteToOverwrite(ctx, req); err != nil {
			return nil, err
		}
	default:
		return nil, errUnmanaged(req, "overwrite_unmanaged")
	}
	return nil, d.download(ctx, req, metadata)
}

// Update downloads the file again if the plan says so. Other changes affect only the provider, and need no request.
func (d downloadStore) Update(ctx context.Context, req *generic.Request) error {
	if !req.Values.Unknown("size") {
		return nil
	}
	// The node cannot overwrite a file, so the old one must be deleted first. It is kept if the new one is
	// unreachable.
	metadata, err := d.queryMetadata(ctx, req.Values)
	if err != nil && req.Prior.Known("source_size") {
		return err
	}
	if err := d.deleteToOverwrite(ctx, req); err != nil {
		return err
	}
	return d.download(ctx, req, metadata)
}

func (d downloadStore) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	return d.Update(ctx, req)
}

func (d downloadStore) download(ctx context.Context, req *generic.Request, metadata *urlMetadata) error {
	params, err := req.Type.Fields.Where(func(f attr.Field) bool { return !f.Path }).Encode(req.Values)
	if err != nil {
		return err
	}
	params["filename"] = engine.StoredName(req.Values.String("file_name"))
	if err := d.runDownload(ctx, req, params); err != nil {
		return err
	}
	var sourceSize wire.Value
	if size, known := sizeOf(metadata); known {
		sourceSize = wire.Of(size)
	}
	req.Values["source_size"] = req.Type.Fields.Get("source_size").DecodeValue(sourceSize)
	return nil
}

// runDownload runs the task in which a node downloads a file, and aborts it after upload_timeout.
func (s fileStore) runDownload(ctx context.Context, req *generic.Request, params wire.Object) error {
	limit := time.Duration(req.Values.Int("upload_timeout")) * time.Second
	ctx, cancel := context.WithTimeout(generic.WithWarnings(ctx, req.Diagnostics), limit)
	defer cancel()
	path, _ := engine.PathOf(req.Type.Create, req)
	began := time.Now()
	task, err := s.client.Start(transport.Repeatable(ctx), http.MethodPost, path, params)
	if err != nil {
		return err
	}
	switch err := s.client.Await(ctx, task); {
	case ctx.Err() != nil && err != nil:
		return errors.Join(fmt.Errorf("%w; upload_timeout allows %s", err, limit), s.client.Abort(ctx, task))
	case !errors.Is(err, engine.ErrExists):
		return err
	case task.RepeatsEarlier(ctx, began):
		return nil
	}
	return errUnmanaged(req, "overwrite_unmanaged")
}

func (d downloadStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	volume, err := d.find(ctx, req)
	if err != nil {
		return nil, err
	}
	prior := req.Values
	_, content, name := engine.SplitVolume(volume.ID)
	doc := wire.Object{
		"id": volume.ID, "content": content, "filename": cmp.Or(prior.String("file_name"), name), "size": volume.Size,
	}
	if prior.Known("source_size") {
		doc["source_size"] = prior.Int("source_size")
	}
	outdated := prior.Bool("outdated")
	// An imported file may have no URL, and then cannot be downloaded again.
	if !outdated && isRefresh(req) && prior.Bool("overwrite") && prior.Known("url") {
		resized := prior.Known("size") && prior.Int("size") != volume.Size
		outdated = resized || d.sourceChanged(ctx, req, doc)
	}
	doc["outdated"] = outdated
	return doc, nil
}

// sourceChanged reports whether the size at the URL differs from the size at the last download. If that size
// was not recorded, it is added to doc. A file with a checksum never counts as changed.
func (d downloadStore) sourceChanged(ctx context.Context, req *generic.Request, doc wire.Object) bool {
	prior := req.Values
	if !prior.Known("url") || prior.Known("checksum") {
		return false
	}
	metadata, err := d.queryMetadata(ctx, prior)
	if err != nil {
		req.Diagnostics.AddWarning(fmt.Sprintf("Cannot tell whether the source of %s has changed", prior.String("id")),
			fmt.Sprintf("The stored file is kept. Set overwrite = false to stop asking. %v", err))
	}
	size, known := sizeOf(metadata)
	switch {
	case !known:
		return false
	case doc.Has("source_size"):
	case prior.Known("decompression_algorithm"):
		doc["source_size"] = size
	default:
		doc["source_size"] = doc.Int("size")
	}
	return size != doc.Int("source_size")
}
