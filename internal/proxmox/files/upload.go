package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/proxmox/api"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/proxmox/nodessh"
	"github.com/virtform/virtform/internal/proxmox/property"
	"github.com/virtform/virtform/internal/transport/wire"
)

const (
	// digestTag is the prefix of a file_tag that holds the content's digest.
	digestTag = "sha256:"
	// quickToHash is the size up to which a refresh hashes a local file even if its date has not changed.
	quickToHash = 16 << 20
)

// uploadStore is the store of proxmox_file. It uploads through the API where possible, and over SSH otherwise.
type uploadStore struct{ fileStore }

func (u uploadStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	if req.Values.Unknown("id") {
		if err := nameUpload(ctx, u.client, req.Values, nil); err != nil {
			return nil, fmt.Errorf("source_file.path: %w", err)
		}
	}
	ctx, err := u.findBeforeCreate(ctx, req)
	switch {
	case errors.Is(err, generic.ErrNotFound):
	case err != nil:
		return nil, err
	case !req.Values.Bool("overwrite"):
		return nil, errUnmanaged(req, "overwrite")
	default:
		if err := effect.Check(ctx, effect.Overwrite, req.Values.String("id")); err != nil {
			return nil, err
		}
		req.Diagnostics.AddWarning(fmt.Sprintf("File %s existed, and is overwritten", req.Values.String("id")),
			"It now belongs to this resource, and is deleted with it. Set overwrite = false to refuse instead.")
	}
	err = u.write(ctx, req)
	if errors.Is(err, nodessh.ErrMode) {
		return wire.Object{}, err // The file is stored, so it is kept in state.
	}
	return nil, err
}

func (u uploadStore) UpdateUnchanged(ctx context.Context, req *generic.Request) error {
	return u.Update(ctx, req)
}

// Update writes the file if the plan says so.
func (u uploadStore) Update(ctx context.Context, req *generic.Request) error {
	if !req.Values.Unknown("file_size") {
		return nil
	}
	if err := effect.Check(ctx, effect.Overwrite, req.Values.String("id")); err != nil {
		return err
	}
	return u.write(ctx, req)
}

func (u uploadStore) write(ctx context.Context, req *generic.Request) error {
	values := req.Values
	limit := time.Duration(values.Int("timeout_upload")) * time.Second
	ctx, cancel := context.WithTimeout(generic.WithWarnings(ctx, req.Diagnostics), limit)
	defer cancel()
	content, err := u.open(ctx, values)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := u.send(ctx, values, content); err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; timeout_upload allows %s", err, limit)
	} else if err != nil {
		return err
	}
	values["file_tag"] = tfvalue.String(digestTag + content.SHA256)
	if content.SourceSize != content.Size() {
		values["source_size"] = tfvalue.Int(content.SourceSize)
	}
	if !content.Modified.IsZero() {
		values["file_modification_date"] = tfvalue.String(dateOf(content.Modified))
	}
	return nil
}

