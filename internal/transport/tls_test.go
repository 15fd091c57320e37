package transport_test

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/virtform/virtform/internal/transport"
)

// tlsServer has a certificate for 127.0.0.1 and example.com, given as PEM.
func tlsServer(t *testing.T) (*httptest.Server, string) {
	t.Helper()
	server := httptest.NewUnstartedServer(status(200))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{MinVersion: tls.VersionTLS12, MaxVersion: tls.VersionTLS12}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCAsAreReadAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	server, ca := tlsServer(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ca)
	for name, content := range map[string]string{
		"plain":           ca,
		"DER":             string(server.Certificate().Raw),
		"Windows":         "\ufeff" + strings.ReplaceAll(ca, "\n", "\r\n"),
		"UTF-16":          utf16,
		"indented":        "  " + strings.ReplaceAll(ca, "\n", "\n  "),
		"one line":        strings.ReplaceAll(ca, "\n", " "),
		"escaped":         strings.ReplaceAll(ca, "\n", `\n`),
		"no-break spaces": strings.ReplaceAll(ca, " ", "\u00a0"),
		"with notes":      "subject=Engine\n" + ca + "# end",
	} {
		path := save(t, content)
		trusts := []transport.TLS{{CAText: content}, {CAFiles: []string{path}}, {CADirs: []string{filepath.Dir(path)}}}
		for _, trust := range trusts {
			client := newClient(t, transport.Config{TLS: trust})
			if _, err := send(t.Context(), client, http.MethodGet, server.URL); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestUnusableCAsAreNamed(t *testing.T) {
	t.Parallel()
	_, ca := tlsServer(t)
	for want, trust := range map[string]transport.TLS{
		"ca.pem holds no certificate": {CAFiles: []string{save(t, "<html>")}},
		"cannot read the CA file":     {CAFiles: []string{filepath.Join(t.TempDir(), "missing")}},
		"damaged certificate":         {CAText: ca[:100] + ca[200:]},
		"the CA directory":            {CADirs: []string{t.TempDir()}},
	} {
		if _, err := transport.New(transport.Config{TLS: trust}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestConnectionProblemsAreClassified(t *testing.T) {
	t.Parallel()
	server, ca := tlsServer(t)
	plain, _ := scriptedServer(t)
	for name, tc := range map[string]struct {
		url   string
		trust transport.TLS
		want  transport.Problem
	}{
		"system roots": {server.URL, transport.TLS{}, transport.UnknownCA},
		"insecure":     {server.URL, transport.TLS{Insecure: true}, transport.NoProblem},
		"right name": {
			server.URL, transport.TLS{CAText: ca, System: true, ServerName: "example.com"}, transport.NoProblem,
		},
		"wrong name":    {server.URL, transport.TLS{CAText: ca, ServerName: "engine.test"}, transport.WrongName},
		"old TLS":       {server.URL, transport.TLS{CAText: ca, MinVersion: tls.VersionTLS13}, transport.BadTLS},
		"no TLS at all": {strings.Replace(plain, "http", "https", 1), transport.TLS{}, transport.Unreachable},
	} {
		_, err := send(t.Context(), newClient(t, transport.Config{TLS: tc.trust}), http.MethodPost, tc.url)
		if got := transport.ProblemOf(err); got != tc.want || (err == nil) != (tc.want == transport.NoProblem) {
			t.Errorf("%s: problem %d, want %d: %v", name, got, tc.want, err)
		}
	}
}

func TestProxyVariables(t *testing.T) {
	t.Parallel()
	server, ca := tlsServer(t)
	var tunnels atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		tunnel(t, w, server.Listener.Addr().String())
	}))
	defer proxy.Close()
	env := map[string]string{"https_proxy": proxy.URL, "NO_PROXY": "other.test"}
	getenv := func(name string) string { return env[name] }
	client := newClient(t, transport.Config{TLS: transport.TLS{CAText: ca, ServerName: "example.com"}, Getenv: getenv})
	for range 2 {
		// Only the proxy knows this name.
		if code, err := send(t.Context(), client, http.MethodGet, "https://engine.test/"); code != 200 {
			t.Fatalf("got %d, %v", code, err)
		}
	}
	if tunnels.Load() != 1 {
		t.Errorf("%d tunnels, want one that is reused", tunnels.Load())
	}
	for url, proxied := range map[string]bool{"https://engine.test/": true, "https://other.test/": false} {
		req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		if via, _ := transport.Proxy(getenv)(req); (via != nil) != proxied {
			t.Errorf("%s would go through %v", url, via)
		}
	}
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	upstream, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	defer func() { _ = upstream.Close() }()
	downstream, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer func() { _ = downstream.Close() }()
	_, _ = io.WriteString(downstream, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(downstream, upstream) }()
	_, _ = io.Copy(upstream, downstream)
}
