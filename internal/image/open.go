package image

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"
	"time"
)

const bufferSize = 256 << 10

// ErrChecksum means that the source is not the declared one.
var ErrChecksum = errors.New("the checksum does not match")

// File is verified content, ready to be uploaded.
type File struct {
	*io.SectionReader
	// SHA256 and SourceSize describe the source as it is published, before it is unpacked.
	SHA256     string
	SourceSize int64
	// Modified is the source's date, or zero.
	Modified time.Time

	file      *os.File
	temporary bool
}

// FromText returns a file that holds a text.
func FromText(text string) *File {
	size := int64(len(text))
	return &File{
		SectionReader: io.NewSectionReader(strings.NewReader(text), 0, size),
		SHA256:        fmt.Sprintf("%x", sha256.Sum256([]byte(text))),
		SourceSize:    size,
	}
}

// Close closes the file, and removes it if it is temporary.
func (f *File) Close() {
	if f.file == nil {
		return
	}
	_ = f.file.Close() // Nothing that was written is needed any more.
	if f.temporary {
		_ = os.Remove(f.file.Name())
	}
}

// Open reads the whole source, verifies it, and returns its content. The caller must close it.
func Open(ctx context.Context, s Source) (*File, error) {
	if s.URL != "" {
		return s.openURL(ctx)
	}
	local, err := OpenLocal(s.Path)
	if err != nil {
		return nil, err
	}
	file, err := s.read(ctx, io.NewSectionReader(local, 0, local.Size()), local)
	if file != local {
		local.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	file.Modified = local.Modified
	return file, nil
}

// read passes over the source once. It returns local, if that is not nil and needs no unpacking.
func (s Source) read(ctx context.Context, source io.Reader, local *File) (*File, error) {
	hashed := newHashingReader(ctx, source, s.Checksum)
	buffered := bufio.NewReaderSize(hashed, bufferSize)
	start, _ := buffered.Peek(sniffLength) // The hashing reader keeps any error.
	isPage := isWebPage(start)
	packing := compressionOf(start)

	file := local
	var err error
	switch {
	case s.Unpack && isPage:
		return nil, ErrWebPage
	case s.Unpack && packing != nil:
		file, err = packing.unpack(ctx, buffered, s.TempDir)
	case local == nil:
		file, err = spool(ctx, buffered, s.TempDir)
	}
	if errors.Is(err, ErrTempDir) || errors.Is(err, errWindow) {
		return nil, err
	}
	// A failed download or a wrong checksum explains a damaged archive better than the archive's own error.
	_, _ = buffered.WriteTo(io.Discard)
	if verifyErr := hashed.verify(); verifyErr != nil {
		err = verifyErr
	}
	if err != nil {
		if file != nil && file != local {
			file.Close()
		}
		return nil, err
	}
	file.SHA256 = hex.EncodeToString(hashed.sha256.Sum(nil))
	file.SourceSize = hashed.size
	return file, nil
}

// hashingReader hashes what is read through it. It stops at the first error, or when its context ends.
type hashingReader struct {
	ctx             context.Context
	source          io.Reader
	want            Checksum
	sha256, checked hash.Hash
	size            int64
	err             error
}

func newHashingReader(ctx context.Context, source io.Reader, want Checksum) *hashingReader {
	r := &hashingReader{ctx: ctx, source: source, want: want, sha256: sha256.New()}
	r.checked = r.sha256
	if !want.IsZero() && want.Algorithm != "sha256" {
		r.checked = algorithms[want.Algorithm]()
	}
	return r
}

func (r *hashingReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		r.err = context.Cause(r.ctx)
	}
	if r.err != nil {
		return 0, r.err
	}
	n, r.err = r.source.Read(p)
	r.size += int64(n)
	r.sha256.Write(p[:n])
	if r.checked != r.sha256 {
		r.checked.Write(p[:n])
	}
	return n, r.err
}

func (r *hashingReader) verify() error {
	if r.err != io.EOF { //nolint:errorlint // Only a bare EOF is the regular end of a stream.
		return r.err
	}
	got := Checksum{r.want.Algorithm, hex.EncodeToString(r.checked.Sum(nil))}
	if !r.want.IsZero() && got != r.want {
		return fmt.Errorf("%w: its %d bytes have %s, but %s was expected. "+
			"Give the checksum of the file as it is published, before it is unpacked", ErrChecksum, r.size, got, r.want)
	}
	return nil
}
