package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSourceBytes bounds a description, packed or not. Real ones have about 4 MiB.
const maxSourceBytes = 64 << 20

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxSourceBytes>>20)
	gzipMagic   = []byte{0x1f, 0x8b}
)

// readSource returns the description as UTF-8 text.
func (j job) readSource(ctx context.Context) ([]byte, error) {
	var data []byte
	var err error
	if strings.Contains(j.from, "://") {
		data, err = j.download(ctx)
	} else {
		data, err = readFile(j.from)
	}
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, gzipMagic) {
		if data, err = gunzip(data); err != nil {
			return nil, err
		}
	}
	// Windows editors and shells add a byte order mark, or save as UTF-16.
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty")
	}
	return data, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readBounded(file)
}

func gunzip(packed []byte) ([]byte, error) {
	var data []byte
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = readBounded(reader)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("its gzip data is truncated or damaged (%w); fetch it again", err)
	}
	return data, err
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSourceBytes+1))
	if len(data) > maxSourceBytes {
		return nil, errTooLarge
	}
	return data, err
}
