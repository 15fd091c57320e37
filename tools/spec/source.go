package main

import (
	"compress/gzip"
	"context"
	"io"
	"os"
)

func readSource(_ context.Context, o options, _ func(string) string) ([]byte, error) {
	file, err := os.Open(o.from)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}
