package image

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrTempDir means that the temporary file could not be written.
var ErrTempDir = errors.New("cannot write a temporary file")

var zeros [bufferSize]byte

// spool copies content to a temporary file.
func spool(ctx context.Context, content io.Reader, dir string) (*File, error) {
	temp, err := os.CreateTemp(dir, "virtform-image-")
	if err != nil {
		return nil, tempDirError(err)
	}
	// Where an open file can be removed, even a killed run leaves nothing behind.
	file := &File{file: temp, temporary: os.Remove(temp.Name()) != nil}
	size, err := copySparsely(ctx, temp, content)
	if err != nil {
		file.Close()
		return nil, err
	}
	file.SectionReader = io.NewSectionReader(temp, 0, size)
	return file, nil
}

// copySparsely leaves holes for blocks of zeros, which are most of a raw image.
func copySparsely(ctx context.Context, to *os.File, content io.Reader) (size int64, err error) {
	buffer := make([]byte, bufferSize)
	for ctx.Err() == nil {
		n, readErr := fill(buffer, content)
		if !bytes.Equal(buffer[:n], zeros[:n]) {
			if _, err := to.WriteAt(buffer[:n], size); err != nil {
				return 0, tempDirError(err)
			}
		}
		size += int64(n)
		if readErr == io.EOF { //nolint:errorlint // Only a bare EOF is the regular end of a stream.
			return size, tempDirError(to.Truncate(size))
		}
		if readErr != nil {
			return 0, readErr
		}
	}
	return 0, context.Cause(ctx)
}

// fill differs from [io.ReadFull] in that a short last block cannot be mistaken for a truncated archive.
func fill(buffer []byte, content io.Reader) (n int, err error) {
	for n < len(buffer) && err == nil {
		var read int
		read, err = content.Read(buffer[n:])
		n += read
	}
	return n, err
}

func tempDirError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w. The temporary folder needs room for the unpacked image; "+
		"free some, or set TMPDIR to another folder", ErrTempDir, err)
}
