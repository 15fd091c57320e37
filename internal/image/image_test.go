package image_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/virtform/virtform/internal/image"
)

var content = "boot" + strings.Repeat("\x00", 600000) + "end"

// contentAsBzip2 is stored because the standard library cannot write that format.
const contentAsBzip2 = "QlpoOTFBWSZTWXofwNAAEmJBgcAAFgGEAAAEAAggADEGTEBSqBspoURndEVL3m5muQoj8XckU4UJB6H8DQA="

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func packed() map[string][]byte {
	files := map[string][]byte{"raw": []byte(content), "bz2": must(base64.StdEncoding.DecodeString(contentAsBzip2))}
	for name, newWriter := range map[string]func(io.Writer) io.WriteCloser{
		"gz":  func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"xz":  func(w io.Writer) io.WriteCloser { return must(xz.NewWriter(w)) },
		"zst": func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) },
	} {
		var buffer bytes.Buffer
		writer := newWriter(&buffer)
		must(io.WriteString(writer, content))
		must(0, writer.Close())
		files[name] = buffer.Bytes()
	}
	return files
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestChecksumsAreReadAsPeopleWriteThem(t *testing.T) {
	short, long := strings.Repeat("ab", 32), strings.Repeat("cd", 64)
	for _, text := range []string{
		short, "SHA256:" + strings.ToUpper(short), " sha-256: " + short + "\r\n", "\ufeff" + short + "  my disk.qcow2\n",
		short + " *disk.img", "SHA256 (disk (1).qcow2) = " + short, "SHA256(disk.img)= " + short,
	} {
		if got, err := image.ParseChecksum(text); err != nil || got.String() != "sha256:"+short {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	if got := must(image.ParseChecksum(long)); got.Algorithm != "sha512" {
		t.Errorf("128 digits give %v", got)
	}
	for text, want := range map[string]string{
		short[1:]: "63 digits", "sha512:" + short: "names sha512", "https://example.test/SUMS": "not a checksum",
		short + "  a\n" + short + "  b": "several lines",
	} {
		if _, err := image.ParseChecksum(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestEveryCompressionIsUnpackedAndATruncatedOneIsRefused(t *testing.T) {
	for name, data := range packed() {
		path, temp := filepath.Join(t.TempDir(), "disk"), t.TempDir()
		must(0, os.WriteFile(path, data, 0o600))
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { must(w.Write(data)) })
		checksum := must(image.ParseChecksum(fmt.Sprintf("%x", sha512.Sum512(data))))
		for _, source := range []image.Source{{Path: path}, {URL: url}} {
			source.Checksum, source.Unpack, source.TempDir = checksum, true, temp
			file := must(image.Open(t.Context(), source))
			if string(must(io.ReadAll(file))) != content || file.SHA256 != fmt.Sprintf("%x", sha256.Sum256(data)) {
				t.Errorf("%s: %s has other content", name, source)
			}
			file.Close()
		}
		for _, length := range []int{12, len(data) / 2, len(data) - 12, len(data) - 1} {
			must(0, os.WriteFile(path, data[:length], 0o600))
			_, err := image.Open(t.Context(), image.Source{Path: path, Unpack: true, TempDir: temp})
			if name != "raw" && (err == nil || !strings.Contains(err.Error(), "truncated")) {
				t.Errorf("%d of the %d bytes of %s give %v", length, len(data), name, err)
			}
		}
		if left := must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("%s left %v", name, left)
		}
	}
}

func TestAFailedDownloadNamesItsCauseAndNoSecret(t *testing.T) {
	files := packed()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Base(r.URL.Path) {
		case "missing":
			http.NotFound(w, r)
		case "page":
			must(io.WriteString(w, "\n<!DOCTYPE html><title>Sign in</title>"))
		case "raw", "xz":
			data := files[filepath.Base(r.URL.Path)]
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			must(w.Write(data[:len(data)/2]))
		case "hangup":
			panic(http.ErrAbortHandler)
		default:
			must(w.Write(files["gz"]))
		}
	})
	for name, want := range map[string]string{
		"missing": "404", "page": "web page", "raw": "download is incomplete", "xz": "download is incomplete",
		"hangup": "cannot download", "other": "checksum does not match", "no-folder": "TMPDIR",
	} {
		source := image.Source{
			URL:      strings.Replace(address, "//", "//me:secret@", 1) + "/secret/" + name + "?token=secret",
			Checksum: must(image.ParseChecksum(strings.Repeat("0", 64))), Unpack: true,
		}
		if name == "no-folder" {
			source.TempDir = filepath.Join(t.TempDir(), name)
		}
		_, err := image.Open(t.Context(), source)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v, want %q", name, err, want)
		}
	}
}

func TestADownloadUsesTheProxy(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { must(io.WriteString(w, r.Host)) })
	getenv := func(name string) string { return map[string]string{"http_proxy": proxy}[name] }
	file := must(image.Open(t.Context(), image.Source{URL: "http://images.invalid/disk", Getenv: getenv}))
	defer file.Close()
	if got := string(must(io.ReadAll(file))); got != "images.invalid" {
		t.Errorf("got %q", got)
	}
}

func TestMemoryDoesNotGrowWithTheImage(t *testing.T) {
	const size, limit = 256 << 20, 24 << 20
	// A stream of several frames is one file.
	frame := must(zstd.NewWriter(nil)).EncodeAll(make([]byte, 8<<20), nil)
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { must(w.Write(bytes.Repeat(frame, size>>23))) })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	file := must(image.Open(t.Context(), image.Source{URL: url, Unpack: true}))
	defer file.Close()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; file.Size() != size || allocated > limit {
		t.Errorf("an image of %d bytes allocated %d", file.Size(), allocated)
	}
}
