package files

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport/wire"
)

// The cluster takes the format of import content from its name, and does not unpack it. This file makes
// images as they are published fit those rules.

const importContent = "import"

// importExtensions holds the extension under which the cluster takes each format.
var importExtensions = map[image.Format]string{
	image.QCOW2: ".qcow2", image.Raw: ".raw", image.VMDK: ".vmdk", image.Tar: ".ova",
}

// hidesFormat reports whether a name is an image's, but does not tell which format it has.
func hidesFormat(name string) bool { return strings.EqualFold(path.Ext(name), ".img") }

// checkImportable fails unless [importName] can turn the name into one of import content.
func checkImportable(name string) error {
	if name = image.UnpackedName(name); hidesFormat(name) {
		return nil
	}
	return checkName(importContent, name)
}

// importName returns the name to store an image under. It reads the start of the source only for an .img
// that is not yet stored under storedID.
func importName(ctx context.Context, source image.Source, name, storedID string) (string, error) {
	if name = image.UnpackedName(name); !hidesFormat(name) {
		return name, nil
	}
	_, _, stored := engine.SplitVolume(storedID)
	if strings.TrimSuffix(stored, path.Ext(stored)) == engine.StoredName(name) {
		return stored, nil
	}
	format, err := image.Sniff(ctx, source)
	if err != nil {
		return "", err
	}
	extension, err := extensionOf(format)
	if err != nil {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	return name + extension, nil
}

func extensionOf(format image.Format) (string, error) {
	if importExtensions[format] == "" {
		return "", fmt.Errorf("it is a %s file; unpack or convert it to a raw or qcow2 image first", format)
	}
	return importExtensions[format], nil
}

// checkFormat fails unless the file is what the volume's name says. The cluster would take anything as raw.
func checkFormat(file *image.File, id string) error {
	info, err := file.Inspect()
	if err != nil {
		return err
	}
	extension, err := extensionOf(info.Format)
	if err == nil && extension != path.Ext(id) {
		err = fmt.Errorf("it is a %s file, which cannot be stored as %s; set a file_name that ends in %s",
			info.Format, id, extension)
	}
	return err
}

// isPackedImport reports whether import content comes from a file whose name says that it is compressed.
func isPackedImport(content, location string) bool {
	name := sourceAt(nil, location).Name()
	return content == importContent && image.UnpackedName(name) != name
}

// isUnpackedHere reports whether the provider downloads a file, because a node could not unpack it.
func isUnpackedHere(values tfvalue.Object) bool {
	content, algorithm := values.String("content_type"), values.String("decompression_algorithm")
	return algorithm == "xz" || algorithm != "" && content == importContent ||
		isPackedImport(content, values.String("url"))
}

func downloadSource(c *engine.Client, values tfvalue.Object) image.Source {
	source := sourceAt(c, values.String("url"))
	source.Unpack = true
	source.TLS.Insecure = values.Known("verify") && !values.Bool("verify")
	source.Checksum, _ = downloadChecksum(values) // It has been validated.
	return source
}

// unpackAndUpload stores a download through the machine that runs OpenTofu. It returns a response along with
// an error if the cluster may still finish the upload.
func (d downloadStore) unpackAndUpload(ctx context.Context, req *generic.Request) (wire.Object, error) {
	values := req.Values
	limit := time.Duration(values.Int("upload_timeout")) * time.Second
	withLimit := func(err error) error {
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%w; upload_timeout allows %s", err, limit)
		}
		return err
	}
	downloadCtx, cancelDownload := context.WithTimeout(ctx, limit)
	defer cancelDownload()
	file, err := openSource(downloadCtx, downloadSource(d.client, values), values.String("id"))
	if err != nil {
		return nil, fmt.Errorf("url: %w", withLimit(err))
	}
	defer file.Close()
	values["source_size"] = tfvalue.Int(file.SourceSize)

	ctx, cancel := context.WithTimeout(generic.WithWarnings(ctx, req.Diagnostics), limit)
	defer cancel()
	if err = d.upload(ctx, values, file); err != nil && ctx.Err() != nil {
		return wire.Object{}, withLimit(err)
	}
	return nil, err
}
