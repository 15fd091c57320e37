package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// released returns a program whose release a loopback server offers, with the
// archive's own checksum or a wrong one.
func released(t *testing.T, honest bool) (program, *httptest.Server) {
	t.Helper()
	p := program{name: "tofu", version: "1.2.3", substitute: "terraform"}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, err := writer.Create(p.executable())
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(file, "the program")
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	sum := sha256.Sum256(archive.Bytes())
	if !honest {
		sum[0]++
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/v1.2.3/tofu_1.2.3_SHA256SUMS", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "%x  %s\n", sum, p.archiveName())
	})
	mux.HandleFunc("/v1.2.3/"+p.archiveName(), func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(archive.Bytes())
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.releases = server.URL + "/v"
	return p, server
}

// pathWith makes PATH a folder that holds only the named programs.
func pathWith(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, program{name: name}.executable()), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return dir
}

func TestPrefersPath(t *testing.T) {
	p, _ := released(t, true)
	want := filepath.Join(pathWith(t, "tofu"), p.executable())
	if got, err := p.find(t.Context(), t.TempDir(), io.Discard); got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestPinnedVersionIgnoresPath(t *testing.T) {
	p, _ := released(t, true)
	p.ignorePath = true
	pathWith(t, "tofu")
	tools := t.TempDir()
	if got, err := p.find(t.Context(), tools, io.Discard); !strings.HasPrefix(got, tools) {
		t.Errorf("got %q, %v; want a path under %q", got, err, tools)
	}
}

func TestInstallsOnce(t *testing.T) {
	pathWith(t, "terraform")
	p, server := released(t, true)
	tools := t.TempDir()
	for range 2 {
		path, err := p.find(t.Context(), tools, io.Discard)
		if content, _ := os.ReadFile(path); string(content) != "the program" {
			t.Fatalf("%q holds %q: %v", path, content, err)
		}
		server.Close()
	}
}

func TestWrongChecksum(t *testing.T) {
	p, _ := released(t, false)
	tools := t.TempDir()
	pathWith(t)
	if _, err := p.find(t.Context(), tools, io.Discard); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v, want a checksum error", err)
	}
	want := filepath.Join(pathWith(t, "terraform"), program{name: "terraform"}.executable())
	if got, err := p.find(t.Context(), tools, io.Discard); got != want {
		t.Errorf("got %q, %v; want the substitute %q", got, err, want)
	}
}
