// Package image opens a file from a URL or a path, verifies it and unpacks it, for both engines. The content
// passes through fixed buffers, so memory use does not depend on its size. An engine must be told the size
// before an upload, so a download or a compressed file goes to a temporary file first.
package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/virtform/virtform/internal/transport"
)

const (
	// probeTimeout limits the requests that a plan or a refresh sends to the server of a source.
	probeTimeout = 20 * time.Second
	maxRedirects = 10
)

// Source says where a file comes from. Exactly one of URL and Path is set.
type Source struct {
	URL, Path string
	Checksum  Checksum
	// Unpack makes [Open] unpack a compressed file. It is recognised by its content, not by its name.
	Unpack bool

	// TLS says which servers to trust, and Getenv supplies the proxy variables.
	TLS    transport.TLS
	Getenv func(string) string
	// Dial opens a connection. It is nil except in tests.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// TempDir is the folder of the temporary file. The default is the system's.
	TempDir string
}

// CheckURL returns an error unless the text is an HTTP or HTTPS URL. The error does not repeat the text.
func CheckURL(text string) error {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("it is not a valid URL that starts with http:// or https://")
	}
	return nil
}

// Name returns the last part of the source's path.
func (s Source) Name() string {
	if s.URL == "" {
		return filepath.Base(s.Path)
	}
	u, err := url.Parse(strings.TrimSpace(s.URL))
	if err != nil {
		return ""
	}
	return path.Base(u.Path)
}

// String names the source in messages. Of a URL it shows only the host and the file's name, because the rest
// may hold a password or a token.
func (s Source) String() string {
	if s.URL == "" {
		return s.Path
	}
	u, err := url.Parse(strings.TrimSpace(s.URL))
	if err != nil {
		return "the URL"
	}
	return s.Name() + " from " + u.Host
}

// Probe sends a GET or a HEAD, and reads no content. It returns the size, or 0 if the server does not state one.
func (s Source) Probe(ctx context.Context, method string) (int64, error) {
	ctx, cancel := withProbeTimeout(ctx)
	defer cancel()
	resp, err := s.request(ctx, method)
	if err != nil {
		return 0, err
	}
	return max(resp.ContentLength, 0), resp.Body.Close()
}

func withProbeTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, probeTimeout, fmt.Errorf("the server did not respond within %s", probeTimeout))
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("it was redirected more than %d times", maxRedirects)
	}
	next.Header.Del("Referer") // It would give the URL's token to the next server.
	return nil
}

// request sends a GET or a HEAD to the source's server. Any status but 200 is an error.
func (s Source) request(ctx context.Context, method string) (*http.Response, error) {
	if err := CheckURL(s.URL); err != nil {
		return nil, err
	}
	tlsConfig, err := s.TLS.Config()
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSpace(s.URL), nil)
	if err != nil {
		return nil, err
	}
	client := http.Client{CheckRedirect: checkRedirect, Transport: &http.Transport{
		TLSClientConfig: tlsConfig, Proxy: transport.Proxy(s.Getenv), DialContext: s.Dial,
		DisableKeepAlives: true, DisableCompression: true,
	}}
	resp, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The outer error repeats the URL.
	}
	if err == nil && resp.StatusCode != http.StatusOK {
		err = errors.Join(fmt.Errorf("the answer was %q", resp.Status), resp.Body.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w", s, err)
	}
	return resp, nil
}

// OpenLocal opens a local file as it is, without reading it.
func OpenLocal(name string) (*File, error) {
	// Opening a named pipe would block.
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return &File{SectionReader: io.NewSectionReader(file, 0, info.Size()), Modified: info.ModTime(), file: file}, nil
}

// download reads a response's body, and fails if the server stalls or ends early.
type download struct {
	body     io.Reader
	watchdog *time.Timer
	received int64
}

func (d *download) Read(p []byte) (int, error) {
	d.watchdog.Reset(transport.DefaultStallTimeout)
	n, err := d.body.Read(p)
	d.watchdog.Stop() // Unpacking what was read may take long.
	d.received += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the download is incomplete, as it was truncated after %d bytes: %w", d.received, err)
	}
	return n, err
}

func (s Source) openURL(ctx context.Context) (*File, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(transport.DefaultStallTimeout, func() {
		cancel(fmt.Errorf("the server sent nothing for %s", transport.DefaultStallTimeout))
	})
	defer watchdog.Stop()
	resp, err := s.request(ctx, http.MethodGet)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	file, err := s.read(ctx, &download{body: resp.Body, watchdog: watchdog}, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	file.Modified, _ = http.ParseTime(resp.Header.Get("Last-Modified")) // It stays zero without the header.
	return file, nil
}
