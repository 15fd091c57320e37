package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/serve"
)

// user runs tofu in a folder whose configuration needs both providers.
type user struct {
	t    *testing.T
	dir  string
	host string // the site's
}

// serveSite hosts a site as a plain file server does. If a token is given, the server
// requires it for everything except the archives and the discovery document.
func serveSite(t *testing.T, dir, token string) *user {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("tofu trusts SSL_CERT_FILE only on Linux")
	}
	files := http.FileServer(http.Dir(dir))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		open := strings.HasPrefix(r.URL.Path, "/files/") || strings.HasPrefix(r.URL.Path, "/.well-known/")
		if token != "" && !open && r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	u := &user{t: t, dir: t.TempDir(), host: server.Listener.Addr().String()}
	u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	u.write("cli.tfrc", "")
	return u
}

func (u *user) write(name, text string) {
	u.t.Helper()
	must(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600))
}

func (u *user) require(namespace string) {
	u.write("main.tf", fmt.Sprintf(`terraform {
  required_providers {
    ovirt   = { source = "%[1]s/ovirt" }
    proxmox = { source = "%[1]s/proxmox" }
  }
}`, namespace))
}

// try returns the output as one line, since tofu wraps its errors.
func (u *user) try(args ...string) (string, error) {
	cmd := exec.CommandContext(u.t.Context(), acctest.CLI(u.t), args...)
	cmd.Dir = u.dir
	cmd.Env = []string{
		"HOME=" + u.dir, "CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color",
		"SSL_CERT_FILE=" + filepath.Join(u.dir, "ca.pem"), "TF_CLI_CONFIG_FILE=" + filepath.Join(u.dir, "cli.tfrc"),
	}
	output, err := cmd.CombinedOutput()
	text := strings.Join(strings.Fields(string(output)), " ")
	if err != nil {
		err = fmt.Errorf("%w: %s", err, text)
	}
	return text, err
}

func (u *user) run(args ...string) string {
	u.t.Helper()
	output, err := u.try(args...)
	must(u.t, err)
	return output
}

// expectLock checks the version of both providers, and that each has
// content hashes for at least the given number of platforms.
func (u *user) expectLock(version string, platforms int) {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.dir, ".terraform.lock.hcl"))
	must(u.t, err)
	lock := string(data)
	if strings.Count(lock, `"`+version+`"`) != 2 || strings.Count(lock, `"h1:`) < 2*platforms {
		u.t.Errorf("want version %s for %d platforms:\n%s", version, platforms, lock)
	}
}

func TestRegistry(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	must(t, p.release(t, "0.1.0"))
	u := serveSite(t, p.site, "")
	u.require(u.host + "/virtform")
	_, err := u.try("init")
	expectError(t, err, "signature")

	first := p.newKey(t)
	must(t, p.release(t, "0.1.0"))
	expectText(t, u.run("init"), "signed", first)

	second := p.newKey(t)
	must(t, p.release(t, "0.10.0"))
	u.run("init")
	u.expectLock("0.1.0", 1)
	expectText(t, u.run("init", "-upgrade"), second)
	u.run("providers", "lock", "-platform=darwin_arm64", "-platform=windows_amd64")
	u.expectLock("0.10.0", 3)
}

func TestRegistrySignatureIsVerified(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	p.newKey(t)
	must(t, p.release(t, "0.1.0"))
	sums := filepath.Join(p.site, "files", "0.1.0", "terraform-provider-ovirt_0.1.0_SHA256SUMS")
	data, err := os.ReadFile(sums)
	must(t, err)
	must(t, os.WriteFile(sums, append(data, strings.Repeat("0", 64)+"  another.zip\n"...), 0o600))
	u := serveSite(t, p.site, "")
	u.require(u.host + "/virtform")
	_, err = u.try("init")
	expectError(t, err, "virtform/ovirt", "signature")
}

func TestRegistryThatRequiresAToken(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	p.newKey(t)
	p.job.source = "registry.example.com/platform"
	must(t, p.release(t, "0.1.0"))
	u := serveSite(t, p.site, "s3cret")
	u.require(u.host + "/platform")
	_, err := u.try("init")
	expectError(t, err, "credentials")
	u.write("cli.tfrc", fmt.Sprintf("credentials %q {\n  token = \"s3cret\"\n}\n", u.host))
	u.run("init")
	u.expectLock("0.1.0", 1)
}

func TestNetworkMirror(t *testing.T) {
	t.Parallel()
	p := newPublisher(t)
	must(t, p.release(t, "0.1.0"))
	u := serveSite(t, p.dist, "") // a mirror need not be at the root of its host
	mirror := "https://" + u.host + "/site/mirror/"
	u.require(serve.Namespace)
	u.write("cli.tfrc", fmt.Sprintf("provider_installation {\n  network_mirror {\n    url = %q\n  }\n}\n", mirror))
	u.run("init")
	u.expectLock("0.1.0", 1)

	must(t, p.release(t, "0.2.0"))
	u.run("init", "-upgrade")
	u.run("providers", "lock", "-net-mirror="+mirror, "-platform=darwin_arm64", "-platform=windows_amd64")
	u.expectLock("0.2.0", 3)
}
