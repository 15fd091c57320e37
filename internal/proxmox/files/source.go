package files

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/proxmox/engine"
)

func isURL(location string) bool {
	location = strings.ToLower(strings.TrimSpace(location))
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

func rawContent(values tfvalue.Object) string {
	data := values.String("source_raw.data")
	return data + strings.Repeat(" ", max(0, int(values.Int("source_raw.resize"))-len(data)))
}

// sourceAt returns the source at a path or a URL, as the machine that runs OpenTofu reads it.
func sourceAt(c *engine.Client, location string) image.Source {
	source := image.Source{Path: location}
	if isURL(location) {
		source = image.Source{URL: location}
	}
	if c != nil {
		source.Getenv = c.Getenv
		source.TempDir = c.TempDir()
	}
	return source
}

// uploadSource returns the source that a source_file block describes.
func uploadSource(c *engine.Client, values tfvalue.Object) image.Source {
	source := sourceAt(c, values.String("source_file.path"))
	source.Unpack = values.String("content_type") == importContent
	source.Checksum, _ = image.ParseChecksum(values.String("source_file.checksum")) // It has been validated.
	source.TLS.Insecure = values.Bool("source_file.insecure")
	if name := values.String("source_file.min_tls"); name != "" {
		source.TLS.MinVersion, _ = engine.TLSVersion(name) // The schema allows only valid versions.
	}
	return source
}

// openSource reads and verifies the content for the volume with this id. The caller must close it.
func openSource(ctx context.Context, source image.Source, id string) (*image.File, error) {
	file, err := image.Open(ctx, source)
	if errors.Is(err, image.ErrTempDir) {
		err = fmt.Errorf("%w, or set the provider's tmp_dir", err)
	}
	if err != nil {
		return nil, err
	}
	if err := checkContent(file, source, id); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return file, nil
}

// checkContent fails for a file that the cluster would store, although it cannot be what the id says.
func checkContent(file *image.File, source image.Source, id string) error {
	_, content, _ := engine.SplitVolume(id)
	// A file that is stored as it is, under its own extension, is left for the cluster to judge.
	isAsPublished := file.Size() == file.SourceSize && path.Ext(source.Name()) == path.Ext(id)
	if content == importContent && !isAsPublished {
		return checkFormat(file, id)
	}
	if _, err := file.Inspect(); content != "snippets" && source.URL != "" && errors.Is(err, image.ErrWebPage) {
		return err
	}
	return nil
}

// upload sends a file through the API.
func (s fileStore) upload(ctx context.Context, values tfvalue.Object, file *image.File) error {
	storage, content, name := engine.SplitVolume(values.String("id"))
	_, err := s.client.Upload(ctx, engine.Upload{
		Node: values.String("node_name"), Storage: storage, Content: content, Name: name, Size: file.Size(), Body: file,
	})
	return err
}
