package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// serve offers the checkout's sample on loopback, and returns the URL and the CA's file.
func serve(t *testing.T, c *checkout) (url, ca string) {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/open", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("Cookie") != "" {
			t.Error("a login was sent that nobody asked for")
		}
		_, _ = io.WriteString(w, gzipped(t, c.sample()))
	})
	mux.Handle("/moved", http.RedirectHandler("/open", http.StatusFound))
	mux.HandleFunc("/closed", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch login := r.Header.Get("Authorization") + r.Header.Get("Cookie"); {
		case password == "right", login == "Bearer right", login == "PVEAPIToken=right", login == "PVEAuthCookie=issued":
			_, _ = io.WriteString(w, c.sample())
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	mux.HandleFunc("POST /api2/json/access/ticket", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"password":"right"`) {
			_, _ = io.WriteString(w, `{"data": {"ticket": "issued"}}`)
		}
	})
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	ca = filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server.URL, ca
}

func TestDownload(t *testing.T) {
	t.Parallel()
	for name, secrets := range map[string][]string{
		"ovirt":   {"OVIRT_TOKEN", "OVIRT_PASSWORD"},
		"proxmox": {"PROXMOX_VE_API_TOKEN", "PROXMOX_VE_PASSWORD"},
	} {
		c, e := newCheckout(t, name), engines[name]
		url, ca := serve(t, c)
		refused := func(from string, words ...string) {
			t.Helper()
			_, err := c.addFrom("1.0", from)
			expectError(t, err, words...)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the error holds a secret: %v", err)
			}
		}
		accepted := func(path string) string {
			t.Helper()
			output, err := c.addFrom("1.0", url+path)
			must(t, err)
			return output
		}
		refused(url+"/open", "trusted CA", e.caVariable)
		c.env = map[string]string{e.insecureVariable: "true"}
		expectText(t, accepted("/open"), "not verified")

		c.env = map[string]string{e.caVariable: ca}
		refused(strings.Replace(url, "https", "http", 1), "https://")
		refused(strings.Replace(url, "//", "//me:hunter2@", 1), "no login")
		refused(url+"/elsewhere?key=hunter2", "404", e.servedAt)
		refused(url+"/closed", "wants a login", secrets[0])
		for _, variable := range secrets {
			c.env = map[string]string{e.caVariable: ca, e.urlVariable: url, variable: "right"}
			accepted("/closed")
			accepted("/moved")
			c.env[variable] = "hunter2"
			refused(url+"/closed", variable)
			c.env[e.urlVariable] = "https://engine.invalid/"
			refused(url+"/closed", "only to the host of "+e.urlVariable)
		}
	}
}
