package image

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
)

// sniffLength is how much of a file's start tells its format.
const sniffLength = 512

// Format is what a file holds.
type Format string

// The formats that an engine may take. Those of disks are also their files' extensions.
const (
	Raw   Format = "raw"
	QCOW2 Format = "qcow2"
	VMDK  Format = "vmdk"
	Tar   Format = "tar"
)

// signatures tell formats apart. Anything else would pass as a raw image, and give a disk that does not boot.
var signatures = []struct {
	format Format
	offset int
	magic  string
}{
	{QCOW2, 0, "QFI\xfb"}, {VMDK, 0, "KDMV"}, {Tar, 257, "ustar"},
	{"VHDX", 0, "vhdxfile"}, {"VHD", 0, "conectix"}, {"VDI", 64, "\x7f\x10\xda\xbe"},
	{"zip", 0, "PK\x03\x04"}, {"7z", 0, "7z\xbc\xaf\x27\x1c"}, {"lzo", 0, "\x89LZO"}, {"lz4", 0, "\x04\x22\x4d\x18"},
}

// ErrWebPage means that a server has sent a page in place of an image.
var ErrWebPage = errors.New("it is a web page (HTML or XML), not an image; " +
	"the address may lead to a login, an error page or a list of files")

func isWebPage(start []byte) bool {
	contentType := http.DetectContentType(bytes.TrimPrefix(start, []byte("\ufeff")))
	return strings.HasPrefix(contentType, "text/html") || strings.HasPrefix(contentType, "text/xml")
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

// Info describes an image.
type Info struct {
	Format Format
	// VirtualSize is the size that a guest sees, for a raw or qcow2 image.
	VirtualSize int64
}

func formatOf(start []byte) (Format, error) {
	if isWebPage(start) {
		return "", ErrWebPage
	}
	if packing := compressionOf(start); packing != nil {
		return Format(packing.name), nil
	}
	for _, s := range signatures {
		if len(start) > s.offset && bytes.HasPrefix(start[s.offset:], []byte(s.magic)) {
			return s.format, nil
		}
	}
	return Raw, nil
}

// Sniff returns the format of the unpacked content. It reads only the start of the source.
func Sniff(ctx context.Context, s Source) (Format, error) {
	var content io.Reader
	if s.URL != "" {
		var cancel context.CancelFunc
		ctx, cancel = withProbeTimeout(ctx)
		defer cancel()
		resp, err := s.request(ctx, http.MethodGet)
		if err != nil {
			return "", err
		}
		defer func() { _ = resp.Body.Close() }()
		content = resp.Body
	} else {
		local, err := OpenLocal(s.Path)
		if err != nil {
			return "", err
		}
		defer local.Close()
		content = local
	}
	format, err := sniff(content)
	if err != nil {
		return "", fmt.Errorf("%s: %w", s, cmp.Or(context.Cause(ctx), err))
	}
	return format, nil
}

func sniff(content io.Reader) (Format, error) {
	buffered := bufio.NewReader(content)
	start, err := buffered.Peek(sniffLength)
	if packing := compressionOf(start); packing != nil {
		if content, err = packing.open(buffered); err == nil {
			start, err = bufio.NewReader(content).Peek(sniffLength)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return "", packing.explain(err)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("it is truncated or damaged: %w", err)
	}
	return formatOf(start)
}

// Inspect finds out what the file holds. It fails for an image that no engine can use.
func (f *File) Inspect() (Info, error) {
	if f.Size() == 0 {
		return Info{}, errors.New("it is empty")
	}
	start := make([]byte, sniffLength)
	if _, err := f.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return Info{}, fmt.Errorf("it cannot be read: %w", err)
	}
	format, err := formatOf(start)
	info := Info{Format: format, VirtualSize: f.Size()}
	if info.Format != QCOW2 {
		return info, err
	}
	var header qcowHeader
	_, _ = binary.Decode(start, binary.BigEndian, &header) // This cannot fail: start is longer than the header.
	switch {
	case header.BackingFileOffset != 0:
		return Info{}, errors.New("it depends on a backing file; flatten it with qemu-img convert")
	case header.VirtualSize == 0 || header.VirtualSize > math.MaxInt64/2:
		return Info{}, errors.New("it has a damaged qcow2 header")
	}
	return Info{Format: QCOW2, VirtualSize: int64(header.VirtualSize)}, nil
}