func (u uploadStore) open(ctx context.Context, values tfvalue.Object) (*image.File, error) {
	if values.Object("source_raw") != nil {
		return image.FromText(rawContent(values)), nil
	}
	file, err := openSource(ctx, uploadSource(u.client, values), values.String("id"))
	if errors.Is(err, image.ErrChecksum) {
		return nil, fmt.Errorf("source_file.checksum: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("source_file.path: %w", err)
	}
	return file, nil
}

func dateOf(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func (u uploadStore) send(ctx context.Context, values tfvalue.Object, content *image.File) error {
	node := values.String("node_name")
	storage, contentType, name := engine.SplitVolume(values.String("id"))
	if _, byAPI := apiContent[contentType]; byAPI {
		return u.upload(ctx, values, content)
	}
	folder, err := u.folderOf(ctx, storage, contentType)
	if err != nil {
		return err
	}
	mode, _ := strconv.ParseUint(values.String("file_mode"), 8, 32) // 0 when omitted
	return u.client.WriteOnNode(ctx, node, nodessh.File{
		Path: path.Join(folder, name), Content: content.SectionReader, Mode: fs.FileMode(mode),
		SFTP: values.String("upload_mode") == "sftp",
	})
}

// folderOf returns the folder on the nodes in which a storage keeps a content type.
func (u uploadStore) folderOf(ctx context.Context, storage, content string) (string, error) {
	storages, err := engine.SharedList(ctx, u.client, api.GetStorage().Raw())
	if err != nil {
		return "", err
	}
	var config wire.Object
	if i := slices.IndexFunc(storages, func(s wire.Object) bool { return s.String("storage") == storage }); i >= 0 {
		config = storages[i]
	}
	if !config.Has("path") || !slices.Contains(property.SplitList(config.String("content")), content) {
		return "", fmt.Errorf("storage %q does not take %s content; "+
			"add that to its content types, or choose another datastore_id", storage, content)
	}
	folders, err := property.Format{}.Parse(config.String("content-dirs"))
	usual := map[string]string{"backup": "dump", "snippets": "snippets"}[content]
	return path.Join(config.String("path"), cmp.Or(folders.String(content), usual)), err
}

func (u uploadStore) Read(ctx context.Context, req *generic.Request) (wire.Object, error) {
	volume, err := u.find(ctx, req)
	if err != nil {
		return nil, err
	}
	prior := req.Values
	_, content, name := engine.SplitVolume(volume.ID)
	doc := wire.Object{"id": volume.ID, "content_type": content, "file_name": name, "file_size": volume.Size}
	for _, name := range []string{"file_tag", "file_modification_date"} {
		if prior.Known(name) {
			doc[name] = prior.String(name)
		}
	}
	if prior.Known("source_size") {
		doc["source_size"] = prior.Int("source_size")
	}
	if prior.Object("source_raw") != nil {
		doc["file_modification_date"] = dateOf(volume.Changed)
	}
	doc["outdated"] = prior.Bool("outdated") || isRefresh(req) && u.outdated(ctx, prior, doc)
	return doc, nil
}

// outdated reports whether the stored file differs from its source. The API cannot read a stored file, so its
// size and date are compared instead.
func (u uploadStore) outdated(ctx context.Context, prior tfvalue.Object, doc wire.Object) bool {
	size := doc.Int("file_size")
	location := prior.String("source_file.path")
	switch date := prior.String("file_modification_date"); {
	case prior.Object("source_raw") != nil:
		return size != int64(len(rawContent(prior))) || date != "" && date != doc.String("file_modification_date")
	case location == "":
		return false
	case prior.Int("file_size") != 0 && prior.Int("file_size") != size:
		return true
	case prior.String("source_file.checksum") != "":
		return false // The checksum fixes the content, whatever the source has now.
	case !prior.Known("source_size") && isPackedImport(prior.String("content_type"), location):
		return false // After an import, nothing tells what size the source had.
	case !isURL(location):
		return localChanged(ctx, location, doc)
	}
	// After an error the stored file is kept, as it is when a local source is gone.
	remote, _ := uploadSource(u.client, prior).Probe(ctx, http.MethodHead)
	return remote > 0 && remote != sourceSize(doc)
}

// sourceSize returns the size that the source had when the file was stored.
func sourceSize(doc wire.Object) int64 { return cmp.Or(doc.Int("source_size"), doc.Int("file_size")) }

// localChanged reports whether a local file differs from the digest in doc. If no digest was recorded, it adds
// one. A new date alone, as after a fresh checkout, is not a change.
func localChanged(ctx context.Context, location string, doc wire.Object) bool {
	info, err := os.Stat(location)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() != sourceSize(doc) {
		return true
	}
	if info.Size() > quickToHash && dateOf(info.ModTime()) == doc.String("file_modification_date") {
		return false
	}
	local, err := image.Open(ctx, image.Source{Path: location})
	if err != nil {
		return false
	}
	local.Close()
	if !strings.HasPrefix(doc.String("file_tag"), digestTag) {
		doc["file_tag"] = digestTag + local.SHA256
	}
	return doc.String("file_tag") != digestTag+local.SHA256
}
