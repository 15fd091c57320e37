// Package estate fills a simulator with one object of every importable type, for the tests that list or adopt
// a whole engine.
package estate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
)

// Secret is part of every password, key and token in an estate.
const Secret = "hunter2"

// Ovirt returns a filled engine, and the workspace that filled it.
func Ovirt(t testing.TB) (*ovirttest.Engine, *acctest.Workspace) {
	t.Helper()
	e := ovirttest.New(t)
	w := e.Workspace()
	w.WriteFile("appliance.img", "a tiny raw image")
	w.Configure(ovirttest.Inventory + config(t, "ovirt.tf")).Apply()
	e.WaitIdle()
	return e, w
}

// Proxmox returns a filled cluster, and the workspace that filled it as root. The cluster has no HA group,
// because its version has rules instead.
func Proxmox(t testing.TB) (*pvetest.Engine, *acctest.Workspace) {
	t.Helper()
	e := pvetest.New(t)
	w := e.RootWorkspace()
	writeCertificate(t, w)
	w.Configure(config(t, "proxmox.tf")).Apply()
	e.WaitIdle()
	return e, w
}

// Proxmox8 returns a cluster of version 8 with what [Proxmox] cannot have, and the workspace that filled it.
func Proxmox8(t testing.TB) (*pvetest.Engine, *acctest.Workspace) {
	t.Helper()
	e := pvetest.New(t, server.Options{EngineVersion: "8.4"})
	w := e.Workspace()
	w.Configure(config(t, "proxmox8.tf")).Apply()
	return e, w
}

// Holds reports whether an estate has a resource of a type, which is given by all its names.
func Holds(t testing.TB, names []string) bool {
	t.Helper()
	text := config(t, "ovirt.tf") + config(t, "proxmox.tf") + config(t, "proxmox8.tf")
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, `resource "`+name+`"`) })
}

func config(t testing.TB, name string) string {
	t.Helper()
	return acctest.File(t, "internal", "acctest", "estate", "testdata", name)
}

// writeCertificate writes a self-signed certificate and its key into the workspace.
func writeCertificate(t testing.TB, w *acctest.Workspace) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "pve2"}, NotBefore: time.Now(), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(err, keyErr); err != nil {
		t.Fatal(err)
	}
	w.WriteFile("pve2.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	w.WriteFile("pve2.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}
