package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/proxmox/engine"
	"github.com/virtform/virtform/internal/transport"
)

// source is the content of a file to upload.
type source struct {
	*io.SectionReader
	modified time.Time
	close    func()
}

func isURL(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

func rawContent(values tfvalue.Object) string {
	data := values.String("source_raw.data")
	return data + strings.Repeat(" ", max(0, int(values.Int("source_raw.resize"))-len(data)))
}

func openSource(ctx context.Context, c *engine.Client, values tfvalue.Object) (*source, error) {
	switch location := values.String("source_file.path"); {
	case values.Object("source_raw") != nil:
		content := rawContent(values)
		reader := io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
		return &source{SectionReader: reader, close: func() {}}, nil
	case isURL(location):
		return openURL(ctx, c, values)
	default:
		return openLocal(location)
	}
}

func openLocal(name string) (*source, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("source_file.path: %w", err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("source_file.path: %s is not a plain file", name)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &source{io.NewSectionReader(file, 0, info.Size()), info.ModTime(), func() { _ = file.Close() }}, nil
}

// digest returns the content's SHA-256.
func (s *source) digest() (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.NewSectionReader(s, 0, s.Size()))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// openURL downloads the source to a temporary file. An upload must state its length, and its checksum must be
// verified before it starts.
func openURL(ctx context.Context, c *engine.Client, values tfvalue.Object) (*source, error) {
	resp, err := requestSource(ctx, c, http.MethodGet, values)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	file, err := os.CreateTemp(c.TempDir(), "virtform-download")
	if err != nil {
		return nil, fmt.Errorf("%w; set the provider's tmp_dir to a writable folder", err)
	}
	discard := func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	size, err := io.Copy(file, resp.Body)
	if err != nil {
		discard()
		return nil, fmt.Errorf("fetching source_file.path: %w", err)
	}
	modified, _ := http.ParseTime(resp.Header.Get("Last-Modified"))
	return &source{io.NewSectionReader(file, 0, size), modified, discard}, nil
}

// requestSource sends a request to the source's server. Its errors leave out the URL, which may hold a signature.
func requestSource(
	ctx context.Context, c *engine.Client, method string, values tfvalue.Object,
) (*http.Response, error) {
	trust := transport.TLS{Insecure: values.Bool("source_file.insecure")}
	if name := values.String("source_file.min_tls"); name != "" {
		trust.MinVersion, _ = engine.TLSVersion(name) // The schema allows only valid versions.
	}
	tlsConfig, err := trust.Config()
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, values.String("source_file.path"), nil)
	if err != nil {
		return nil, errors.New("source_file.path is not a valid URL")
	}
	client := http.Client{Transport: &http.Transport{
		TLSClientConfig: tlsConfig, Proxy: transport.Proxy(c.Getenv), DisableKeepAlives: true, DisableCompression: true,
	}}
	resp, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err == nil && resp.StatusCode != http.StatusOK {
		err = errors.Join(fmt.Errorf("the answer was %q", resp.Status), resp.Body.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("fetching source_file.path from %s: %w", req.URL.Host, err)
	}
	return resp, nil
}
