package upgrade

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/ovirt/ovirttest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/proxmox"
	"github.com/virtform/virtform/internal/sim/server"
)

// engine is a simulator of either kind.
type engine struct {
	*server.Server
	t        *testing.T
	provider acctest.Provider
	client   *http.Client
	// apiRoot is the prefix of every path, and logIn adds an administrator's credentials to a request.
	apiRoot string
	logIn   func(*http.Request)
	// disks returns, by each disk's name, a value that a new disk with that name would not have.
	disks func() map[string]string
	// descriptions returns the description of each guest that is no template.
	descriptions func() []string
}

func newEngine(t *testing.T, name string, taskTime time.Duration) *engine {
	t.Helper()
	constructors := map[string]func(*testing.T, server.Options) *engine{"ovirt": newOvirt, "proxmox": newProxmox}
	e := constructors[name](t, server.Options{TaskTime: taskTime})
	authority, err := os.ReadFile(e.CAFile())
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	e.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(e.client.CloseIdleConnections)
	return e
}

func newOvirt(t *testing.T, options server.Options) *engine {
	sim := ovirttest.New(t, options)
	return &engine{
		Server: sim.Server, t: t, provider: sim.Provider(), apiRoot: "/ovirt-engine/api",
		logIn: func(r *http.Request) { r.SetBasicAuth(ovirt.Username, ovirt.Password) },
		disks: func() map[string]string {
			disks := map[string]string{}
			for _, disk := range sim.List("/disks") {
				if disk.String("id") != sim.IDs.TemplateDisk {
					disks[disk.String("alias")] += disk.String("id")
				}
			}
			return disks
		},
		descriptions: func() (all []string) {
			for _, vm := range sim.List("/vms") {
				all = append(all, vm.String("description"))
			}
			return all
		},
	}
}

func newProxmox(t *testing.T, options server.Options) *engine {
	sim := pvetest.New(t, options)
	return &engine{
		Server: sim.Server, t: t, provider: sim.Provider(), apiRoot: "/api2/json",
		logIn: func(r *http.Request) { r.Header.Set("Authorization", "PVEAPIToken="+proxmox.AdminToken) },
		disks: func() map[string]string {
			disks := map[string]string{}
			for _, volume := range sim.Volumes() {
				disks[volume.ID] = volume.Created.String()
			}
			return disks
		},
		descriptions: func() (all []string) {
			for _, guest := range sim.Guests() {
				if guest.Config["template"] != "1" {
					all = append(all, guest.Config["description"])
				}
			}
			return all
		},
	}
}

// send makes a request as an administrator, waits for the work that it starts, and returns the response.
func (e *engine) send(method, uri string, header http.Header, body []byte) []byte {
	e.t.Helper()
	req, err := http.NewRequestWithContext(e.t.Context(), method, e.URL()+uri, bytes.NewReader(body))
	must(e.t, err)
	if header != nil {
		req.Header = header.Clone()
	}
	e.logIn(req)
	resp, err := e.client.Do(req)
	must(e.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	must(e.t, err)
	if resp.StatusCode >= http.StatusBadRequest {
		e.t.Fatalf("%s %s: %s %s", method, uri, resp.Status, data)
	}
	e.Jobs.Wait()
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
