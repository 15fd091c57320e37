package proxmox

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

const (
	placeholderImageSize = 2 * gib
	downloadTimeout      = 10 * time.Minute
	maxRedirects         = 10
)

func init() {
	register(routes{
		"GET /nodes/{node}/query-url-metadata":              queryURLMetadata,
		"POST /nodes/{node}/storage/{storage}/download-url": onStorage(downloadURL),
	})
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

// remoteFile is a server's response for a URL. It has content only after a GET.
type remoteFile struct {
	status   string
	ok       bool
	mimeType string
	length   int64
	content  *blob
}

// fetch requests the url parameter from a server on loopback, with the cluster's mutex released. For any other
// host, or a redirect to one, it returns a placeholder image, so that no request leaves the machine.
func (r *request) fetch(method string) (remote remoteFile, err error) {
	placeholder := &blob{length: placeholderImageSize, mode: 0o644, placeholder: true}
	remote = remoteFile{ok: true, length: placeholderImageSize, content: placeholder}
	ctx, cancel := context.WithTimeout(r.ctx, downloadTimeout)
	defer cancel()
	outgoing, err := http.NewRequestWithContext(ctx, method, r.params["url"], nil)
	if err != nil || !isLoopback(outgoing.URL) {
		return remote, err
	}
	client := loopbackClient(r.params.flagOr("verify-certificates", true))
	algorithm := r.params["checksum-algorithm"]
	r.unlocked(func() {
		var response *http.Response
		if response, err = client.Do(outgoing); err != nil {
			return
		}
		defer func() { err = errors.Join(err, response.Body.Close()) }()
		remote = remoteFile{
			status: response.Status, ok: response.StatusCode == http.StatusOK,
			mimeType: response.Header.Get("Content-Type"), length: response.ContentLength,
		}
		remote.content, err = readBlob(response.Body, algorithm)
	})
	if errors.Is(err, errNotLoopback) {
		err = nil
	}
	return remote, err
}

var errNotLoopback = errors.New("redirected beyond loopback")

func loopbackClient(verify bool) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			DisableKeepAlives: true, DisableCompression: true,
			TLSClientConfig: &tls.Config{InsecureSkipVerify: !verify},
		},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if !isLoopback(next.URL) {
				return errNotLoopback
			}
			if len(earlier) >= maxRedirects {
				return errors.New("too many redirects")
			}
			return nil
		},
	}
}

func queryURLMetadata(r *request) (any, error) {
	remote, err := r.fetch(http.MethodHead)
	if err != nil {
		return nil, failf("invalid server response: '500 Can't connect (%v)'", errors.Unwrap(err))
	}
	if !remote.ok {
		return nil, failf("invalid server response: '%s'", remote.status)
	}
	mimeType, _, _ := strings.Cut(cmp.Or(remote.mimeType, "application/octet-stream"), ";")
	address, _, _ := strings.Cut(r.params["url"], "?")
	response := object{"filename": unescape(path.Base(address)), "mimetype": mimeType}
	if remote.length > 0 {
		response["size"] = remote.length
	}
	return response, nil
}

func downloadURL(r *request, s *storage) (any, error) {
	if content := r.params["content"]; s.root() != "" && !s.allowsContent(content) {
		return nil, failf("storage '%s' is not configured for content-type '%s'", s.id, content)
	}
	ref, err := r.newFileRef(s)
	if err != nil {
		return nil, err
	}
	return r.forkTask("download", path.Base(ref.name), func(t *task) error { return t.download(ref) }), nil
}

func (t *task) download(ref volumeRef) error {
	algorithm, checksum := t.params["checksum-algorithm"], t.params["checksum"]
	if t.params.has("compression") && ref.content != "iso" {
		return failf("decompression not supported for %s", ref.content)
	}
	if t.params.has("compression") && decompressors[t.params["compression"]].command == "" {
		return failf("no decompression method found")
	}
	t.logf("downloading %s to %s", t.params["url"], ref.path())
	if existing := ref.find(); existing != nil {
		if checksum == "" {
			return failf("refusing to override existing file '%s'", ref.path())
		}
		if err := existing.file.verify(algorithm, checksum); err != nil {
			return failf("%v, aborting", err)
		}
		t.logf("calculating checksum of existing file...OK, got correct file already, no need to download")
		return nil
	}
	temporary := fmt.Sprintf("%s.tmp_dwnl.%d", ref.path(), t.pid)
	file, err := t.receive(temporary)
	if err == nil && ref.content == "import" {
		err = prefixError("failed to verify file: ", file.checkImage(ref.format, temporary))
	}
	if err == nil {
		ref.write(file)
	}
	return err
}

// receive downloads, verifies and decompresses a file. Its errors carry the exit codes of wget, which the engine runs.
func (t *task) receive(temporary string) (*blob, error) {
	remote, err := t.fetch(http.MethodGet)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		t.logf("ERROR: The certificate is not trusted.")
		return nil, failf("download failed: exit code 5")
	}
	if err != nil {
		t.logf("Connecting... failed: %v", err)
		return nil, failf("download failed: exit code 4")
	}
	if !remote.ok {
		t.logf("ERROR %s.", remote.status)
		return nil, failf("download failed: exit code 8")
	}
	if err := remote.content.verify(t.params["checksum-algorithm"], t.params["checksum"]); err != nil {
		return nil, err
	}
	file, err := decompress(remote.content, t.params["compression"])
	if tool := decompressors[t.params["compression"]]; err != nil {
		return nil, failf("command '%s %s' failed: exit code %d", tool.command, temporary, tool.failure)
	}
	return file, nil
}

// decompressors holds the command for each compression method, and its exit code for a file in another format.
var decompressors = map[string]struct {
	command string
	failure int
}{"gz": {"zcat", 1}, "lzo": {"lzop -d -c", 1}, "zst": {"zstd -q -d -c", 1}, "bz2": {"bzcat -q", 2}}

// decompress returns the file unchanged if the method is not implemented, or if only part of the file is in memory.
func decompress(file *blob, method string) (*blob, error) {
	var plain io.Reader
	var err error
	switch {
	case int64(len(file.head)) != file.length:
		return file, nil
	case method == "gz":
		plain, err = gzip.NewReader(bytes.NewReader(file.head))
	case method == "bz2":
		plain = bzip2.NewReader(bytes.NewReader(file.head))
	default:
		return file, nil
	}
	if err != nil {
		return nil, err
	}
	return readBlob(plain, "")
}
