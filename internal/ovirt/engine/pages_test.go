package engine

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/attr/tfvalue"
	"github.com/virtform/virtform/internal/generic"
	"github.com/virtform/virtform/internal/ovirt/api"
	"github.com/virtform/virtform/internal/sim/ovirt"
	"github.com/virtform/virtform/internal/sim/server"
	"github.com/virtform/virtform/internal/transport"
	"github.com/virtform/virtform/internal/transport/wire"
)

// startFleet starts a simulator with five VMs, of which the second and the last have the tag "web".
func startFleet(t *testing.T) (*ovirt.Simulator, *Client) {
	t.Helper()
	sim, err := ovirt.New(ovirt.Options{Options: server.Options{VMs: 5}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	client, err := New(Config{
		URL: sim.Env()["OVIRT_URL"], Username: ovirt.Username, Password: ovirt.Password,
		TLS: transport.TLS{CAFiles: []string{sim.CAFile()}}, Getenv: func(string) string { return "" },
	})
	if err != nil {
		t.Fatal(err)
	}
	vms, err := client.List(t.Context(), api.ListVms().Call)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", "/vms/" + vms[1].String("id"), "/vms/" + vms[4].String("id")} {
		if _, err := sim.Do(http.MethodPost, path+"/tags", `{"name": "web"}`); err != nil {
			t.Fatal(err)
		}
	}
	return sim, client
}

// expectVMs fails unless the listing has exactly the named VMs, each with its NIC.
func expectVMs(t *testing.T, vms []wire.Object, err error, want ...string) {
	t.Helper()
	var names []string
	for _, vm := range vms {
		names = append(names, vm.String("name"))
		if nics := vm.Objects("nics.nic"); len(nics) != 1 {
			t.Errorf("%s was listed with %d NICs, want 1", vm.String("name"), len(nics))
		}
	}
	if err != nil || !slices.Equal(names, want) {
		t.Errorf("got %v, %v; want %v", names, err, want)
	}
}

func TestPagesHoldEveryVMOnce(t *testing.T) {
	t.Parallel()
	_, client := startFleet(t)
	call := api.ListVms(api.ListVmsParams{Follow: new("nics")}).Call
	for _, pageSize := range []int{1, 2, 5, 6} {
		vms, err := client.listInPages(t.Context(), call, pageSize)
		expectVMs(t, vms, err, "vm-0001", "vm-0002", "vm-0003", "vm-0004", "vm-0005")
	}
}

func TestListingByTagWorksWhenOneResponseIsTooLarge(t *testing.T) {
	t.Parallel()
	sim, client := startFleet(t)
	tooManyObjects := server.Respond(http.StatusOK, "application/json", strings.Repeat("{", 2<<20))
	tooLarge := sim.Inject(server.Rule{Path: "/vms$", Fault: tooManyObjects})
	req := &generic.Request{
		Type:   &generic.Type{List: generic.Get("/vms")},
		Values: tfvalue.Object{"tags": tfvalue.Strings([]string{"web"})},
	}
	vms, err := client.ListFollowing(t.Context(), req, "reported_devices", "nics")
	expectVMs(t, vms, err, "vm-0002", "vm-0005")
	if tooLarge.Fired() != 1 {
		t.Error("no response was too large")
	}

	req.Filter = wire.Object{"name": "vm-0005"}
	vms, err = client.ListFollowing(t.Context(), req, "nics")
	expectVMs(t, vms, err, "vm-0005")
}
