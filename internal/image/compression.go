package image

import (
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow limits the memory that a compressed file may ask for. It suffices for xz -9 and zstd --long.
const maxWindow = 128 << 20

var errWindow = fmt.Errorf("it was compressed with a window of more than %d MiB, which is the limit; "+
	"unpack it first, or compress it again with the default settings of xz or zstd", maxWindow>>20)

// compression is a format that [Open] unpacks.
type compression struct {
	name string
	// extensions end the names of such files, and signatures start their content.
	extensions, signatures []string
	open                   func(io.Reader) (io.Reader, error)
}

var compressions = []compression{
	{"gzip", []string{".gz", ".gzip"}, []string{"\x1f\x8b\x08"}, func(r io.Reader) (io.Reader, error) {
		return gzip.NewReader(r)
	}},
	{"bzip2", []string{".bz2"}, []string{"BZh"}, func(r io.Reader) (io.Reader, error) {
		return bzip2.NewReader(r), nil
	}},
	{"xz", []string{".xz"}, []string{"\xfd7zXZ\x00"}, openXZ},
	// pzstd starts with a skippable frame. A decoder without concurrency has nothing to close.
	{"zstd", []string{".zst", ".zstd"}, []string{"\x28\xb5\x2f\xfd", "P*M\x18"}, func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
	}},
}

// compressionOf returns the format of content with this start, or nil if it is not compressed.
func compressionOf(start []byte) *compression {
	for i, c := range compressions {
		if slices.ContainsFunc(c.signatures, func(s string) bool { return bytes.HasPrefix(start, []byte(s)) }) {
			return &compressions[i]
		}
	}
	return nil
}

// UnpackedName removes the extension of a compression from a file's name, if it has one.
func UnpackedName(name string) string {
	for _, c := range compressions {
		for _, extension := range c.extensions {
			if cut := len(name) - len(extension); cut > 0 && strings.EqualFold(name[cut:], extension) {
				return name[:cut]
			}
		}
	}
	return name
}

func (c *compression) unpack(ctx context.Context, packed io.Reader, dir string) (*File, error) {
	var file *File
	content, err := c.open(packed)
	if err == nil {
		file, err = spool(ctx, content, dir)
	}
	if err != nil && !errors.Is(err, ErrTempDir) && ctx.Err() == nil {
		err = c.explain(err)
	}
	return file, err
}

// explain rewords a decoder's error.
func (c *compression) explain(err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) ||
		errors.As(err, new(*lzma.ErrDictSize)) {
		return errWindow
	}
	return fmt.Errorf("cannot unpack it, as its %s data is truncated or damaged: %w", c.name, err)
}
