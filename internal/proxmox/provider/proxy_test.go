package provider_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/virtform/virtform/internal/proxmox/pvetest"
)

// tunnel starts a proxy that forwards CONNECT requests for one host to an address.
func tunnel(t *testing.T, host, address string) *httptest.Server {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
		if err != nil || r.Host != host {
			t.Errorf("CONNECT %s, want %s: %v", r.Host, host, err)
			return
		}
		defer func() { _ = far.Close() }()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer func() { _ = near.Close() }()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(proxy.Close)
	return proxy
}

func TestTheClusterIsReachedThroughHTTPSProxy(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	direct, err := url.Parse(e.URL())
	e.Must(err)
	nodes, err := e.Connect(fieldValues{
		"PROXMOX_VE_ENDPOINT": "https://pve.test:8006/", "PROXMOX_VE_TLS_SERVER_NAME": direct.Hostname(),
		"HTTPS_PROXY": tunnel(t, "pve.test:8006", direct.Host).URL, "NO_PROXY": "other.test",
	}).Nodes(t.Context())
	if err != nil || len(nodes) != 2 {
		t.Errorf("got the nodes %v: %v", nodes, err)
	}
}
