package disk

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/effect"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/ovirt/engine"
	"github.com/virtform/virtform/internal/transport/rest"
	"github.com/virtform/virtform/internal/transport/wire"
)

const mebibyte = 1 << 20

// unsupportedSignatures holds the first bytes of file types that people mistake for raw images.
// Uploading such a file would succeed, but the disk would not boot.
var unsupportedSignatures = map[string]string{
	"\x1f\x8b\x08": "gzip", "\xfd7zXZ\x00": "xz", "\x28\xb5\x2f\xfd": "zstd", "BZh9": "bzip2", "PK\x03\x04": "zip",
	"KDMV": "VMDK", "vhdxfile": "VHDX",
}

// qcowHeader is the start of a qcow2 file.
type qcowHeader struct {
	Magic             [4]byte
	Version           uint32
	BackingFileOffset uint64
	BackingFileSize   uint32
	ClusterBits       uint32
	VirtualSize       uint64
}

// imageFile is an open source_file.
type imageFile struct {
	*os.File
	size, virtualSize int64
	qcow              bool
}

// openImage opens the source file and checks that it can fill a disk of the declared format.
func openImage(values tfvalue.Object) (imageFile, error) {
	file, err := os.Open(values.String("source_file"))
	if err != nil {
		return imageFile{}, fmt.Errorf("cannot read source_file: %w", err)
	}
	image := imageFile{File: file}
	err = image.inspect()
	if err == nil && image.qcow && values.String("format") == "raw" {
		err = errors.New(`is a qcow2 image; set format = "cow", or convert it with qemu-img`)
	}
	if err != nil {
		_ = file.Close()
		return imageFile{}, fmt.Errorf("source_file %s %w", file.Name(), err)
	}
	return image, nil
}

func (f *imageFile) inspect() error {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return errors.New("is empty or not a file")
	}
	f.size = info.Size()
	f.virtualSize = info.Size()
	var header qcowHeader
	start := make([]byte, binary.Size(header))
	if _, err := f.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot be read: %w", err)
	}
	for magic, kind := range unsupportedSignatures {
		if bytes.HasPrefix(start, []byte(magic)) {
			return fmt.Errorf("is a %s file; unpack or convert it to a raw or qcow2 image first", kind)
		}
	}
	_, _ = binary.Decode(start, binary.BigEndian, &header) // This cannot fail: start has the header's length.
	switch {
	case string(header.Magic[:]) != "QFI\xfb":
		return nil
	case header.BackingFileOffset != 0:
		return errors.New("depends on a backing file; flatten it with qemu-img convert")
	case header.VirtualSize == 0 || header.VirtualSize > math.MaxInt64/2:
		return errors.New("has a damaged qcow2 header")
	}
	f.qcow = true
	f.virtualSize = int64(header.VirtualSize)
	return nil
}

// checkReplacingImage checks the source file at plan time, so that a wrong path does not destroy the
// old disk. For a new disk the check waits until apply, because another resource may write the file.
func checkReplacingImage(_ context.Context, _ *engine.Client, plan *generic.Planning) {
	if len(plan.Replace) == 0 || !plan.Planned.Known("source_file") {
		return
	}
	image, err := openImage(plan.Planned)
	if err != nil {
		plan.Diagnostics.AddAttributeError(path.Root("source_file"), "Cannot upload the image", err.Error())
		return
	}
	_ = image.Close()
}

// imageStore fills a new disk from a local file.
type imageStore struct{ diskStore }

func (s imageStore) Create(ctx context.Context, req *generic.Request) (wire.Object, error) {
	image, err := openImage(req.Values)
	if err != nil {
		return nil, err
	}
	defer func() { _ = image.Close() }()

	body := rest.Decode[*api.Disk](req.Body)
	body.ProvisionedSize = new(roundUp(image.virtualSize))
	cow := req.Values.String("format") == "cow"
	if cow {
		preallocated := req.Values.Known("sparse") && !req.Values.Bool("sparse")
		body.InitialSize = new(image.initialSize(preallocated))
	}
	disk, err := s.create(ctx, body)
	if err != nil {
		return disk, err
	}
	id := disk.String("id")
	err = s.client.Upload(ctx, id, engine.Image{Data: image, Size: image.size, Raw: cow && !image.qcow})
	if err == nil {
		return disk, nil
	}
	ctx, cancel := engine.CleanupContext(effect.AllowOwn(ctx, id))
	defer cancel()
	if deleteErr := s.client.DeleteDisk(ctx, id); deleteErr != nil {
		return disk, fmt.Errorf("%w; the unfinished disk stays in state, since deleting it failed: %w", err, deleteErr)
	}
	return nil, err
}

// initialSize returns the space to allocate for a qcow2 volume, because block storage does not extend
// a volume during a transfer. The host adds 10% to a sparse volume for qcow2's own tables, and refuses
// a request that exceeds the virtual size by more than 10%.
func (f imageFile) initialSize(preallocated bool) int64 {
	capacity := roundUp(f.virtualSize)
	limit := (capacity + capacity/10) / mebibyte * mebibyte
	if preallocated {
		return limit
	}
	return min(roundUp(f.size), limit)
}

func roundUp(size int64) int64 { return (size + mebibyte - 1) / mebibyte * mebibyte }
