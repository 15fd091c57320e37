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
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

func validateDownload(config tfvalue.Object, diags *diag.Diagnostics) {
	if config.Null("checksum") && config.Known("checksum_algorithm") {
		addInvalid(diags, "checksum", errors.New("set checksum and checksum_algorithm together"))
	}
	// A node judges the checksum itself, if it is told the algorithm.
	isOursToRead := config.Null("checksum_algorithm") || isUnpackedHere(config)
	if _, err := downloadChecksum(config); err != nil && isOursToRead {
		addInvalid(diags, "checksum", fmt.Errorf("check checksum and checksum_algorithm: %w", err))
	}
	if !config.Known("content_type") {
		return
	}
	content, algorithm := config.String("content_type"), config.String("decompression_algorithm")
	if algorithm != "" && content != "iso" && (content != importContent || algorithm == "lzo") {
		addInvalid(diags, "decompression_algorithm",
			errors.New(`only "iso" and "import" content is decompressed, and lzo only for "iso"`))
	}
	if err := checkDownloadName(config, config.String("file_name")); config.Known("file_name") && err != nil {
		addInvalid(diags, "file_name", err)
	}
}

// downloadChecksum reads checksum, which must agree with checksum_algorithm if that is set.
func downloadChecksum(values tfvalue.Object) (image.Checksum, error) {
	checksum, err := image.ParseChecksum(values.String("checksum"))
	named := values.String("checksum_algorithm")
	if named != "" && !checksum.IsZero() && named != checksum.Algorithm {
		return image.Checksum{}, fmt.Errorf("it has the digits of %s, not of %s", checksum.Algorithm, named)
	}
	return checksum, err
}

func checkDownloadName(values tfvalue.Object, name string) error {
	if values.String("content_type") == importContent {
		isDecided := values.Known("url") && !values.Unknown("decompression_algorithm")
		if isDecided && image.UnpackedName(name) != name && !isUnpackedHere(values) {
			return fmt.Errorf("%q is compressed, which url does not show; set decompression_algorithm", name)
		}
		return checkImportable(name)
	}
	return checkName(values.String("content_type"), name)
}

// unpackedName removes the extension of the compression, if the file is going to be decompressed.
func unpackedName(values tfvalue.Object, name string) string {
	switch {
	case isUnpackedHere(values):
		return image.UnpackedName(name)
	case values.Known("decompression_algorithm"):
		return strings.TrimSuffix(name, "."+values.String("decompression_algorithm"))
	}
	return name
}

// nameDownload sets id, and file_name if that is not set, for a file that is published under this name.
func nameDownload(ctx context.Context, c *engine.Client, values tfvalue.Object, name string) error {
	if values.String("content_type") == importContent {
		stored, err := importName(ctx, downloadSource(c, values), name, "")
		if err != nil && (isUnpackedHere(values) || !values.Known("url")) {
			return err
		}
		// The node may reach a server that this machine cannot, and it refuses a qcow2 file that is none.
		name = cmp.Or(stored, name+"."+string(image.QCOW2))
	}
	if !values.Known("file_name") {
		values["file_name"] = tfvalue.String(name)
	}
	if values.Known("datastore_id") {
		values["id"] = tfvalue.String(volumeID(values, name))
	}
	return nil
}

func planDownload(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	completeDownload(ctx, c, plan)
	plannedFile{
		name: plan.Planned.String("file_name"), content: plan.Planned.String("content_type"),
		overwriteAttribute: "overwrite_unmanaged", sizeAttribute: "size",
	}.plan(ctx, c, plan)
}

// completeDownload fills in the computed attributes of the plan.
func completeDownload(ctx context.Context, c *engine.Client, plan *generic.Planning) {
	planned := plan.Planned
	if plan.Prior != nil {
		if plan.Prior.Bool("outdated") && planned.Bool("overwrite") {
			markUnknown(plan, "size", "source_size")
			planned["outdated"] = tfvalue.Bool(false)
		}
		return
	}
	planned["outdated"] = tfvalue.Bool(false)
	name := planned.String("file_name")
	if plan.Config.Null("file_name") && !planned.Unknown("decompression_algorithm") {
		name = unpackedName(planned, nameInURL(planned.String("url")))
	}
	// If the URL has no valid file name, or its server does not respond, the apply tries again.
	if planned.Known("content_type") && checkDownloadName(planned, name) == nil {
		if err := nameDownload(ctx, c, planned, name); err != nil && planned.Known("url") {
			warnOfUnknownFormat(plan, "url", err)
		}
	}
}

// downloadStore is the store of proxmox_download_file. A node downloads the file from its URL, unless it
// cannot unpack it.
type downloadStore struct{ fileStore }

