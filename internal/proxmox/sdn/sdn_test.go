package sdn_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/acctest"
	"github.com/virtform/virtform/internal/proxmox/pvetest"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport/wire"
)

func network(t *testing.T) string {
	t.Helper()
	return acctest.File(t, "examples", "resources", "proxmox_sdn_subnet", "resource.tf")
}

func live(e *pvetest.Engine, collection string) int {
	return len(e.List("/cluster/sdn/" + collection + "?running=1"))
}

func TestParallelChangesShareAnApplyAndSurviveFaults(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	const zones = `resource "proxmox_sdn_zone_simple" "z" {
  count = 8
  id    = "zone${count.index}"
  mtu   = 1500
}`
	e.Together(server.Rule{Method: http.MethodPost, Path: "/zones$", Times: 8})
	lost := e.Inject(server.Rule{Method: http.MethodPost, Path: "/zones$", Fault: server.Disconnect()})
	w.Configure(zones).Apply().ExpectNoWarning()
	applies := slices.DeleteFunc(e.Writes(), func(r server.Request) bool {
		return !strings.HasSuffix(r.Path, "/cluster/sdn")
	})
	if live(e, "zones") != 8 || len(applies) != 1 || lost.Fired() != 1 {
		t.Errorf("%d zones are live after %d applies", live(e, "zones"), len(applies))
	}
	// All zones share one digest, so these updates meet each other's.
	w.Configure(acctest.Edit(t, zones, "1500", "1400")).Apply().ExpectNoWarning()
	for _, zone := range e.List("/cluster/sdn/zones?running=1") {
		if zone.Int("mtu") != 1400 {
			t.Errorf("not updated: %v", zone)
		}
	}
}

func TestOthersStagedChangesAreNeverAppliedUnasked(t *testing.T) {
	t.Parallel()
	e := pvetest.New(t)
	w := e.Workspace()
	e.Send(http.MethodPost, "/cluster/sdn/zones", wire.Object{"zone": "theirs", "type": "simple"})
	w.Configure(network(t)).Apply().ExpectWarning("stays staged", `zone "theirs"`)
	if err := e.Connect().RequireBridge(t.Context(), "apps"); err == nil || live(e, "zones") != 0 {
		t.Fatalf("%d zones are live, and the bridge gives %v", live(e, "zones"), err)
	}

	e.Send(http.MethodDelete, "/cluster/sdn/zones/theirs", nil)
	w.Converge(network(t))
	if err := e.Connect().RequireBridge(t.Context(), "apps"); err != nil || live(e, "vnets/apps/subnets") != 1 {
		t.Fatalf("ours were not applied once theirs was gone: %v", err)
	}

	// Their change to a member of our zone that we leave to the engine is theirs too.
	e.Send(http.MethodPut, "/cluster/sdn/zones/lab", wire.Object{"mtu": 1300})
	w.Plan().ExpectEmpty()
	e.Must(e.StageNetworkChange("pve2"))
	edited := acctest.Edit(t, network(t), `dhcp = "dnsmasq"`, "")
	w.Configure(edited).Apply().ExpectWarning("stays staged", `zone "lab"`, `node "pve2"`)
	if zone := e.Get("/cluster/sdn/zones/lab?running=1"); zone.Has("mtu") {
		t.Fatalf("their change was applied: %v", zone)
	}

	w.Converge(edited + `resource "proxmox_sdn_applier" "all" {}`)
	if zone := e.Get("/cluster/sdn/zones/lab?running=1"); zone.Int("mtu") != 1300 || zone.Has("dhcp") {
		t.Errorf("the applier left something staged: %v", zone)
	}
}

func TestBadSubnetsFailThePlan(t *testing.T) {
	t.Parallel()
	w := pvetest.New(t).Workspace()
	w.Configure(acctest.Edit(t, network(t), `"10.20.0.1"`, `"10.21.0.1"`, `"apps"
  zone`, `"much-too-long"
  zone`)+`
resource "proxmox_sdn_subnet" "typo" {
  vnet = "apps"
  cidr = "10.0.0.0"
}
resource "proxmox_sdn_subnet" "outside" {
  vnet    = "apps"
  cidr    = "10.0.0.0/24"
  gateway = "10.1.0.1"
}`).TryPlan().ExpectError("id", "much-too-long").
		ExpectError("Invalid cidr", "10.0.0.0/24").ExpectError("Invalid gateway", "10.1.0.1")
}
