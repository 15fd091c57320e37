package disk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/image"
	"github.com/virtform/virtform/internal/ovirt/engine"
)

// Origin names the attributes with which a resource says where its image comes from.
type Origin struct{ URL, File, Checksum string }

var diskOrigin = Origin{URL: "url", File: "source_file", Checksum: "checksum"}

// IsSet reports whether the values name an image, even if it is not known yet.
func (o Origin) IsSet(values tfvalue.Object) bool { return !values.Null(o.URL) || !values.Null(o.File) }

// Validate checks the attributes that are known.
func (o Origin) Validate(config tfvalue.Object, diags *diag.Diagnostics) {
	invalid := func(name, detail string) {
		root, _, _ := strings.Cut(name, ".")
		diags.AddAttributeError(path.Root(root), "Invalid "+name, detail)
	}
	if config.Known(o.URL) && config.Known(o.File) {
		invalid(o.URL, fmt.Sprintf("Set only one of %s and %s.", o.URL, o.File))
	}
	if err := image.CheckURL(config.String(o.URL)); config.Known(o.URL) && err != nil {
		invalid(o.URL, fmt.Sprintf("Check %s: %v. For a local file, set %s.", o.URL, err, o.File))
	}
	if image.CheckURL(config.String(o.File)) == nil {
		invalid(o.File, fmt.Sprintf("This is a URL. Set %s instead.", o.URL))
	}
	if _, err := image.ParseChecksum(config.String(o.Checksum)); err != nil {
		invalid(o.Checksum, fmt.Sprintf("Check %s: %v.", o.Checksum, err))
	}
}

// ChecksumOf returns the declared checksum, which is zero while it is unknown.
func (o Origin) ChecksumOf(values tfvalue.Object) image.Checksum {
	checksum, _ := image.ParseChecksum(values.String(o.Checksum)) // Validate has refused a malformed one.
	return checksum
}

// Changes returns the attributes that name another image than before, or may do so. Checksums decide if both
// sides have one, so that another mirror or a renewed token changes nothing.
func (o Origin) Changes(prior, planned tfvalue.Object) []string {
	if !o.IsSet(prior) || !o.IsSet(planned) {
		return nil
	}
	before, after := o.ChecksumOf(prior), o.ChecksumOf(planned)
	switch {
	case before.IsZero():
	case before == after:
		return nil
	case !after.IsZero() || planned.Unknown(o.Checksum):
		return []string{o.Checksum}
	}
	return slices.DeleteFunc([]string{o.URL, o.File}, func(name string) bool {
		return tfvalue.Equal(prior.Get(name), planned.Get(name))
	})
}

// Source returns the source that the values describe.
func (o Origin) Source(c *engine.Client, values tfvalue.Object) image.Source {
	var source image.Source
	if c != nil {
		source = c.Downloads
	}
	source.URL = values.String(o.URL)
	source.Path = values.String(o.File)
	source.Checksum = o.ChecksumOf(values)
	source.Unpack = true
	return source
}

// attribute returns the name of the attribute that holds the image's location.
func (o Origin) attribute(values tfvalue.Object) string {
	if values.Null(o.URL) {
		return o.File
	}
	return o.URL
}

// Image is a verified raw or qcow2 image.
type Image struct {
	*image.File
	image.Info
}

// Open reads the image and checks that it can fill a disk. The caller must close it.
func (o Origin) Open(ctx context.Context, c *engine.Client, values tfvalue.Object) (Image, error) {
	source := o.Source(c, values)
	file, err := image.Open(ctx, source)
	if err != nil {
		return Image{}, fmt.Errorf("%s: %w", o.attribute(values), err)
	}
	info, err := file.Inspect()
	if err == nil && info.Format != image.Raw && info.Format != image.QCOW2 {
		err = fmt.Errorf("it is a %s file; unpack or convert it to a raw or qcow2 image first", info.Format)
	}
	if err != nil {
		file.Close()
		return Image{}, fmt.Errorf("%s: %s: %w", o.attribute(values), source, err)
	}
	return Image{file, info}, nil
}