// urlMetadata is what a URL's server says about its file.
type urlMetadata = api.GetNodeQueryUrlMetadataResult

// sizeOf returns the size of the file, if the server reported one.
func sizeOf(metadata *urlMetadata) (size int64, known bool) {
	return metadata.GetSize(), metadata != nil && metadata.Size != nil
}

// queryMetadata asks the URL's server for the file's name and size, from the machine that downloads it.
func (d downloadStore) queryMetadata(ctx context.Context, values tfvalue.Object) (*urlMetadata, error) {
	if isUnpackedHere(values) {
		size, err := downloadSource(d.client, values).Probe(ctx, http.MethodHead)
		if size == 0 {
			return nil, err
		}
		return &urlMetadata{Size: &size}, nil
	}
	params := api.GetNodeQueryUrlMetadataParams{
		Url: new(strings.TrimSpace(values.String("url"))), VerifyCertificates: new(values.Bool("verify")),
	}
	return engine.Do(ctx, d.client, api.GetNodeQueryUrlMetadata(values.String("node_name"), params))
}

func (d downloadStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	values := req.Values
	// A server that does not support HEAD may still serve the file, so the error is not fatal.
	metadata, err := d.queryMetadata(ctx, values)
	if !values.Known("id") {
		name := unpackedName(values, cmp.Or(metadata.GetFilename(), nameInURL(values.String("url"))))
		name = cmp.Or(values.String("file_name"), name)
		if nameErr := checkDownloadName(values, name); nameErr != nil {
			return nil, errors.Join(nameErr, err)
		}
		if err := nameDownload(ctx, d.client, values, name); err != nil {
			return nil, fmt.Errorf("url: %w", err)
		}
	}
	ctx, err = d.findBeforeCreate(ctx, req)
	switch {
	case errors.Is(err, generic.ErrNotFound):
	case err != nil:
		return nil, err
	case values.Bool("overwrite_unmanaged"):
		if err := d.prepareOverwrite(ctx, req); err != nil {
			return nil, err
		}
	default:
		return nil, errUnmanaged(req, "overwrite_unmanaged")
	}
	if isUnpackedHere(values) {
		return d.unpackAndUpload(ctx, req)
	}
	return nil, d.download(ctx, req, metadata)
}

// prepareOverwrite deletes the old file before a node's download. An upload overwrites it.
func (d downloadStore) prepareOverwrite(ctx context.Context, req *generic.Request) error {
	if isUnpackedHere(req.Values) {
		return effect.Check(ctx, effect.Overwrite, req.Values.String("id"))
	}
	return d.deleteToOverwrite(ctx, req)
}

// Update downloads the file again if the plan says so. Other changes affect only the provider, and need no request.
func (d downloadStore) Update(ctx context.Context, req *generic.Request) error {
	if !req.Values.Unknown("size") {
		return nil
	}
	if isUnpackedHere(req.Values) {
		err := d.prepareOverwrite(ctx, req)
		if err == nil {
			_, err = d.unpackAndUpload(ctx, req)
		}
		return err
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
	_, _, params["filename"] = engine.SplitVolume(req.Values.String("id"))
	params["url"] = strings.TrimSpace(req.Values.String("url"))
	if checksum, err := downloadChecksum(req.Values); !checksum.IsZero() {
		params["checksum"] = checksum.Hex
		params["checksum-algorithm"] = checksum.Algorithm
	} else if err == nil && !params.Has("checksum-algorithm") {
		delete(params, "checksum") // An empty one checks nothing, as everywhere else.
	}
	if err := d.runDownload(ctx, req, params); err != nil {
		return err
	}
	// Some servers label every file as HTML, so this is no error.
	isHTML := metadata != nil && metadata.Mimetype != nil && *metadata.Mimetype == "text/html"
	if isHTML && req.Values.String("checksum") == "" {
		req.Diagnostics.AddWarning(fmt.Sprintf("File %s may be a web page", req.Values.String("id")),
			"Its server says that it is HTML, so url may lead to a login or a list of files. Set checksum to be sure.")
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
	ctx = generic.WithWarnings(ctx, req.Diagnostics)
	path, _ := engine.PathOf(req.Type.Create, req)
	began := time.Now()
	task, err := s.client.Start(transport.Repeatable(ctx), http.MethodPost, path, params)
	if err != nil {
		return err
	}
	// The limit starts once the task is known, because only then can it be aborted.
	limit := time.Duration(req.Values.Int("upload_timeout")) * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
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
	if !prior.Known("url") || prior.String("checksum") != "" {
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
	case prior.Known("decompression_algorithm") || isUnpackedHere(prior):
		doc["source_size"] = size
	default:
		doc["source_size"] = doc.Int("size")
	}
	return size != doc.Int("source_size")
}
