package provider_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/transport/wire"
)

// selfSigned returns a certificate and its key in PEM form.
func selfSigned(t *testing.T, name string) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotBefore: time.Now(),
		NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(err, keyErr); err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func writeCertificate(t *testing.T, w *acctest.Workspace, name string) {
	t.Helper()
	certificate, key := selfSigned(t, name)
	w.WriteFile(name+".crt", certificate)
	w.WriteFile(name+".key", key)
}

// onNodeCertificate completes a test case in which the drift is that someone installs another certificate.
func onNodeCertificate(t *testing.T, row acctest.LifeCycle) acctest.LifeCycle {
	t.Helper()
	const custom = "/nodes/pve/certificates/custom"
	certificate, key := selfSigned(t, "other")
	row.Path, row.Exists, row.ImportID = "/nodes/pve/certificates/info", listsBy("filename", "pveproxy-ssl.pem"), "pve"
	row.Drift = []acctest.Call{{
		Method: http.MethodPost, Path: custom, Body: wire.Object{"certificates": certificate, "key": key, "force": 1},
	}}
	row.Remove = []acctest.Call{{Path: custom}}
	return row
}

func TestCertificateLifeCycle(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	writeCertificate(t, w, "pve")
	writeCertificate(t, w, "renewed")
	onNodeCertificate(t, acctest.LifeCycle{
		Type:    "proxmox_virtual_environment_certificate",
		Created: fieldValues{"items.1.subject": "/CN=pve", "items.1.fingerprint": "{ssl_fingerprint}"},
		Edits:   []string{"/pve.", "/renewed."},
		Updated: fieldValues{"items.1.subject": "/CN=renewed", "items.1.fingerprint": "{ssl_fingerprint}"},
	}).Run(w, e)
}

func TestACMELifeCycles(t *testing.T) {
	t.Parallel()
	pvetest.RunLifeCycles(t, []acctest.LifeCycle{{
		Type: "proxmox_acme_account", Path: "/cluster/acme/account/{name}", ImportID: "{name}",
		Created: fieldValues{
			"account.contact": `["mailto:ops@example.com"]`, "tos": "{tos}", "location": "{location}",
			"account.createdAt": "{created_at}",
		},
		Edits:   []string{"ops@example.com", "a@example.com, b@example.com"},
		Updated: fieldValues{"account.contact": `["mailto:a@example.com","mailto:b@example.com"]`},
		Drift:   put(wire.Object{"contact": "other@example.com"}),
		Data: data{
			"data.proxmox_acme_account.staging": {
				"account.status": "valid", "account.contact.0": "mailto:ops@example.com", "directory": "{directory}",
			},
			"data.proxmox_acme_accounts.all": {"accounts": `["staging"]`},
		},
	}, {
		Type: "proxmox_acme_dns_plugin", Path: "/cluster/acme/plugins/{plugin}", ImportID: "{plugin}",
		Created: fieldValues{"api": "cf", "data": "CF_Token=change-me\n", "validation-delay": "30"},
		Edits:   []string{"data_wo_version = 1", "", "data_wo ", "data ", `"change-me"`, `"a=b", CF_Zone_ID = "z"`},
		Updated: fieldValues{"data": "CF_Token=a=b\nCF_Zone_ID=z\n", "disable": ""},
		Drift:   put(wire.Object{"delete": "data", "disable": 1}),
		Data: data{
			"data.proxmox_acme_plugin.cloudflare": {
				"type": "dns", "data.CF_Token": "change-me", "validation_delay": "30",
			},
			"data.proxmox_acme_plugins.all": {"plugins.0.plugin": "cloudflare", "plugins.1.type": "standalone"},
		},
	}, onNodeCertificate(t, acctest.LifeCycle{
		Type: "proxmox_acme_certificate",
		Created: fieldValues{
			"items.1.san": `["pve.example.com","pve.lab.example.com"]`, "items.1.fingerprint": "{fingerprint}",
		},
		Edits: []string{
			`"pve.example.com" }`, `"A.example.com" }, { domain = "b.example.com", alias = "example.org" }`,
		},
		Updated: fieldValues{
			"items.1.san": `["a.example.com","pve.lab.example.com","b.example.com"]`, "items.1.pem": "{certificate}",
		},
	})}, pvetest.RootLogin)
}

func TestFailedOrderIsPlannedAgainAndNoCertificateIsReplacedUnasked(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	config := example(t, "proxmox_acme_certificate")
	e.Workspace().Configure(example(t, "proxmox_acme_account")).TryApply().ExpectError("root@pam", "password")
	w := e.Workspace(pvetest.RootLogin).Configure(config)
	w.Apply()

	config = acctest.Edit(t, config, `"pve.example.com"`, `"new.example.com"`)
	e.FailTask("acmenewcert", "validating challenge failed")
	w.Configure(config).TryApply().ExpectError("validating challenge failed")
	w.Apply().ExpectOnly("proxmox_acme_certificate.pve", "update")

	writeCertificate(t, w, "pve")
	w.Configure(config+example(t, "proxmox_virtual_environment_certificate")).
		TryApply().ExpectError("new.example.com", "overwrite = true")
	w.Destroy()
	if left := e.Get("/nodes/pve/config"); len(left) != 0 {
		t.Errorf("destroy left %v", left)
	}
}

func TestWriteOnlySecretsReachTheEngineAndNotTheState(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	config := example(t, "proxmox_storage_cifs") + example(t, "proxmox_metrics_server") +
		example(t, "proxmox_acme_dns_plugin") +
		acctest.Edit(t, example(t, "proxmox_storage_pbs"), "generate_encryption_key = true",
			`encryption_key_wo = jsonencode({ data = "hush" })`) + `
resource "proxmox_metrics_server" "otel" {
  name                             = "otel"
  type                             = "opentelemetry"
  server                           = "otel.example.com"
  port                             = 4318
  opentelemetry_headers_wo         = "change-me"
  opentelemetry_headers_wo_version = 1
}`
	w := e.Workspace()
	expectSent := func(secret string) {
		t.Helper()
		w.Apply("-refresh-only")
		w.Plan().ExpectEmpty()
		if state := w.ReadFile(acctest.StateFile); strings.Contains(state, secret) || strings.Contains(state, "hush") {
			t.Errorf("the state holds a secret:\n%s", state)
		}
		plain := sent(e, secret)
		encoded := sent(e, base64.StdEncoding.EncodeToString([]byte("CF_Token="+secret+"\n")))
		if plain != 4 || encoded != 1 {
			t.Errorf("%q was sent %d times, and %d times as a plugin's data", secret, plain, encoded)
		}
	}
	w.Configure(config).Apply()
	expectSent("change-me")
	config = acctest.Edit(t, config, "change-me", "rotated")
	w.Configure(config).Plan().ExpectEmpty()
	w.Configure(acctest.Edit(t, config, "_version = 1", "_version = 2")).Apply()
	expectSent("rotated")
	if sent(e, "hush") != 1 {
		t.Errorf("the encryption key was sent %d times", sent(e, "hush"))
	}
}
