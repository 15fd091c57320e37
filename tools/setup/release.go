package main

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const (
	maxDownloadBytes = 256 << 20
	downloadTimeout  = 5 * time.Minute
)

// fromRelease unpacks the program from its makers' archive, once that matches
// their published checksum.
func (p program) fromRelease(ctx context.Context, prefix string) error {
	folder := p.releases + p.version + "/"
	sums, err := download(ctx, folder+p.name+"_"+p.version+"_SHA256SUMS")
	if err != nil {
		return err
	}
	archive, err := download(ctx, folder+p.archiveName())
	if err != nil {
		return err
	}
	if !bytes.Contains(sums, fmt.Appendf(nil, "%x  %s", sha256.Sum256(archive), p.archiveName())) {
		return fmt.Errorf("%s does not match its published checksum", p.archiveName())
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return fmt.Errorf("%s: %w", p.archiveName(), err)
	}
	executable, err := fs.ReadFile(files, p.executable())
	if err != nil {
		return fmt.Errorf("%s: %w", p.archiveName(), err)
	}
	if err := os.MkdirAll(filepath.Join(prefix, "bin"), 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(prefix, "bin", p.executable()), executable, 0o755)
}

func (p program) archiveName() string {
	return fmt.Sprintf("%s_%s_%s_%s.zip", p.name, p.version, runtime.GOOS, runtime.GOARCH)
}

func download(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, resp.Status)
	}
	return io.ReadAll(io.LimitReader(resp.Body, maxDownloadBytes))
}
